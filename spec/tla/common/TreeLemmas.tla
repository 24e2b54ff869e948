----------------------------- MODULE TreeLemmas -----------------------------
(* What the proofs need to know of Ancestors and Parent, for every tree.     *)
EXTENDS Tree, Proofs

\* All that any proof assumes of the tree.
IsTree ==
    /\ Size \in Int /\ Size >= 1
    /\ layout \in [parent : [1 .. Size - 1 -> Int], release : STRING]
    /\ \A n \in 1 .. Size - 1 : layout.parent[n] \in 0 .. n - 1

TypeOfAncestors == SUBSET Int
TypeOfParent == Int

\* The way up leads through ever smaller numbers to the root.
Rooted ==
    ByInduction(LAMBDA n : n \in Node =>
        Using(Unfolding(Ancestors(n)), Ancestors(n) \subseteq 0 .. n - 1 /\ (n # Root => Root \in Ancestors(n))))

THEOREM EveryTreeIsRooted == IsTree => Rooted

\* Whoever is lost, a node's parent is a surviving ancestor, and each surviving ancestor has a child on the way to it.
Adopted(lost) ==
    ByInduction(LAMBDA n : n \in Node =>
        Using(Unfolding(Ancestors(n)) /\ Unfolding(Ancestors(Root)) /\ Unfolding(Parent(n, lost)),
              /\ n # Root => Parent(n, lost) \in Ancestors(n) \ (lost \ {Root})
              /\ \A a \in Ancestors(n) \ lost :
                    Parent(n, lost) = a \/ \E c \in Ancestors(n) \ lost : Parent(c, lost) = a))

THEOREM EveryNodeIsAdopted == IsTree => \A lost \in SUBSET Int : Adopted(lost)

THEOREM TreesAreDefined ==
    IsTree => \A n \in Node, lost \in SUBSET Int : Defined(Unfolding(Ancestors(n)) /\ Unfolding(Parent(n, lost)))
=============================================================================
