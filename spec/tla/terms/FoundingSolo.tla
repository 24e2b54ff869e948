---------------------------- MODULE FoundingSolo ----------------------------
(* One process with Size seeds, given their answers in every order.          *)
EXTENDS FoundingNode, Alone

Inputs(s) == [kind : {"unattached"}, seed : Node, isSelf : BOOLEAN] \cup [kind : {"unsure"}, seed : Node]

ReplayInit == AloneInit(LAMBDA n : NewNode(Size), {0})
ReplayNext == AloneNext(Inputs, React)
=============================================================================
