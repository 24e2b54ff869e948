------------------------- MODULE MembershipService --------------------------
(* What the other protocols may assume about who is in the tree. There is one *)
(* history of losses, which the root writes. Every node knows a prefix of it. *)
EXTENDS Integers, Sequences

CONSTANTS Node, Root

VARIABLES history,  \* history[e]: all nodes lost as of epoch e. Epoch 0 has lost none.
          epoch,    \* epoch[n]: the latest that n knows
          ended     \* nodes that have left, were told that they are lost, or have lost the root

vars == <<history, epoch, ended>>

LostAt(e) == IF e = 0 THEN {} ELSE history[e]

Init == history = <<>> /\ epoch = [n \in Node |-> 0] /\ ended = {}

\* A node that finds itself or the root among the lost is at its end.
Enter(n, e, lost) ==
    /\ epoch' = [epoch EXCEPT ![n] = e]
    /\ ended' = IF lost \cap {n, Root} # {} THEN ended \cup {n} ELSE ended

\* Nodes may be declared lost for any reason or none, but never come back.
Declare(nodes) ==
    LET lost == LostAt(Len(history)) IN
    /\ Root \notin ended /\ nodes # {} /\ nodes \cap lost = {}
    /\ history' = Append(history, lost \cup nodes)
    /\ Enter(Root, Len(history) + 1, lost \cup nodes)

Learn(n, e) == n \notin ended /\ e > epoch[n] /\ Enter(n, e, history[e]) /\ UNCHANGED history

End(n) == n # Root /\ ended' = ended \cup {n} /\ UNCHANGED <<history, epoch>>

Next ==
    \/ \E nodes \in SUBSET Node : Declare(nodes)
    \/ \E n \in Node : End(n) \/ \E e \in DOMAIN history : Learn(n, e)

Spec == Init /\ [][Next]_vars
=============================================================================
