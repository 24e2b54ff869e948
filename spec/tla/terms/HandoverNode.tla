---------------------------- MODULE HandoverNode ----------------------------
(* The rules by which a new term's members come to know the same, before its *)
(* root decides anything. Java has the same rules under the same names, in   *)
(* class Handover.                                                           *)
(*                                                                           *)
(*  - Each member tells the root its standing: its last broadcast, and the   *)
(*    last decided round of each group in which it has a member.             *)
(*  - The root fetches what any of them has beyond its own. It then ends the *)
(*    fences that have lost a member, and gives each what it lacks.          *)
(*  - When all are level, it resumes.                                        *)
(*                                                                           *)
(* A standing follows whatever its sender supplies, and asks for an answer.  *)
EXTENDS Steps, FiniteSets

Newcomer == -1

\* A standing's fences are a set of records [group, decided, entered].
Standing(delivered, fences) == [kind |-> "standing", delivered |-> delivered, fences |-> fences]
NoStanding == Standing(Newcomer, {})
Resume == [kind |-> "resume"]

IsAhead(a, b) ==
    a.delivered > b.delivered \/ \E x \in a.fences, y \in b.fences : x.group = y.group /\ x.decided > y.decided

NewNode(n) ==
    [self |-> n, members |-> {n}, isPaused |-> FALSE, own |-> NoStanding,
     told         |-> NoStanding,  \* what a member last told the root
     reports      |-> Nothing,     \* at the root, by member
     asked        |-> {},          \* the members whose answer the root awaits
     hasConcluded |-> FALSE,
     effects      |-> {}]

Top(s) == Least(s.members)
Supply(s, to, theirs) == Emit(s, {[kind |-> "supply", to |-> to, theirs |-> theirs]})
Level(s) == Emit([s EXCEPT !.isPaused = FALSE, !.reports = Nothing], {[kind |-> "level"]})

Report(s) == IF s.self = Top(s) THEN s ELSE Send([s EXCEPT !.told = s.own], {Top(s)}, s.own)

Ask(s, members, supplies) ==
    LET fresh == members \ s.asked
        For(m) == Standing(s.own.delivered, {x \in s.own.fences : \E y \in s.reports[m].fences : x.group = y.group})
    IN Emit([s EXCEPT !.asked = @ \cup fresh],
            {[kind |-> "send", to |-> m, message |-> For(m)] : m \in fresh}
            \cup {[kind |-> "supply", to |-> m, theirs |-> s.reports[m]] : m \in IF supplies THEN fresh ELSE {}})

\* A newcomer keeps no broadcast from before its table. So it gets that only when no member still needs one.
Spread(s) ==
    LET behind == {m \in DOMAIN s.reports : IsAhead(s.own, s.reports[m])}
        older == {m \in behind : s.reports[m].delivered # Newcomer}
    IN IF behind = {} THEN Level(Send(s, s.members \ {s.self}, Resume))
       ELSE Ask(s, IF older = {} THEN behind ELSE older, TRUE)

\* It fetches from one at a time, as most have the same to give. After "conclusion" comes the input "stand".
Advance(s) ==
    LET ahead == {m \in DOMAIN s.reports : IsAhead(s.reports[m], s.own)} IN
    IF s.self # Top(s) \/ DOMAIN s.reports # s.members \ {s.self} THEN s
    ELSE IF ahead # {} THEN Ask(s, {Least(ahead)}, FALSE)
    ELSE IF ~s.hasConcluded THEN Emit([s EXCEPT !.hasConcluded = TRUE], {[kind |-> "conclusion"]})
    ELSE Spread(s)

OnStanding(s, from, theirs) ==
    IF s.self = Top(s) THEN Advance([s EXCEPT !.reports = Put(@, from, theirs), !.asked = @ \ {from}])
    ELSE IF IsAhead(s.own, theirs) THEN Report(Supply(s, from, theirs))
    ELSE IF s.own # s.told THEN Report(s) ELSE s

OnPause(s, members, own) ==
    Advance(Report([s EXCEPT !.members = members, !.isPaused = TRUE, !.own = own, !.reports = Nothing, !.asked = {},
                             !.hasConcluded = FALSE]))

\* "overtaken" is a message of this term's fences or broadcasts, which shows that the root has resumed.
Handle(s, input) ==
    IF input.kind = "pause" THEN OnPause(s, input.members, input.own)
    ELSE IF ~s.isPaused THEN (IF s.self = Top(s) /\ input.kind = "receive" THEN Send(s, {input.from}, Resume) ELSE s)
    ELSE CASE input.kind = "stand"     -> Advance([s EXCEPT !.own = input.own])
           [] input.kind = "tick"      -> Report(s)
           [] input.kind = "overtaken" -> Level(s)
           [] input.kind = "receive"   ->
                 IF input.message.kind = "standing" THEN OnStanding(s, input.from, input.message) ELSE Level(s)

React(s, input) == Finish(Handle(s, input))
=============================================================================
