---------------------------- MODULE MonitorNode -----------------------------
(* The rules by which a node of a named tree finds that the members must     *)
(* change, or that it can do no more. Java has the same rules under the same *)
(* names, in class Monitor. Its effect "want" becomes a proposal.            *)
(*                                                                           *)
(*  - Any node tells the root of a silent neighbour, and the root proposes.  *)
(*  - A standby proposes only once a majority of the voters miss the root.   *)
(*    So one that is deaf, or has a broken link, deposes nobody.             *)
(*  - A node that needs a change which does not come gives up.               *)
EXTENDS Terms

CONSTANT Haste  \* how many heartbeats a node waits for a change that cannot come, and the unit of a pause

NewNode(n) ==
    [self |-> n, term |-> 0, members |-> {n},
     isRunning     |-> FALSE,  \* the term's handover is over
     isLeaving     |-> FALSE,
     beganLeaving  |-> FALSE,  \* and was so when the term began, whose handover spreads all its earlier decisions
     accused       |-> {},
     hasApplicants |-> FALSE,
     isRootSilent  |-> FALSE,
     isRootGone    |-> FALSE,  \* it has said that it gives up
     claims        |-> {},     \* the standbys that say that they cannot hear the root
     duels |-> 0, pause |-> 0, stalled |-> 0, ended |-> FALSE, effects |-> {}]

Top(s) == RootOf(s.members)
Beat(s) == [kind |-> "beat", epoch |-> s.term]
Suspicion(nodes) == [kind |-> "suspicion", nodes |-> nodes]
If(condition, set) == IF condition THEN set ELSE {}

Admits(s) == s.hasApplicants /\ s.isRunning /\ ~s.isLeaving

\* A root that is closed first begins a term with itself, and leaves when that has been handed over.
Wants(s) ==
    IF s.self # Top(s) THEN s.isRootSilent /\ IsMajority(s.claims \cup {s.self}, Voters(s.members))
    ELSE s.accused # {} \/ Admits(s) \/ (s.isLeaving /\ (s.isRunning \/ ~s.beganLeaving))

Act(s) ==
    IF s.pause > 0 \/ ~Wants(s) THEN s
    ELSE IF s.self # Top(s) THEN Emit(s, {[kind |-> "want", lost |-> {Top(s)}, admits |-> FALSE]})
    ELSE Emit(s, {[kind |-> "want", lost |-> s.accused \cup If(s.beganLeaving /\ s.isRunning, {s.self}),
                   admits |-> Admits(s)]})

Accuse(s, nodes) == [s EXCEPT !.accused = @ \cup ((nodes \cap s.members) \ {s.self})]

Complain(s, silent, doubts) ==
    LET nodes == (silent \ {Top(s)}) \cup If(s.isLeaving, {s.self}) IN
    Send(s, If(s.self # Top(s) /\ (doubts \/ nodes # {}), {Top(s)}), Suspicion(nodes))

OnBegin(s, term, members) ==
    [NewNode(s.self) EXCEPT !.term = term, !.members = members, !.isLeaving = s.isLeaving,
                            !.beganLeaving = s.isLeaving, !.accused = s.accused \cap members]

\* Of the two ends of a broken link, the first to be heard stays.
OnSuspicion(s, from, nodes) ==
    IF s.self = Top(s) THEN Send(IF from \in s.accused THEN s ELSE Accuse(s, nodes), {from}, Beat(s))
    ELSE IF from = Top(s) THEN [s EXCEPT !.isRootGone = TRUE]
    ELSE [s EXCEPT !.claims = @ \cup If(Top(s) \in nodes, {from})]

(* `silent` and `silentVoters` each come from a DetectorNode. The first counts *)
(* only while this node can hear, and the second regardless.                   *)
OnHeartbeat(before, input) ==
    LET root == Top(before)
        voters == Voters(before.members)
        silent == input.silent \cup input.silentVoters
        isMinority == before.self \in voters /\ ~IsMajority(voters \ input.silentVoters, voters)
        isRootSilent == before.isRootGone \/ root \in silent
        rivals == If(isRootSilent /\ before.self \in voters, voters \ {root, before.self})
        \* A root that hears no majority may be the one that is deaf.
        accusing == Accuse([before EXCEPT !.isRootSilent = isRootSilent, !.pause = Max(0, @ - 1)],
                           If(before.self = root /\ ~isMinority, silent))
        told == Complain(Send(Send(accusing, input.watched \ rivals, Beat(before)), rivals, Suspicion({root})),
                         input.silent, input.doubts)
        s == [told EXCEPT !.stalled = IF isMinority \/ isRootSilent \/ Wants(told) THEN @ + 1 ELSE 0]
    IN IF s.stalled > IF isMinority \/ (isRootSilent /\ voters = {root}) THEN Haste ELSE input.patience
       THEN Emit(Send([s EXCEPT !.ended = TRUE], (input.watched \cup {root}) \ {s.self}, Suspicion({s.self})),
                 {[kind |-> "end"]})
       ELSE Act(s)

\* The pause grows, so that two voters on a slow link do not outbid each other for ever.
Other(s, input) ==
    CASE input.kind = "receive" -> OnSuspicion(s, input.from, input.message.nodes)
      [] input.kind = "begin"   -> OnBegin(s, input.term, input.members)
      [] input.kind = "resumed" -> [s EXCEPT !.isRunning = TRUE]
      [] input.kind = "applied" -> [s EXCEPT !.hasApplicants = TRUE]
      [] input.kind = "evict"   -> Accuse(s, {input.node})
      [] input.kind = "leave"   -> Complain([s EXCEPT !.isLeaving = TRUE], {}, FALSE)
      [] input.kind = "outbid"  -> [s EXCEPT !.duels = @ + 1, !.pause = Haste * (s.duels + 1)]

\* During a handover, losses wait for the heartbeat and share a term, because each costs a message to every node.
Handle(s, input) ==
    IF s.ended THEN s
    ELSE IF input.kind = "heartbeat" THEN OnHeartbeat(s, input)
    ELSE IF input.kind = "receive" /\ input.message.kind = "beat" THEN [s EXCEPT !.claims = @ \ {input.from}]
    ELSE LET next == Other(s, input) IN IF next.isRunning \/ next.self # Top(next) THEN Act(next) ELSE next

React(s, input) == Finish(Handle(s, input))
=============================================================================
