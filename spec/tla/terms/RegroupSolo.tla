---------------------------- MODULE RegroupSolo -----------------------------
(* The root's rule for views, given its inputs in every order.               *)
EXTENDS RegroupNode, Alone

Inputs(s) ==
    {[kind |-> "regroup", node |-> n, min |-> b[1], max |-> b[2]] : n \in Node, b \in {<<1, 1>>, <<1, 2>>, <<2, 3>>}}
    \cup [kind : {"survey"}, survivors : {Node, Node \ {0}}, last : {{}, {0}, {2}, {1, 2}}, isOpen : BOOLEAN]

ReplayInit == AloneInit(NewNode, {0})
ReplayNext == AloneNext(Inputs, React)
=============================================================================
