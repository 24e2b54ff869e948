----------------------------- MODULE RoutingTie -----------------------------
(* TLC checks here that each state of RoutingModel is one that RoutingProof  *)
(* covers, and has what it claims.                                           *)
EXTENDS RoutingProof

Proved ==
    \A n \in Survivors :
        HasOneParent(n, lost) /\ \A target \in NoNode .. Size : HopGetsCloser(n, target, lost, Direct)

Covered == Setting /\ [][FALSE]_<<layout, lost, hops>>
=============================================================================
