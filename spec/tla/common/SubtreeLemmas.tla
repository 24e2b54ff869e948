---------------------------- MODULE SubtreeLemmas ---------------------------
(* How subtrees lie within each other, in every tree. Some of these say less *)
(* than Adopted does, which keeps the solver from climbing the tree without  *)
(* end.                                                                      *)
EXTENDS TreeLemmas

SubtreesNest ==
    ByInduction(LAMBDA n : n \in Node =>
        Using(Rooted /\ Unfolding(Ancestors(n)), \A a \in Ancestors(n) : Ancestors(a) \subseteq Ancestors(n)))

THEOREM EverySubtreeNests == IsTree => SubtreesNest

ParentsAreAncestors(lost) ==
    \A n \in Node :
        Using(Adopted(lost) /\ Unfolding(Parent(Root, lost)),
              IF n = Root THEN Parent(n, lost) = NoNode ELSE Parent(n, lost) \in Ancestors(n) \ (lost \ {Root}))

THEOREM EveryParentIsAnAncestor == IsTree => \A lost \in SUBSET Int : ParentsAreAncestors(lost)

ChildrenLieBelow(n, lost) ==
    \A c \in Children(n, lost) :
        Using(Rooted /\ SubtreesNest /\ ParentsAreAncestors(lost), c > n /\ Subtree(c) \subseteq Subtree(n))

THEOREM EveryChildLiesBelow == IsTree => \A n \in Node, lost \in SUBSET Int : ChildrenLieBelow(n, lost)

ParentsAreNearest(lost) ==
    ByInduction(LAMBDA n : n \in Node =>
        Using(Rooted /\ Unfolding(Ancestors(n)) /\ Unfolding(Parent(n, lost)),
              Parent(n, lost) < n /\ \A a \in Ancestors(n) \ lost : a <= Parent(n, lost)))

THEOREM EveryParentIsNearest == IsTree => \A lost \in SUBSET Int : ParentsAreNearest(lost)

\* No two survivors on a node's way up have the same parent. So the subtrees of two children never meet.
SiblingsAreApart(lost) ==
    ByInduction(LAMBDA n : n \in Node =>
        Using(Rooted /\ ParentsAreNearest(lost) /\ Unfolding(Ancestors(n)),
              \A a, b \in ({n} \cup Ancestors(n)) \ lost : Parent(a, lost) = Parent(b, lost) => a = b))

THEOREM AllSiblingsAreApart == IsTree => \A lost \in SUBSET Int : SiblingsAreApart(lost)

ChildLeadsTo(n, d, lost) ==
    Using(Rooted /\ Adopted(lost),
          ForExample(Size = 2,
                     d \in Node \ lost /\ n \in Ancestors(d) \ lost => \E c \in Children(n, lost) : d \in Subtree(c)))

THEOREM SomeChildLeadsToEachSurvivor == IsTree => \A n, d \in Int, lost \in SUBSET Int : ChildLeadsTo(n, d, lost)
=============================================================================
