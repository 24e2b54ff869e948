-------------------------- MODULE RoutingInvariant --------------------------
(* Why routes have no loop, and why repair leaves a tree. RoutingProof shows *)
(* both for every tree and every set of lost nodes.                          *)
(*                                                                           *)
(*  - A parent's number is smaller than its child's, also after repair.      *)
(*  - A message climbs, to ever smaller numbers, until it is at an ancestor  *)
(*    of its target.                                                         *)
(*  - From there it descends through the target's ancestors, to ever larger  *)
(*    numbers.                                                               *)
EXTENDS Routing

\* No fewer than the hops from n to the target.
HopsLeft(n, target) == IF n \in Ancestors(target) \cup {target} THEN target - n ELSE Size + n

\* R1. A natural number cannot fall for ever. So hops end at the target, and visit nobody twice.
HopGetsCloser(n, target, lost, direct) ==
    LET hop == NextHop(n, target, lost, direct) IN
    IF target \notin Node \ lost THEN hop = NoNode
    ELSE IF n = target THEN hop = n
    ELSE hop \in Node \ lost /\ HopsLeft(hop, target) \in 0 .. HopsLeft(n, target) - 1

\* R3. Every survivor but the root is the child of one survivor, whose number is smaller.
HasOneParent(n, lost) ==
    /\ \A p \in Node : n \in Children(p, lost) <=> p = Parent(n, lost)
    /\ IF n = Root THEN Parent(n, lost) = NoNode ELSE Parent(n, lost) \in (0 .. n - 1) \ lost
=============================================================================
