-------------------------- MODULE PausedFenceNode ---------------------------
(* The rules for a fence that gathers nothing: during a handover, or for     *)
(* good once a member is lost. Java has the same rules under the same names, *)
(* in class PausedFence. Calls begin and end as in FenceNode.                *)
EXTENDS FenceNode

NewPaused(n) ==
    [self |-> n, ended |-> FALSE, news |-> NoNews, calls |-> [m \in MembersOn({n}) |-> NoCall], effects |-> {},
     isDoubtful |-> FALSE]  \* the rounds between the last completed and the last decided may have ended either way

PausedOutcome(s, round) ==
    IF s.isDoubtful /\ s.news.completed < round /\ round < s.news.decided THEN Unknown(round) ELSE OutcomeOf(s.news, round)

TellKnown(s) ==
    Tell(s, {m \in Waiting(s) : s.calls[m].round <= s.news.decided \/ IsFinal(s.news)},
         LAMBDA round : PausedOutcome(s, round))

Know(s, news, isDoubtful) == TellKnown([s EXCEPT !.news = news, !.isDoubtful = isDoubtful])

OnPausedEnter(s, m, payload) ==
    LET told == TellKnown([s EXCEPT !.calls[m].round = @ + 1, !.calls[m].phase = "waiting", !.calls[m].payload = payload])
    IN IF s.ended THEN Tell(told, Waiting(told), Unknown) ELSE told

OnNews(s, message) ==
    LET theirs == message.decision
        needsData == s.news.decided < theirs.completed
    IN IF theirs.round <= s.news.decided \/ (needsData /\ ~theirs.withData) THEN s
       ELSE Know(s, [decided |-> theirs.round, completed |-> theirs.completed, verdict |-> theirs.verdict,
                     data |-> IF needsData THEN theirs.data ELSE s.news.data], message.isDoubtful)

(* `doubted` is the last round that every surviving member had entered, if the *)
(* root is new, and else 0. Module Takeover says why those stay unknown.       *)
OnLose(s, nodes, doubted) ==
    IF IsFinal(s.news) THEN s
    ELSE Know(s, [s.news EXCEPT !.decided = Max(@, doubted) + 1, !.verdict = [NoVerdict EXCEPT !.cause = "lost", !.lost = nodes]],
              doubted > s.news.decided)

PausedHandle(s, input) ==
    IF input.kind = "enter" THEN OnPausedEnter(s, input.member, input.payload)
    ELSE IF s.ended THEN s
    ELSE CASE input.kind = "deadline" -> OnDeadline(s, input.member, input.round)
           [] input.kind = "expire"   -> OnExpire(s, input.member, input.round)
           [] input.kind = "cancel"   -> OnCancel(s, input.member, input.round)
           [] input.kind = "receive"  -> OnNews(s, input.message)
           [] input.kind = "lose"     -> OnLose(s, input.nodes, input.doubted)
           [] input.kind = "end"      -> OnEnd(s)
           [] input.kind = "tick"     -> s
           [] input.kind = "share"    ->
                 Send(s, {input.to}, [kind |-> "news", isDoubtful |-> s.isDoubtful, decision |-> Decision(s.news, input.known)])

PausedReact(s, input) == Finish(PausedHandle(s, input))
=============================================================================
