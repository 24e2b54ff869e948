--------------------------- MODULE HandoverReplay ---------------------------
(* Handover with each node's step written down, for an implementation to     *)
(* repeat.                                                                   *)
EXTENDS Handover

VARIABLE step

Record(n, input, effects) == step' = [node |-> n, input |-> input, effects |-> effects]

ReplayInit == Init /\ step = [node |-> -1]
Essence == <<node, net, has, todo>>
=============================================================================
