---------------------------- MODULE RoutingProof ----------------------------
(* R1 and R3 hold for every tree and every set of lost nodes that leaves the *)
(* root.                                                                     *)
EXTENDS RoutingInvariant, RoutingModel, SubtreeLemmas

Setting == IsTree /\ lost \in SUBSET (Node \ {Root}) /\ Direct \in SUBSET STRING

TreeFacts == Rooted /\ ParentsAreAncestors(lost)

THEOREM NoLoop ==
    Setting => \A n \in Survivors, target \in Int :
        Using(TreeFacts /\ ChildLeadsTo(n, target, lost),
              Defined(NextHop(n, target, lost, Direct)) /\ HopGetsCloser(n, target, lost, Direct))

THEOREM RepairLeavesATree == Setting => \A n \in Survivors : Using(TreeFacts, HasOneParent(n, lost))

TypeOfSpanned == SUBSET Int

\* From the last node down to the root, because children have larger numbers than their parent.
SpansItsSubtree ==
    ByInduction(LAMBDA above : \A n \in Survivors : above = Size - 1 - n =>
        Using(ChildrenLieBelow(n, lost) /\ Unfolding(Spanned(n)),
              \A d \in Int : Using(ChildLeadsTo(n, d, lost), d \in Spanned(n) <=> d \in Subtree(n) \ lost)))

THEOREM EverySurvivorSpansItsSubtree == Setting => SpansItsSubtree

THEOREM RepairHoldsTheSurvivors == Setting => Using(Rooted /\ SpansItsSubtree, Repair)
=============================================================================
