------------------------------- MODULE Alone --------------------------------
(* As module Solo, for the machines that know no tree: one node, given its   *)
(* inputs in every order, for an implementation to repeat.                   *)
EXTENDS Integers

CONSTANT Size

VARIABLES node, actor, step

Node == 0 .. Size - 1

AloneInit(New(_), actors) == actor \in actors /\ node = [n \in Node |-> New(n)] /\ step = [node |-> -1]

AloneNext(Inputs(_), React(_, _)) ==
    \E input \in Inputs(node[actor]) : \E after \in {React(node[actor], input)} :
        /\ node' = [node EXCEPT ![actor] = after.state] /\ UNCHANGED actor
        /\ step' = [node |-> actor, input |-> input, effects |-> after.effects]

Essence == <<actor, node>>
=============================================================================
