---------------------------- MODULE RoutingModel ----------------------------
(* One state for every tree and every set of lost nodes. Nothing moves.      *)
EXTENDS Routing

CONSTANT Direct

VARIABLES lost,
          hops   \* hops[n][target], which the tests also compare with the Java's

Survivors == Node \ lost

Init ==
    /\ layout \in EveryShape
    /\ lost \in SUBSET (Node \ {Root})
    /\ hops = [n \in Survivors |-> [target \in Node |-> NextHop(n, target, lost, Direct)]]

Next == UNCHANGED <<layout, lost, hops>>

RECURSIVE Leads(_, _, _)
Leads(n, target, visited) ==
    n \in Survivors \ visited /\ (n = target \/ Leads(hops[n][target], target, visited \cup {n}))

\* R1. Next hops lead to a survivor through survivors and without a loop. To a lost node there is no route.
Reachable ==
    \A n \in Survivors, target \in Node :
        IF target \in lost THEN hops[n][target] = NoNode ELSE Leads(n, target, {})

RECURSIVE Spanned(_)
Spanned(n) == {n} \cup UNION {Spanned(c) : c \in Children(n, lost)}

\* R3. The repaired tree holds exactly the survivors. Its operators take nothing but the layout and `lost`.
Repair == Spanned(Root) = Survivors

\* A witness, meant to be violated: a survivor has lost both its parent and its grandparent.
NeverAdoptsAcrossTwo == \A n \in Survivors \ {Root} : Parent(n, {}) \in lost => Parent(n, lost) = Parent(Parent(n, {}), {})
=============================================================================
