-------------------------- MODULE PausedFenceSolo ---------------------------
(* A paused fence with one member, given its inputs in every order.          *)
EXTENDS PausedFenceNode, Solo

OneMember == [m \in {0} |-> 0]
Brought == [size |-> 1, id |-> "11"]

Known ==
    {[NoNews EXCEPT !.decided = 1, !.completed = 1, !.data = Entry(0, Brought)],
     [NoNews EXCEPT !.decided = 3, !.verdict.cause = "lost", !.verdict.lost = {1}]}

Inputs(s) ==
    If(s.calls[0].phase = "idle" /\ s.calls[0].round < 3, {[kind |-> "enter", member |-> 0, payload |-> Brought]})
    \cup [kind : {"deadline", "expire", "cancel"}, member : {0}, round : {s.calls[0].round} \cap {1}]
    \cup [kind : {"lose"}, nodes : {{1}}, doubted : 0 .. 2] \cup [kind : {"share"}, to : {1}, known : {0, 1}]
    \cup [kind : {"end", "tick"}]
    \cup Arrivals({1}, {[kind |-> "news", isDoubtful |-> IsFinal(news), decision |-> Decision(news, known)]
                           : news \in Known, known \in {0, 1}})

ReplayInit == SoloInit(NewPaused)
ReplayNext == SoloNext(Inputs, PausedReact, NoAnswers)
=============================================================================
