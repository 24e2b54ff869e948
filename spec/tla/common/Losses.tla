------------------------------- MODULE Losses -------------------------------
(* All that the other protocols assume of membership. Each takes it from here,*)
(* and it is checked against membership itself: the first half in             *)
(* MembershipAssumed, and the second in MembershipModel.                      *)
(*                                                                           *)
(* `views` holds every set of lost nodes that the root has announced.         *)
CONSTANT Root

(* What a running node n, which knows of the losses `known`, may be told next. *)
(* The root may declare any node lost, even one that is only slow. The others *)
(* learn of it, each in its own time.                                         *)
MayBeTold(n, known, lost, views) ==
    /\ lost \cap {n, Root} = {}
    /\ known \subseteq lost /\ known # lost
    /\ n = Root \/ lost \in views

(* The steps about n that must happen in the end: a node that is gone is       *)
(* declared lost, everyone hears of it, and whoever is lost or has lost the   *)
(* root ends. Adopt and End are the protocol's own actions.                   *)
NoticeLoss(n, gone, declared, views, Adopt(_, _), End(_)) ==
    \/ n \in gone /\ Adopt(Root, declared \cup {n})
    \/ \E lost \in views : Adopt(n, lost)
    \/ (n \in declared \/ Root \in gone) /\ End(n)
=============================================================================
