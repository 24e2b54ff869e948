----------------------------- MODULE FenceModel -----------------------------
(* TreeFence made finite, with its fairness and its liveness properties.     *)
(* For safety, loss, duplication and reordering are unbounded. For liveness, *)
(* only Drop loses messages. It and the other faults have budgets for the    *)
(* whole run, set in models.txt.                                             *)
EXTENDS TreeFence, FiniteSets, TLC

CONSTANTS Rounds,
          Timeouts,   \* how many calls may pass their deadline
          Impatient,  \* the members whose calls may
          GiveUps,    \* whether such a call may also outlast its grace period
          Cancels,    \* how many calls may be cancelled
          Failures,   \* how many nodes may crash, leave or be declared lost
          Drops,      \* how often a node's connections may drop
          Ticks       \* whether the retransmission timer runs

VARIABLE drops
modelVars == <<vars, drops>>

Everyone == 0 .. Size + 1
OnePerNode == [n \in Node |-> n]
\* Two members on the last node and one on the root, out of node order. Other nodes relay or stand by.
Uneven == [m \in 0 .. 2 |-> IF m = 1 THEN Root ELSE Size - 1]

(* No two payloads are alike, or a stale one would pass unnoticed. Member 0    *)
(* brings nothing to round 2, so a Limit of Size - 1 stops round 1 alone.     *)
Payload == [m \in Everyone, round \in 1 .. Rounds |->
               IF m = 0 /\ round = 2 THEN Empty ELSE [size |-> 1, id |-> ToString(10 * round + m)]]
Distinct(m, round) == IF round > Rounds THEN {} ELSE {Payload[m, round]}

\* The two rounds' arrays differ in length, for the same reason. In round 1, member 0 may also make other calls.
Array(round) == [size |-> 8 * (2 - round), id |-> "long sum"]
Arrays(m, round) == IF round > Rounds THEN {} ELSE {Array(round)}
Discordant(m, round) ==
    Arrays(m, round) \cup IF m = 0 /\ round = 1 THEN {Empty, Payload[0, 1], Array(2), [Array(1) EXCEPT !.id = "long max"]} ELSE {}

CallsWhere(Has(_)) == {c \in UNION {{m} \X DOMAIN calls[m] : m \in Member} : Has(calls[c[1]][c[2]])}
TimeoutsLeft == Memo(<<"timeouts", calls>>, Timeouts - Cardinality(CallsWhere(LAMBDA call : call.overdue)))
CancelsLeft == Memo(<<"cancels", calls>>, Cancels - Cardinality(CallsWhere(LAMBDA call : call.cancelled)))

Failed == crashed \cup Declared \cup Ended
MayFail == Failures > 0 /\ Cardinality(Failed) < Failures

Calling == \E m \in Member : \E payload \in Offer(m, Call(m).round + 1) : Enter(m, payload)
\* Leaving out deliveries that change nothing saves time, and no state. FenceReplay puts them back.
Delivering == outbox = {} /\ \E packet \in net : Matters(packet.to, Arrival(packet)) /\ Receive(packet)
Ticking == Ticks /\ \E n \in Involved : Tick(n)
Concluding == node[Root].tally.overdue /\ Conclude(node[Root].tally.round)
TimingOut == Timeouts > 0 /\ TimeoutsLeft > 0 /\ \E m \in Member \cap Impatient : Deadline(m)
Expiring == GiveUps /\ \E m \in Member : Expire(m)
Cancelling == Cancels > 0 /\ CancelsLeft > 0 /\ \E m \in Member : Cancel(m)
Failing == MayFail /\ \E n \in Node \ Failed : Crash(n) \/ End(n) \/ Declare({n})

Learning(n, lost) == IF n = Root THEN Declared \subseteq lost /\ Declare(lost \ Declared) ELSE Adopt(n, lost)
Noticing == \E n \in Node : NoticeLoss(n, crashed \cup Ended, Declared, views, Learning, End)

Protocol == Return \/ Calling \/ Delivering \/ Ticking \/ Concluding \/ Noticing

Bounded ==
    \/ (Protocol \/ TimingOut \/ Expiring \/ Cancelling \/ Failing) /\ UNCHANGED drops
    \/ drops < Drops /\ drops' = drops + 1 /\ \E n \in Node : Drop(n)

ModelInit == Init /\ drops = 0
Safety == ModelInit /\ [][Bounded]_modelVars

(*--------------------------------- The view --------------------------------*)
(* States that agree on Essence have the same futures and break the same      *)
(* properties, so TLC counts them as one. The state that it keeps is a whole  *)
(* one: its spent messages are still delivered.                               *)

