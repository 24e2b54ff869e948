----------------------------- MODULE FenceNode ------------------------------
(* The rules for one node of the tree fence. This is the module to implement.*)
(*                                                                           *)
(* React, at the end, takes a node's state and one input, and gives the next *)
(* state and a set of effects. Nothing else happens at a node. Java has the  *)
(* same rules under the same names, in class TreeFence.                      *)
(*                                                                           *)
(* The protocol in five sentences:                                           *)
(*  - Contributions gather up the tree, one message per edge and round.      *)
(*  - Only the root decides a round; whoever is tired of waiting asks it to. *)
(*  - News of decisions is cumulative, so the latest replaces all earlier.   *)
(*  - A node that waits says so at each tick, and is sent what it lacks.     *)
(*  - Before aborting for a deadline, the root asks around to find out why.  *)
EXTENDS Tree, Steps, Payloads

CONSTANTS Home,    \* Home[m]: the node of member m. A node may have several members, or none.
          Limit    \* the most bytes that a result may hold

Member == DOMAIN Home
MembersOn(nodes) == {m \in Member : Home[m] \in nodes}
Hosts(members) == {Home[m] : m \in members}

\* Nodes with a member at or below them. The others take no part.
Involved == Hosts(Member) \cup UNION {Ancestors(n) : n \in Hosts(Member)}

(*---------------------------------- Types ---------------------------------*)
(* Nodes, members and rounds are numbers. FenceProof shows that every step   *)
(* keeps to these types. The sections below say what the fields mean.        *)

VerdictType ==
    [cause : STRING, absent : SUBSET Int, cancelled : SUBSET Int,
     lost : SUBSET Int, silent : SUBSET Int, unheard : SUBSET Int]

ReportType ==
    [kind : {"report"}, round : Int, decided : Int, whole : BOOLEAN, overdue : BOOLEAN, overflow : BOOLEAN,
     entered : SUBSET Int, cancelled : SUBSET Int, heard : SUBSET Int]

MessageType ==
    [kind : {"contribution"}, round : Int, decided : Int, data : DataType]
    \cup ReportType
    \cup [kind : {"poll"}, round : Int, overdue : BOOLEAN]
    \cup [kind : {"decision"}, round : Int, completed : Int, verdict : VerdictType, withData : BOOLEAN, data : DataType]

InputType ==
    [kind : {"enter"}, member : Int, payload : PayloadType]
    \cup [kind : {"deadline"}, member : Int, round : Int]
    \cup [kind : {"expire"}, member : Int, round : Int]
    \cup [kind : {"cancel"}, member : Int, round : Int]
    \cup [kind : {"conclude"}, round : Int]
    \cup [kind : {"tick"}]
    \cup [kind : {"receive"}, from : Int, message : MessageType]
    \cup [kind : {"adopt"}, lost : SUBSET Int]
    \cup [kind : {"end"}]

OutcomeType ==
    [kind : {"completed"}, data : DataType] \cup [kind : {"aborted"}, verdict : VerdictType] \cup [kind : {"unknown"}]

EffectType ==
    [kind : {"send"}, to : Int, message : MessageType]
    \cup [kind : {"tell"}, member : Int, round : Int, outcome : OutcomeType]
    \cup [kind : {"inquire"}, round : Int]
    \cup [kind : {"refuse"}, from : Int]

\* Effect is EffectType during a step, and {} between steps.
StateType(Effect) ==
    [self    : Int,
     place   : [lost : SUBSET Int, parent : Int, children : SUBSET Int, audience : SUBSET Int],
     ended   : BOOLEAN,
     news    : [decided : Int, completed : Int, data : DataType, verdict : VerdictType],
     tally   : [round : Int, data : DataType, local : SUBSET Int, got : SUBSET Int, entered : SUBSET Int,
                cancelled : SUBSET Int, heard : SUBSET Int, overdue : BOOLEAN, overflow : BOOLEAN,
                polled : BOOLEAN, sent : BOOLEAN, reported : ReportType \cup [kind : {"none"}]],
     calls   : Partial(Int, [round : Int, phase : STRING, payload : PayloadType, cancelled : SUBSET Int]),
     effects : SUBSET Effect]

(*---------------------------------- State ---------------------------------*)

\* Why a round was aborted. The first two sets hold members, the others nodes.
NoVerdict == [cause |-> "none", absent |-> {}, cancelled |-> {}, lost |-> {}, silent |-> {}, unheard |-> {}]

(* What a node knows of the root's decisions. Every round up to `decided` is *)
(* decided, and `completed` is the last that completed. That is all a member *)
(* can need: no later round completes until it has entered that round.       *)
NoNews == [decided |-> 0, completed |-> 0, data |-> {}, verdict |-> NoVerdict]

NoReport == [kind |-> "none"]

\* What a node has gathered for its one open round. Every earlier round is decided.
NewTally(round) ==
    [round     |-> round,
     data      |-> {},
     local     |-> {},        \* own members whose payload is in data
     got       |-> {},        \* children whose whole subtree is in data
     entered   |-> {},        \* members known to have entered, besides those below got
     cancelled |-> {},
     heard     |-> {},        \* nodes that have spoken since the round became overdue
     overdue   |-> FALSE,     \* somebody's deadline has passed
     overflow  |-> FALSE,     \* the data has passed Limit
     polled    |-> FALSE,     \* the children were told that it is overdue
     sent      |-> FALSE,     \* the data has gone up
     reported  |-> NoReport]  \* the last alarm that went up

(* A member's latest call. The payload and the cancelled rounds are kept only *)
(* until their round opens, which after an "unknown" can be later.            *)
NoCall == [round |-> 0, phase |-> "idle", payload |-> Empty, cancelled |-> {}]

Place(n, lost) ==
    [lost     |-> lost,
     parent   |-> Parent(n, lost),
     children |-> Children(n, lost) \cap Involved,
     audience |-> Audience(n, lost) \cap Involved]

NewNode(n) ==
    [self    |-> n,
     place   |-> Place(n, {}),
     ended   |-> FALSE,
     news    |-> NoNews,
     tally   |-> NewTally(1),
     calls   |-> [m \in MembersOn({n}) |-> NoCall],
     effects |-> {}]   \* filled during a step, and empty between steps

\* A lost member never comes back, so that abort stands for every later round too.
IsFinal(news) == news.verdict.cause = "lost"

Below(children) == UNION {Subtree(c) : c \in children}
Entered(s) == s.tally.entered \cup MembersOn(Below(s.tally.got))
Heard(s) == IF s.tally.overdue THEN {s.self} \cup s.tally.heard \cup Below(s.tally.got) ELSE {}
IsAlarmed(tally) == tally.overdue \/ tally.overflow \/ tally.cancelled # {}
IsWhole(s) == s.tally.local = DOMAIN s.calls /\ s.tally.got = s.place.children /\ ~s.tally.overflow

(*--------------------------------- Messages --------------------------------*)

(* Up: the data of the sender's whole subtree. A tally keeps the arrays of a   *)
(* reduction apart, as they came from its members and children. Here and in    *)
(* Complete they are combined from left to right, in order of lowest member.   *)
Contribution(s) ==
    [kind |-> "contribution", round |-> s.tally.round, decided |-> s.news.decided, data |-> s.tally.data]

\* Up: how things stand below the sender. It is small, so it is what gets repeated.
Report(s) ==
    [kind |-> "report", round |-> s.tally.round, decided |-> s.news.decided,
     whole |-> IsWhole(s), overdue |-> s.tally.overdue, overflow |-> s.tally.overflow,
     entered |-> Entered(s), cancelled |-> s.tally.cancelled, heard |-> Heard(s)]

\* Down: say again what you have for this round.
Poll(s) == [kind |-> "poll", round |-> s.tally.round, overdue |-> s.tally.overdue]

\* Down: the news, for a node that knows the rounds up to `known`. Data that it has is left out.
Decision(news, known) ==
    [kind |-> "decision", round |-> news.decided, completed |-> news.completed, verdict |-> news.verdict,
     withData |-> known < news.completed, data |-> IF known < news.completed THEN news.data ELSE {}]

(*--------------------------------- Effects ---------------------------------*)

\* The message is not the sender's to send, as far as this node knows. It changes nothing.
Refuse(s, from) == Emit(s, {[kind |-> "refuse", from |-> from]})

\* Ends the calls of these members, each with Outcome(its round).
Tell(s, members, Outcome(_)) ==
    Emit([s EXCEPT !.calls = [m \in DOMAIN @ |->
                                 IF m \in members THEN [@[m] EXCEPT !.phase = "idle", !.payload = Empty] ELSE @[m]]],
         {[kind |-> "tell", member |-> m, round |-> s.calls[m].round, outcome |-> Outcome(s.calls[m].round)]
             : m \in members})

Unknown(round) == [kind |-> "unknown"]
Waiting(s) == {m \in DOMAIN s.calls : s.calls[m].phase # "idle"}

(*-------------------------------- Decisions --------------------------------*)

OutcomeOf(news, round) ==
    IF round = news.completed THEN [kind |-> "completed", data |-> news.data]
    ELSE [kind |-> "aborted",
          verdict |-> CASE round = news.decided -> news.verdict
                        [] round < news.decided -> [NoVerdict EXCEPT !.cause = "missed"]
                        [] round > news.decided -> [NoVerdict EXCEPT !.cause = "lost", !.lost = news.verdict.lost]]

(* What a member is told that asks again for a round which it has entered. This *)
(* is a question and no input: a node that lacks the news is still asking for it.*)
Recall(s, round) ==
    IF round > s.news.decided /\ ~IsFinal(s.news) THEN IF s.ended THEN Unknown(round) ELSE [kind |-> "pending"]
    ELSE IF round < s.news.completed THEN Unknown(round)
    ELSE OutcomeOf(s.news, round)

TellDecided(s) ==
    Tell(s, {m \in Waiting(s) : s.calls[m].round <= s.news.decided \/ IsFinal(s.news)},
         LAMBDA round : OutcomeOf(s.news, round))

(* Any message for a later round proves that all rounds before it are decided,*)
(* so one tally is enough, even when a child is rounds ahead of its parent.   *)
Open(s, round) == IF round > s.tally.round THEN [s EXCEPT !.tally = NewTally(round)] ELSE s

Learn(s, news) ==
    TellDecided(Send(Open([s EXCEPT !.news = news], news.decided + 1),
                     s.place.audience, Decision(news, s.news.decided)))

Complete(s) ==
    Learn(s, [decided |-> s.tally.round, completed |-> s.tally.round, data |-> s.tally.data, verdict |-> NoVerdict])

Absent(s) == MembersOn(Heard(s)) \ Entered(s)
LostHosts(s) == s.place.lost \cap Hosts(Member)

\* The topmost nodes that have not answered. What lies behind them cannot be known.
Silent(s) == {n \in (Involved \ s.place.lost) \ Heard(s) : Parent(n, s.place.lost) \in Heard(s)}

Verdict(s, cause) ==
    LET silent == IF cause = "deadline" THEN Silent(s) ELSE {}  \* Only then were they given time to answer.
        behind == (Below(silent) \cap Hosts(Member)) \cup (Below(LostHosts(s)) \cap Hosts(Member \ Entered(s)))
    IN [cause |-> cause, absent |-> Absent(s), cancelled |-> s.tally.cancelled, lost |-> LostHosts(s),
        silent |-> silent, unheard |-> behind \ (Heard(s) \cup silent \cup s.place.lost)]

Abort(s, cause) == Learn(s, [s.news EXCEPT !.decided = s.tally.round, !.verdict = Verdict(s, cause)])

(*-------------------------- What follows each input ------------------------*)

\* Moves what this node's own members did in the open round from their calls to the tally.
CountOwn(s) ==
    LET round == s.tally.round
        entered == {m \in DOMAIN s.calls : s.calls[m].round >= round}
        present == {m \in Waiting(s) : s.calls[m].round = round}
        cancelled == s.tally.cancelled \cup {m \in entered : round \in s.calls[m].cancelled}
        \* A call that ended undecided and was not cancelled has run out of time.
        overdue == \/ \E m \in present : s.calls[m].phase = "overdue"
                   \/ (entered \ present) \ cancelled # {}
        data == s.tally.data \cup UNION {Entry(m, s.calls[m].payload) : m \in present}
    IN [s EXCEPT !.tally = [@ EXCEPT !.data = data, !.local = @ \cup present, !.entered = @ \cup entered,
                                     !.cancelled = cancelled, !.overdue = @ \/ overdue,
                                     !.overflow = @ \/ Bytes(data) > Limit],
                 !.calls = [m \in DOMAIN @ |->
                               [@[m] EXCEPT !.payload = IF s.calls[m].round <= round THEN Empty ELSE @,
                                            !.cancelled = {r \in @ : r > round}]]]

PollChildren(s) == IF s.tally.overdue THEN Send(s, s.place.children \ s.tally.got, Poll(s)) ELSE s

\* Once per overdue round. At the root it also starts the timer that ends in "conclude".
Inquire(s) ==
    IF ~s.tally.overdue \/ s.tally.polled THEN s
    ELSE Emit(PollChildren([s EXCEPT !.tally.polled = TRUE]),
              IF s.self = Root THEN {[kind |-> "inquire", round |-> s.tally.round]} ELSE {})

Forward(s) ==
    IF IsWhole(s) /\ ~s.tally.sent THEN Send([s EXCEPT !.tally.sent = TRUE], {s.place.parent}, Contribution(s))
    ELSE s

\* Trouble goes up at once, and again whenever more is known.
RaiseAlarm(s) ==
    IF IsAlarmed(s.tally) /\ Report(s) # s.tally.reported
    THEN Send([s EXCEPT !.tally.reported = Report(s)], {s.place.parent}, Report(s))
    ELSE s

RECURSIVE Advance(_)
Advance(before) ==
    IF before.ended \/ IsFinal(before.news) THEN before
    ELSE LET s == CountOwn(before) IN
         IF s.self # Root THEN RaiseAlarm(Forward(Inquire(s)))
         ELSE IF LostHosts(s) # {} THEN Abort(s, "lost")
         ELSE IF s.tally.cancelled # {} THEN Advance(Abort(s, "cancel"))
         ELSE IF s.tally.overflow THEN Advance(Abort(s, "limit"))
         ELSE IF IsWhole(s) /\ IsMismatched(s.tally.data, Member) THEN Advance(Abort(s, "mismatch"))
         ELSE IF IsWhole(s) THEN Advance(Complete(s))
         \* Everyone has answered and somebody is absent: there is no more to find out.
         ELSE IF s.tally.overdue /\ Silent(s) = {} /\ Absent(s) # {} THEN Advance(Abort(s, "deadline"))
         ELSE Inquire(s)

(*---------------------------------- Inputs ---------------------------------*)

\* A member calls. It must have no call waiting.
OnEnter(s, m, payload) ==
    LET called == [s EXCEPT !.calls[m].round = @ + 1, !.calls[m].phase = "waiting", !.calls[m].payload = payload]
    IN IF s.ended THEN Tell(TellDecided(called), Waiting(TellDecided(called)), Unknown) ELSE TellDecided(called)

\* Timers and cancels name their round, because they can come after the call has ended.
IsIn(s, m, round, phases) == s.calls[m].round = round /\ s.calls[m].phase \in phases

OnDeadline(s, m, round) == IF IsIn(s, m, round, {"waiting"}) THEN [s EXCEPT !.calls[m].phase = "overdue"] ELSE s

\* The grace period after the deadline is over, and no decision has come.
OnExpire(s, m, round) == IF IsIn(s, m, round, {"overdue"}) THEN Tell(s, {m}, Unknown) ELSE s

\* The payload may be on its way already, so the round can still complete for the others.
OnCancel(s, m, round) ==
    IF IsIn(s, m, round, {"waiting", "overdue"})
    THEN Tell([s EXCEPT !.calls[m].cancelled = @ \cup {round}], {m}, Unknown)
    ELSE s

\* The root has waited long enough for answers to its inquiry.
OnConclude(s, round) ==
    IF s.self = Root /\ round = s.tally.round /\ s.tally.overdue THEN Abort(s, "deadline") ELSE s

\* The node has seen a round begin whose decision it has not seen.
IsUnderWay(s) ==
    /\ ~s.ended /\ ~IsFinal(s.news)
    /\ s.tally.entered # {} \/ s.tally.got # {} \/ IsAlarmed(s.tally) \/ s.news.decided < s.tally.round - 1

\* All retransmission starts here. A node with nothing under way stays quiet.
OnTick(s) ==
    IF ~IsUnderWay(s) THEN s
    ELSE PollChildren(IF s.self = Root THEN s ELSE Send(s, {s.place.parent}, Report(s)))

\* In a reduction this union is a sum. By ExactReduction no member is on both of its sides.
OnContribution(s, from, message) ==
    IF s.tally.overflow \/ from \in s.tally.got THEN s
    ELSE [s EXCEPT !.tally.got = @ \cup {from}, !.tally.data = @ \cup message.data]

IsApart(s, from, message) ==
    (message.kind = "contribution" /\ message.round = s.tally.round /\ from \in s.place.children \ s.tally.got) =>
        \A e \in Reduced(message.data) : e \notin s.tally.data /\ Home[e.member] # s.self

OnReport(s, from, message) ==
    LET merged == [s EXCEPT !.tally = [@ EXCEPT !.entered = @ \cup message.entered,
                                                !.cancelled = @ \cup message.cancelled,
                                                !.heard = @ \cup message.heard,
                                                !.overdue = @ \/ message.overdue,
                                                !.overflow = @ \/ message.overflow]]
    \* The child has all its data and this node does not: the contribution went missing.
    IN IF message.whole /\ from \notin s.tally.got /\ ~s.tally.overflow THEN Send(merged, {from}, Poll(merged))
       ELSE merged

FromBelow(s, from, message) ==
    IF from \notin s.place.children \/ (s.self = Root /\ message.round > s.tally.round) THEN Refuse(s, from)
    ELSE LET answered == IF message.decided < s.news.decided THEN Send(s, {from}, Decision(s.news, message.decided))
                         ELSE s
         \* A message may outlive its round. Counting it would release the next one early.
         IN IF message.round < s.tally.round \/ IsFinal(s.news) THEN answered
            ELSE IF message.kind = "contribution" THEN OnContribution(Open(answered, message.round), from, message)
            ELSE OnReport(Open(answered, message.round), from, message)

OnPoll(s, message) ==
    IF message.round < s.tally.round \/ IsFinal(s.news) THEN s
    ELSE [Open(s, message.round) EXCEPT !.tally.overdue = @ \/ message.overdue,
                                        !.tally.sent = FALSE, !.tally.reported = NoReport]

\* News without data that this node lacks is of no use. Its next report fetches the whole.
OnDecision(s, message) ==
    LET needsData == s.news.decided < message.completed IN
    IF message.round <= s.news.decided \/ (needsData /\ ~message.withData) THEN s
    ELSE Learn(s, [decided |-> message.round, completed |-> message.completed, verdict |-> message.verdict,
                   data |-> IF needsData THEN message.data ELSE s.news.data])

OnReceive(s, from, message) ==
    IF message.kind \in {"contribution", "report"} THEN FromBelow(s, from, message)
    ELSE IF from \notin Ancestors(s.self) THEN Refuse(s, from)
    ELSE IF message.kind = "poll" THEN OnPoll(s, message)
    ELSE OnDecision(s, message)

(* A new epoch, from module Membership. What came through a lost relay comes  *)
(* again by another way. Gathered data is keyed by member, and so counts once.*)
(* An array cannot be taken apart again, so the relay's must go.              *)
OnAdopt(s, lost) ==
    LET place == Place(s.self, lost)
        stale == {e \in Reduced(s.tally.data) : Home[e.member] \in Below(s.tally.got \ place.children)}
        moved == [s EXCEPT !.place = place, !.tally.got = @ \cap place.children, !.tally.data = @ \ stale]
    IN IF place.parent = s.place.parent THEN moved
       ELSE [moved EXCEPT !.tally.sent = FALSE, !.tally.reported = NoReport]

\* This node has left, was declared lost, or has lost the root.
OnEnd(s) == Tell([s EXCEPT !.ended = TRUE], Waiting(s), Unknown)

Handle(s, input) ==
    CASE input.kind = "enter"    -> OnEnter(s, input.member, input.payload)
      [] input.kind # "enter" /\ s.ended -> s
      [] OTHER ->
         CASE input.kind = "receive"  -> OnReceive(s, input.from, input.message)
           [] input.kind = "tick"     -> OnTick(s)
           [] input.kind = "deadline" -> OnDeadline(s, input.member, input.round)
           [] input.kind = "expire"   -> OnExpire(s, input.member, input.round)
           [] input.kind = "cancel"   -> OnCancel(s, input.member, input.round)
           [] input.kind = "conclude" -> OnConclude(s, input.round)
           [] input.kind = "adopt"    -> OnAdopt(s, input.lost)
           [] input.kind = "end"      -> OnEnd(s)

React(s, input) == Finish(Advance(Handle(s, input)))
=============================================================================
