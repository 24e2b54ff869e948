--------------------------- MODULE AdmissionNode ----------------------------
(* The rules by which one process decides who may speak as a peer. Java has  *)
(* the same rules under the same names, in class Admission.                  *)
(*                                                                           *)
(*  - A life is one run of one process, named by a random number. A tree is  *)
(*    named by its root's life.                                              *)
(*  - The root admits one life for each id, and nobody of another tree.      *)
(*  - Any other process learns its tree only by being admitted. So two that  *)
(*    name the same tree are each the only life of their id in it.           *)
(*  - The heads of two families treat each other as the root treats a node.  *)
(*                                                                           *)
(* The dialler introduces itself first, and is answered only if it is        *)
(* admitted. No message passes until each end has admitted the other.        *)
EXTENDS Tree, Steps

(*---------------------------------- Types ----------------------------------*)

StateType == [self : Int, life : Int, tree : Int, lives : Partial(Int, Int), lost : SUBSET Int, effects : {{}}]

IdentityType == [life : Int, tree : Int]

InputType ==
    [kind : {"intro"}, from : Int, identity : IdentityType, isAnswer : BOOLEAN]
    \cup [kind : {"refused"}, from : Int]
    \cup [kind : {"adopt"}, lost : SUBSET Int]

(*---------------------------------- Rules ----------------------------------*)

NoLife == 0

NewNode(n, life) ==
    [self    |-> n,
     life    |-> life,
     tree    |-> IF n = Root THEN life ELSE NoLife,
     lives   |-> Nothing,  \* by peer: the life that this root has admitted
     lost    |-> {},
     effects |-> {}]

\* What s says of itself to a peer. A foreign head, whose number is negative, is told which of its lives s has met.
Identity(s, peer) == [life |-> s.life, tree |-> IF peer < 0 THEN Get(s.lives, peer, NoLife) ELSE s.tree]

Admit(s, from) == Emit(s, {[kind |-> "admit", from |-> from]})
Reject(s, from, reason) == Emit(s, {[kind |-> "reject", from |-> from, reason |-> reason]})

AtRoot(s, from, theirs) ==
    IF theirs.tree \notin {NoLife, s.life} THEN Reject(s, from, "other_tree")
    ELSE IF from \in DOMAIN s.lives
         THEN IF s.lives[from] = theirs.life THEN Admit(s, from) ELSE Reject(s, from, "other_life")
    \* It might know no neighbour that could tell it so.
    ELSE IF from \in s.lost THEN Reject(s, from, "lost")
    ELSE Admit([s EXCEPT !.lives = Put(@, from, theirs.life)], from)

OnIntro(s, from, theirs, isAnswer) ==
    IF s.self = Root THEN AtRoot(s, from, theirs)
    ELSE IF s.tree # NoLife THEN IF theirs.tree = s.tree THEN Admit(s, from) ELSE Reject(s, from, "other_tree")
    \* A root that dials has yet to see this life, and may mean an earlier one at the same address.
    ELSE IF from = Root /\ isAnswer THEN Admit([s EXCEPT !.tree = theirs.tree], from)
    ELSE Reject(s, from, "not_joined")

Handle(s, input) ==
    CASE input.kind = "intro" -> OnIntro(s, input.from, input.identity, input.isAnswer)
      \* A peer has refused this node's dial. Any but the root may be a stranger at the peer's address.
      [] input.kind = "refused" -> IF input.from = Root THEN Emit(s, {[kind |-> "end"]}) ELSE s
      [] input.kind = "adopt" -> [s EXCEPT !.lost = input.lost]

React(s, input) == Finish(Handle(s, input))
=============================================================================
