---------------------------- MODULE BroadcastTie ----------------------------
(* TLC checks here that BroadcastModel stays within the world of             *)
(* BroadcastProof: each state satisfies the invariant, and each step is one  *)
(* that the proof covers.                                                    *)
EXTENDS BroadcastModel

VARIABLE taken  \* the node and the input of the last step, if it had any

Proof == INSTANCE BroadcastProof

Observed(n, input, effects) == taken' = {[n |-> n, input |-> input]}

TieNext ==
    \/ Protocol \/ Aborting \/ Leaving
    \/ (Crashing \/ Dropping) /\ taken' = {}
    \/ Ticks /\ \E n, from \in Node : Stall(n, from) /\ UNCHANGED drops

TieSpec == ModelInit /\ taken = {} /\ [][TieNext]_<<modelVars, taken>>

Launch(n) ==
    LET launches == {number \in DOMAIN got[Root] : n \in got[Root][number].joins} IN
    IF launches = {} THEN 0 ELSE Least(launches)

World == [node |-> node, net |-> net, got |-> got, settled |-> settled, launch |-> [n \in Node |-> Launch(n)]]

Proved == \A g \in {World} : Proof!Inv(g)

Covered ==
    /\ Proof!Setting /\ World = Proof!Start
    /\ [][\A g \in {World}, next \in {World'} :
            \* Messages that are dropped stay in the proof's net, where they need never arrive.
            \/ [next EXCEPT !.net = @ \cup g.net] = g
            \/ \E step \in taken' :
                  /\ step.input \in InputType /\ Proof!Allowed(g, step.n, step.input)
                  /\ next = Proof!After(g, step.n, Reaction(step.n, step.input))]_vars
=============================================================================
