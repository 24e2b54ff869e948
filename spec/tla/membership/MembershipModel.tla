--------------------------- MODULE MembershipModel --------------------------
(* Membership made finite, with its fairness and its liveness properties.    *)
EXTENDS Membership

INSTANCE Losses

CONSTANTS Failures,  \* how many nodes may crash, leave or be wrongly suspected
          Drops,     \* how often a node's connections may drop
          Ticks      \* whether the heartbeat timer runs

VARIABLES failures, drops
modelVars == <<vars, failures, drops>>

Gone == crashed \cup Ended

Protocol ==
    /\ UNCHANGED <<failures, drops>>
    /\ \/ \E packet \in net : Receive(packet)
       \/ node[Root].size < Size /\ Grow(node[Root].size + 1)
       \/ Ticks /\ \E n \in Node : Tick(n)
       \/ \E n \in Node : \E peer \in Watched(node[n]) : peer \in Gone /\ Suspect(n, peer)

Failing ==
    /\ failures < Failures /\ failures' = failures + 1 /\ UNCHANGED drops
    /\ \E n \in Node \ Gone : Crash(n) \/ Leave(n) \/ \E peer \in Node \ Gone : Suspect(n, peer)

\* A lost node is sent no beats, so it may suspect anyone. This is not fair: it has to be told as well.
Doubting ==
    /\ UNCHANGED <<failures, drops>>
    /\ \E n \in Declared : \E peer \in Node \ Gone : n \in node[peer].lost /\ Suspect(n, peer)

Dropping == drops < Drops /\ drops' = drops + 1 /\ UNCHANGED failures /\ \E n \in Node : Drop(n)

Bounded == Protocol \/ Failing \/ Doubting \/ Dropping
ModelInit == Init /\ failures = 0 /\ drops = 0
Safety == ModelInit /\ [][Bounded]_modelVars

\* As in FenceModel: states that differ only in messages that can do nothing more count as one.
IsSpent(packet) ==
    packet.to \in Gone \/ (packet.message.kind = "view" /\ packet.message.epoch <= node[packet.to].epoch)

Essence == <<layout, node, {packet \in net : ~IsSpent(packet)}, crashed, history, accused, failures, drops>>

Progress == Safety /\ WF_Essence(Protocol)

(* These assume that a watched peer which is gone gets suspected. A driver that *)
(* waits for late starters has them only once the first neighbours have met.   *)

\* While the root lives, every node that is gone is declared lost, and every survivor hears of it.
LossIsLearned ==
    <>[](Root \notin Gone => Gone \subseteq Declared /\ \A n \in Node \ Gone : node[n].epoch = node[Root].epoch)

\* A node that was only slow finds out that it is out.
LostIsTold == <>[](Declared \subseteq Gone)

\* Losing the root ends the tree at every node, also at one that has yet to join.
RootLossEndsAll == <>[](Root \in Gone => Gone = Node)

\* The other protocols' liveness takes the steps of NoticeLoss to be fair. In the end, none is left to take.
NoticesAsAssumed ==
    <>[](LET views == {history[e].lost : e \in DOMAIN history}
             CanAdopt(n, lost) == n \notin Gone /\ MayBeTold(n, node[n].lost, lost, views)
             CanEnd(n) == n \notin Gone
         IN \A n \in Node : ~NoticeLoss(n, Gone, Declared, views, CanAdopt, CanEnd))

\* A witness, meant to be violated: a node that is running hears of a loss.
NeverLearns == \A n \in (Node \ Gone) \ {Root} : node[n].lost = {}
=============================================================================
