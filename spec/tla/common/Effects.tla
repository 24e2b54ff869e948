------------------------------- MODULE Effects ------------------------------
(* How an environment reads the effects of a node's step.                    *)
OfKind(kind, effects) == {e \in effects : e.kind = kind}
Packets(n, effects) == {[from |-> n, to |-> e.to, message |-> e.message] : e \in OfKind("send", effects)}
=============================================================================
