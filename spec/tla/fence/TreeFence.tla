----------------------------- MODULE TreeFence ------------------------------
(* Nodes that follow FenceNode, the network between them, their callers and  *)
(* everything that can go wrong. It refines FenceService.                    *)
EXTENDS FenceNode, Memo, Sequences

INSTANCE Losses

CONSTANTS Layouts,      \* the layouts to start from; see module Tree
          Offer(_, _)   \* the payloads that a member may bring to a round

(* A message stays in net once sent. So it may arrive at any time, any number *)
(* of times, or never: that is delay, reordering, duplication and loss.       *)
VARIABLES node,       \* node[n]: the state of node n
          net,        \* records [from, to, message]
          views,      \* every set of lost nodes that the root has announced
          crashed,
          outbox,     \* "tell" effects on their way from a node to its callers
          calls       \* what the callers did and saw, as in FenceService

vars == <<layout, node, net, views, crashed, outbox, calls>>

Declared == node[Root].place.lost
Ended == {n \in Node : node[n].ended}

Service == INSTANCE FenceService
    WITH lost <- MembersOn(Declared), cutOff <- MembersOn(Ended), crashed <- MembersOn(crashed)

Init ==
    /\ layout \in Layouts
    /\ node = [n \in Node |-> NewNode(n)]
    /\ net = {} /\ views = {} /\ crashed = {} /\ outbox = {}
    /\ calls = [m \in Member |-> <<>>]

\* Replay and trace validation put their own definitions in place of these two.
Observe(n, input, effects) == TRUE
Keep(messages) == messages

Reaction(n, input) ==
    Memo(<<layout, node[n], input>>,
         LET after == React(node[n], input) IN
         [state   |-> after.state,
          effects |-> after.effects,
          changed |-> after.state # node[n],
          tells   |-> {e \in after.effects : e.kind = "tell"},
          sent    |-> {[from |-> n, to |-> e.to, message |-> e.message] : e \in {x \in after.effects : x.kind = "send"}}])

\* Whether the input would change anything.
Matters(n, input) ==
    n \notin crashed /\ ~ \A after \in {Reaction(n, input)} : ~after.changed /\ after.sent \subseteq net

(* Node n takes one input. Its callers hear of it before anything else happens:*)
(* the outbox only splits a step into steps of the service.                   *)
Step(n, input) ==
    /\ n \notin crashed /\ outbox = {}
    /\ \E after \in {Reaction(n, input)} :
          /\ node' = [node EXCEPT ![n] = after.state]
          /\ net' = Keep(net \cup after.sent)
          /\ outbox' = after.tells
          /\ Observe(n, input, after.effects)
    /\ UNCHANGED <<layout, crashed>>

(*--------------------------------- Callers ---------------------------------*)

Call(m) == node[Home[m]].calls[m]
ForCall(kind, m, round) == [kind |-> kind, member |-> m, round |-> round]

Enter(m, payload) ==
    /\ Call(m).phase = "idle"
    /\ Step(Home[m], [kind |-> "enter", member |-> m, payload |-> payload])
    /\ calls' = [calls EXCEPT ![m] = Append(@, Service!NewCall(payload))]
    /\ UNCHANGED views

Cancel(m) ==
    /\ Call(m).phase # "idle"
    /\ Step(Home[m], ForCall("cancel", m, Call(m).round))
    /\ calls' = [calls EXCEPT ![m][Call(m).round].cancelled = TRUE]
    /\ UNCHANGED views

Blamed(verdict) == verdict.absent \cup verdict.cancelled \cup MembersOn(verdict.lost \cup verdict.silent)

AsSeenByCaller(outcome) ==
    IF outcome.kind # "aborted" THEN outcome
    ELSE [kind |-> "aborted", cause |-> outcome.verdict.cause, blamed |-> Blamed(outcome.verdict)]