\* A node that has stopped does nothing more with its tally.
Alive(n) == IF n \in crashed THEN [ended |-> node[n].ended, lost |-> node[n].place.lost]
            ELSE IF node[n].ended THEN [news |-> node[n].news, lost |-> node[n].place.lost] ELSE node[n]

Essence ==
    <<layout, IF Failures = 0 THEN node ELSE [n \in Node |-> Alive(n)],
      Unspent(net), views, crashed, outbox, calls, drops>>

(*--------------------------------- Liveness --------------------------------*)
(* Every step but a drop only adds knowledge, so a run has finitely many, and  *)
(* one fairness condition for all actions equals one for each.                *)

\* Messages that are sent often enough arrive. No deadline has to pass.
Progress == Safety /\ WF_Essence(Protocol /\ UNCHANGED drops)

\* Only a caller's own timers are sure to fire. No message has to arrive.
OwnTimers == Safety /\ WF_Essence((Return \/ TimingOut \/ Expiring) /\ UNCHANGED drops)

Running == Member \ MembersOn(crashed)
Survivors == Member \ MembersOn(Failed)
HasEnded(m, r) == Len(calls[m]) >= r /\ calls[m][r].outcome.kind # "waiting"

\* F4, under OwnTimers. A call can stay waiting only where the model's budget holds its deadline back.
EveryCallReturns ==
    <>[](\A m \in Running : Service!IsWaiting(m) => Call(m).phase = "waiting" /\ (TimeoutsLeft = 0 \/ m \notin Impatient))

\* F6, under Progress. Every call ends; by NoNeedlessAbort, it completes unless there was a cause.
RoundsEnd == <>[](\A m \in Running : HasEnded(m, Rounds))

(* F5, under Progress. After an aborted round, everyone is back in step, and   *)
(* the next round completes unless it has a cause of its own. A lost member   *)
(* aborts every round that was undecided.                                     *)
Recovery ==
    <>[](Root \notin Failed => \A r \in 1 .. Rounds : \A m \in Survivors :
            /\ HasEnded(m, r)
            /\ Service!Causes(r) = {} => calls[m][r].outcome.kind = "completed"
            /\ r > node[Root].news.completed => calls[m][r].outcome.kind # "completed")

(*-------------------------------- Witnesses --------------------------------*)
(* Each is meant to be violated, which shows that the models reach the case.  *)

ToldEverywhere(r, kind) == Service!Told(r, kind) = Member

NeverRecovers == ~(ToldEverywhere(1, "aborted") /\ ToldEverywhere(2, "completed"))

\* A node holds a child's contribution to the next round while it still waits for this one's release.
NeverEarly == \A n \in Node : node[n].tally.got = {} \/ node[n].tally.round = node[n].news.decided + 1

NeverUnknownYetCompleted == \A r \in 1 .. Rounds : Service!Told(r, "unknown") = {} \/ Service!Told(r, "completed") = {}

NeverGivesUp == \A r \in 1 .. Rounds : Service!Told(r, "unknown") = {}

\* A member whose news comes through a relay hears of an abort only after a later decision.
NeverMissesBehindRelay ==
    \A r \in 1 .. Rounds : \A m \in Service!Told(r, "aborted") :
        calls[m][r].outcome.cause = "missed" => Parent(Home[m], {}) \in {Root, NoNode}

\* A contribution to the first round is still on its way to a node that waits for that child's to the last.
NeverStale ==
    \A packet \in net : LET tally == node[packet.to].tally IN
        (packet.message.kind = "contribution" /\ packet.message.round = 1 /\ tally.round = Rounds /\ tally.local # {})
            => packet.from \in tally.got

NeverCompletesAfterDrop == drops = 0 \/ ~ToldEverywhere(Rounds, "completed")

LastVerdict == node[Root].news.verdict

NeverOverflows == LastVerdict.cause # "limit"

NeverMismatches == LastVerdict.cause # "mismatch"

\* A node takes values by a new way that a lost relay has sent it too.
NeverCountsAgain ==
    \A p \in net, old \in net :
        (/\ p.message.kind = "contribution" /\ old.message.kind = "contribution" /\ p.to = old.to /\ p.from # old.from
         /\ p.from \in node[p.to].tally.got) => Reduced(p.message.data) \cap old.message.data = {}

NeverUnheard == LastVerdict.unheard = {}

\* These two show what F7 cannot promise without the timing of BlameModel.
NeverBlamesNobody == LastVerdict.cause = "deadline" => LastVerdict.absent \cup LastVerdict.silent # {}
NeverBlamesHealthyRelay == \A n \in LastVerdict.silent \ Failed : Children(n, {}) = {}

\* A subtree's data reaches a node that adopted it when its relay was lost.
NeverRepairs == \A n \in Node : node[n].tally.got \subseteq Children(n, {})
=============================================================================
