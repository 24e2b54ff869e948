------------------------------- MODULE Terms --------------------------------
(* A named tree goes through terms, and each join or loss begins one. Ids    *)
(* are given in order and never again, so the lowest are the oldest.         *)
EXTENDS Steps, FiniteSets

CONSTANT Standbys

RootOf(members) == Least(members)

\* The root and its standbys. An even number would need one more vote, and so could outlast no more losses.
Voters(members) ==
    LET most == IF Standbys < Cardinality(members) THEN Standbys ELSE Cardinality(members) - 1
    IN {n \in members : Cardinality({older \in members : older < n}) <= most - (most % 2)}

IsMajority(some, voters) == 2 * Cardinality(voters \ some) < Cardinality(voters)

\* A change is a record [term, joined, lost]. A joiner is a record [id, card], whose card no rule reads.
NoChange == [term |-> 0, joined |-> {}, lost |-> {}]
Changed(members, changes) ==
    (members \cup UNION {{j.id : j \in c.joined} : c \in changes}) \ UNION {c.lost : c \in changes}
=============================================================================