Return ==
    /\ outbox # {}
    /\ \E tell \in {CHOOSE e \in outbox : TRUE} :
          /\ calls' = [calls EXCEPT ![tell.member][tell.round].outcome = AsSeenByCaller(tell.outcome)]
          /\ outbox' = outbox \ {tell}
    /\ UNCHANGED <<layout, node, net, views, crashed>>

(*------------------- Timers, which may fire at any moment ------------------*)

Deadline(m) ==
    /\ Call(m).phase = "waiting"
    /\ Step(Home[m], ForCall("deadline", m, Call(m).round))
    /\ calls' = [calls EXCEPT ![m][Call(m).round].overdue = TRUE]
    /\ UNCHANGED views

Local(n, input) == Step(n, input) /\ UNCHANGED <<views, calls>>

Expire(m) == Call(m).phase = "overdue" /\ Local(Home[m], ForCall("expire", m, Call(m).round))

Conclude(round) == Local(Root, [kind |-> "conclude", round |-> round])

Tick(n) == Local(n, [kind |-> "tick"])

\* A timer or a cancel that lost the race with the end of its call.
TooLate(kind, m, round) ==
    /\ round < Call(m).round \/ (round = Call(m).round /\ Call(m).phase = "idle")
    /\ Local(Home[m], ForCall(kind, m, round))

(*------------------------------- The network -------------------------------*)

Arrival(packet) == [kind |-> "receive", from |-> packet.from, message |-> packet.message]

Receive(packet) == packet \in net /\ Local(packet.to, Arrival(packet))

IsAbsorbed(tally, from, message) ==
    IF message.kind = "contribution" THEN from \in tally.got
    ELSE /\ message.heard \subseteq tally.heard /\ message.entered \subseteq tally.entered
         /\ message.cancelled \subseteq tally.cancelled
         /\ message.overdue => tally.overdue
         /\ message.overflow => tally.overflow
         /\ message.whole => from \in tally.got

\* A spent message from above can do nothing. One from below can still fetch the news.
Remains(packet) ==
    LET s == node[packet.to]
        message == packet.message
    IN IF s.ended \/ packet.to \in crashed THEN {}
       ELSE IF message.kind = "decision" THEN IF message.round <= s.news.decided THEN {} ELSE {packet}
       ELSE IF message.kind = "poll" THEN IF message.round < s.tally.round THEN {} ELSE {packet}
       ELSE IF \/ message.round < s.tally.round
               \/ message.round = s.tally.round /\ IsAbsorbed(s.tally, packet.from, message)
            THEN {[packet EXCEPT !.message = [decided |-> message.decided]]}
       ELSE {packet}

Unspent(packets) == UNION {Remains(packet) : packet \in packets}

