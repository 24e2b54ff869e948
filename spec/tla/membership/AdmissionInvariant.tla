------------------------- MODULE AdmissionInvariant -------------------------
(* Why one life is never taken for another. AdmissionProof shows that Inv    *)
(* holds at the start and after every step, and that it implies OneLife.     *)
(*                                                                           *)
(*  - A root records one life for each id, and never changes the record.     *)
(*  - Any other process learns its tree only from a root that has recorded   *)
(*    it. So a tree has one life for each id.                                *)
(*  - Such a process admits only those who name its tree. So the root's      *)
(*    record decides for it too, whichever lives it has met before.          *)
EXTENDS AdmissionNode, Effects

CONSTANT Address  \* as in Admission. Lives are the keys, so no two processes have the same.

Process == DOMAIN Address
IsRoot(p) == Address[p].node = Root

(*-------------------------------- The world --------------------------------*)

\* All processes, and a record of whom each has admitted, which no process reads.
World == [node : [Process -> StateType], admitted : [Process -> SUBSET Process]]

Start == [node |-> [p \in Process |-> NewNode(Address[p].node, p)], admitted |-> [p \in Process |-> {}]]

System(g) == INSTANCE Admission
    WITH Losable <- {}, node <- g.node, admitted <- UNION {{<<p, q>> : q \in g.admitted[p]} : p \in Process}

\* Across families, only the heads meet.
MayMeet(g, p, q) == Address[p] # Address[q] /\ (System(g)!IsKin(p, q) \/ (IsRoot(p) /\ IsRoot(q)))

\* A process answers only those it has admitted. A dial may be older than the dialler's knowledge of its tree.
Allowed(g, p, input) ==
    input.kind = "intro" =>
        LET q == input.identity.life IN
        /\ q \in Process /\ MayMeet(g, p, q) /\ input.from = System(g)!Peer(p, q)
        /\ IF input.isAnswer THEN p \in g.admitted[q] /\ input.identity = System(g)!Says(q, p)
           ELSE input.identity.tree \in {NoLife, System(g)!Says(q, p).tree}

After(g, p, input) ==
    LET after == React(g.node[p], input) IN
    [node     |-> [g.node EXCEPT ![p] = after.state],
     admitted |-> IF OfKind("admit", after.effects) = {} THEN g.admitted
                  ELSE [g.admitted EXCEPT ![p] = @ \cup {input.identity.life}]]

(*------------------------------ The invariant ------------------------------*)

HasRecorded(g, root, q) == Get(g.node[root].lives, System(g)!Peer(root, q), NoLife) = q

ProcessesKnowThemselves(g) ==
    \A p \in Process : g.node[p].self = Address[p].node /\ g.node[p].life = p /\ (IsRoot(p) => g.node[p].tree = p)

\* A record holds one life, so this leaves no room for a second process of the same id in the tree.
MembersAreRecorded(g) ==
    \A p \in Process : LET root == g.node[p].tree IN
        ~IsRoot(p) /\ root # NoLife =>
            root \in Process /\ IsRoot(root) /\ System(g)!IsKin(root, p) /\ HasRecorded(g, root, p)

RootsAdmitOnlyRecorded(g) == \A p \in Process : IsRoot(p) => \A q \in g.admitted[p] : HasRecorded(g, p, q)

OthersAdmitOnlyMembers(g) ==
    \A p \in Process : ~IsRoot(p) => \A q \in g.admitted[p] : g.node[p].tree # NoLife /\ g.node[q].tree = g.node[p].tree

NobodyAdmitsItsOwnAddress(g) == \A p \in Process : \A q \in g.admitted[p] : Address[p] # Address[q]

Inv(g) ==
    /\ ProcessesKnowThemselves(g) /\ MembersAreRecorded(g)
    /\ RootsAdmitOnlyRecorded(g) /\ OthersAdmitOnlyMembers(g) /\ NobodyAdmitsItsOwnAddress(g)

OneLife(g) == System(g)!OneLife
=============================================================================
