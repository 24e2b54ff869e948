----------------------------- MODULE CourierTie -----------------------------
(* TLC checks here that CourierModel stays within the world of CourierProof: *)
(* each state satisfies the invariant, and each step is one that the proof   *)
(* covers.                                                                   *)
EXTENDS CourierModel

VARIABLE taken  \* the daemon and the input of the last step, if it had any

Addresses == {Address(n) : n \in Daemon}
Proof == INSTANCE CourierProof

Observed(n, input, effects) == taken' = {[n |-> n, input |-> input]}

TieNext ==
    \/ Protocol \/ Leaving
    \/ (Crashing \/ Dropping) /\ taken' = {}
    \/ Ticks /\ \E p \in Pair : Stall(Number(p[2]), p[1]) /\ UNCHANGED drops

TieSpec == ModelInit /\ taken = {} /\ [][TieNext]_<<modelVars, taken>>

World(p) ==
    [node |-> [a \in Addresses |-> node[Number(a)]], net |-> {packet.message : packet \in net},
     source |-> p[1], target |-> p[2], posted |-> posted[p], arrived |-> arrived[p],
     confirmed |-> {number \in DOMAIN told[p] : told[p][number] = "delivered"}]

Proved == \A p \in Pair : \A g \in {World(p)} : Proof!Inv(g)

Covered ==
    /\ Proof!Setting
    /\ \A p \in Pair : World(p) = Proof!Start([a \in Addresses |-> node[Number(a)].routes], p[1], p[2])
    /\ [][\A p \in Pair : \A g \in {World(p)}, next \in {World(p)'} :
            \* Messages that are dropped stay in the proof's net, where they need never arrive.
            \/ [next EXCEPT !.net = @ \cup g.net] = g
            \/ \E step \in taken' : LET a == Address(step.n) IN
                  /\ step.input \in InputType /\ Proof!Allowed(g, a, step.input)
                  /\ next = Proof!After(Proof!Given(g, a, step.input), a, Reaction(step.n, step.input))]_vars
=============================================================================