(* n's connections drop, and all that they carried is gone. It is not in Next, *)
(* where a message may simply never arrive. For progress, where every message *)
(* in net does, it leaves retransmission as the only way on.                  *)
Drop(n) ==
    /\ outbox = {}
    /\ net' = {packet \in net : n \notin {packet.from, packet.to}}
    /\ UNCHANGED <<layout, node, views, crashed, outbox, calls>>

(*------------------ Failures, and what module Losses allows -----------------*)

Crash(n) ==
    /\ outbox = {} /\ n \notin crashed
    /\ crashed' = crashed \cup {n}
    /\ UNCHANGED <<layout, node, net, views, outbox, calls>>

\* The nodes need not have crashed: they may only be slow.
Declare(nodes) ==
    /\ Root \notin Ended /\ nodes \cap Declared = {} /\ MayBeTold(Root, Declared, Declared \cup nodes, views)
    /\ Step(Root, [kind |-> "adopt", lost |-> Declared \cup nodes])
    /\ views' = views \cup {Declared \cup nodes}
    /\ UNCHANGED calls

Adopt(n, lost) ==
    /\ n # Root /\ ~node[n].ended /\ MayBeTold(n, node[n].place.lost, lost, views)
    /\ Local(n, [kind |-> "adopt", lost |-> lost])

End(n) == n \notin Ended /\ Local(n, [kind |-> "end"])

Next ==
    \/ Return
    \/ \E packet \in net : Receive(packet)
    \/ \E m \in Member :
          \/ \E payload \in Offer(m, Call(m).round + 1) : Enter(m, payload)
          \/ Cancel(m) \/ Deadline(m) \/ Expire(m)
          \/ \E kind \in {"deadline", "expire", "cancel"}, round \in 1 .. Call(m).round : TooLate(kind, m, round)
    \/ \E round \in 1 .. node[Root].tally.round : Conclude(round)
    \/ \E n \in Node : Tick(n) \/ Crash(n) \/ End(n) \/ \E lost \in views : Adopt(n, lost)
    \/ \E nodes \in SUBSET Node : Declare(nodes)

Spec == Init /\ [][Next]_vars

(*---------------------------------- Safety ---------------------------------*)

Seen == <<calls, Declared, Ended, crashed>>

Barrier == Memo(<<"F1", calls>>, Service!Barrier)
ExactData == Memo(<<"F2", calls>>, Service!ExactData)
OneOutcome == Memo(<<"F3", calls>>, Service!OneOutcome)
NoNeedlessAbort == Memo(<<"F6", Seen>>, Service!NoNeedlessAbort)  \* Its other half is RoundsEnd in FenceModel.

\* F9. Sets would hide a member that counts twice, so no array that a node can still take may overlap its tally.
ExactReduction ==
    /\ Memo(<<"F9", calls>>, Service!ExactReduction)
    /\ \A packet \in net : IsApart(node[packet.to], packet.from, packet.message)

\* Together these are Service!Spec.
StartsAsService == Service!Init
RefinesService == [][Seen' = Seen \/ Memo(<<"next", Seen, Seen'>>, Service!Next)]_vars

(* F7, as far as it holds whatever the timing. It is judged at the step in    *)
(* which the root aborts round r. BlameModel has the rest.                    *)
IsQuiet ==
    \A known \in {Unspent(net)} : \A packet \in {p \in net : p.to \notin crashed} :
        \A after \in {Reaction(packet.to, Arrival(packet))} : ~after.changed /\ Unspent(after.sent) \subseteq known

\* m's node said, with round r overdue, that m had not entered. The root needs no message for that.
WasReportedAbsent(m, r) ==
    \/ Len(calls'[m]) < r
    \/ Home[m] # Root /\ \E packet \in net :
          /\ packet.message.kind = "report" /\ packet.message.round = r
          /\ Home[m] \in packet.message.heard /\ m \notin packet.message.entered

IsJust(verdict, r) ==
    /\ \A m \in verdict.absent : WasReportedAbsent(m, r)
    /\ \A m \in verdict.cancelled : Len(calls'[m]) >= r /\ calls'[m][r].cancelled
    /\ verdict.lost = Declared' \cap Hosts(Member)
    /\ \A n \in verdict.silent : n # Root /\ Ancestors(n) \cap verdict.silent = {}
    /\ \A n \in verdict.unheard : /\ Ancestors(n) \cap (verdict.silent \cup verdict.lost) # {}
                                  /\ n \notin verdict.silent \cup verdict.lost \cup Hosts(verdict.absent)
    \* After an inquiry, nobody who held the round up goes unmentioned.
    /\ verdict.cause = "deadline" =>
          \A m \in Member : Len(calls'[m]) < r => m \in Blamed(verdict) \/ Home[m] \in verdict.unheard
    \* If the root waited for every answer, a silent node has stopped, or else a relay did after it had answered.
    /\ (verdict.silent # {} /\ Declared = {} /\ IsQuiet) =>
          \A n \in verdict.silent : ({n} \cup Ancestors(n)) \cap (crashed \cup Ended) # {}

BlameStep ==
    LET news == node'[Root].news IN
    (news.decided > node[Root].news.decided /\ news.verdict.cause # "none") => IsJust(news.verdict, news.decided)

Blame == [][BlameStep]_vars
=============================================================================
