---------------------------- MODULE MembershipTie ---------------------------
(* TLC checks here that the models of Membership stay within the world of    *)
(* MembershipProof: each state satisfies the invariant, and each step is one *)
(* that the proof covers.                                                    *)
EXTENDS PostponeModel

VARIABLE taken  \* the node and the input of the last step, if it had any

Proof == INSTANCE MembershipProof

Observed(n, input, effects) == taken' = {[n |-> n, input |-> input]}

TieNext ==
    \/ Protocol \/ Doubting \/ Postponing \/ Evicting
    \/ Failing /\ (crashed' # crashed => taken' = {})
    \/ Dropping /\ taken' = {}
    \/ Ticks /\ \E n \in Node : Doubt(n) /\ UNCHANGED <<failures, drops>>

TieSpec == ModelInit /\ taken = {} /\ [][TieNext]_<<modelVars, taken>>

World == [node |-> node, net |-> net, history |-> history]

Proved == \A g \in {World} : Proof!Inv(g)

Covered ==
    /\ Proof!Setting /\ World = Proof!Start
    /\ [][\A g \in {World}, next \in {World'} :
            \* Messages that are dropped stay in the proof's net, where they need never arrive.
            \/ [next EXCEPT !.net = @ \cup g.net] = g
            \/ \E step \in taken' :
                  /\ step.input \in InputType /\ Proof!Allowed(g, step.n, step.input)
                  /\ next = Proof!After(g, step.n, step.input)]_vars
=============================================================================
