----------------------------- MODULE Collective -----------------------------
(* Broadcast, gate and fence together, wired as in Java's core.node, while  *)
(* relays are lost. The root's broadcasts open and release groups of the same *)
(* members. Each group's callers must see a FenceService of their own: F8.    *)
(*                                                                           *)
(* Releasing takes two broadcasts. The first, the seal, names the last round  *)
(* that the root has decided, and a node that awaits that news does not take  *)
(* it. So when the seal is settled, nobody needs what the second one frees.   *)
(* Later seals of that group name no round: its news may be gone by then.     *)
EXTENDS Network, Steps, Parcels, Payloads, TLC

CONSTANTS Home,          \* as in FenceNode
          Script,        \* what the root broadcasts
          Rounds,
          StartsDirect,  \* as in BroadcastNode
          HoldLimit,     \* as in GateNode
          Failures,      \* how many relays may crash or be declared lost
          Ticks          \* whether the retransmission timers run

VARIABLES calls,  \* calls[g]: what the callers of group g did and saw
          sealed  \* the round that the first seal names, or 0

vars == <<networkVars, calls, sealed>>

Cast == INSTANCE BroadcastNode WITH Founders <- Size, Window <- 3, WindowBytes <- 99
Gate == INSTANCE GateNode
Fence == INSTANCE FenceNode WITH Limit <- 99

Member == DOMAIN Home
Single == <<"open">>
Reopen == <<"open", "seal", "release", "open">>
TwoAtOnce == <<"open", "open">>
Regroup == <<"open", "seal", "seal", "release", "open">>  \* Two nodes ask for the release of group 1.
Entries == Len(Script)
Group == {g \in 1 .. Entries : Script[g] = "open"}
LastGroup == Entries
Ends == [m \in 0 .. 1 |-> IF m = 0 THEN Root ELSE Size - 1]
BelowRoot == [m \in 0 .. 1 |-> Size - 1 - m]

\* No two payloads are alike, or one that reached the wrong group would pass unnoticed.
Payload(g, m, round) == [size |-> 1, id |-> ToString(100 * g + 10 * round + m)]

Service(g) == INSTANCE FenceService
    WITH calls <- calls[g], lost <- {}, crashed <- {}, Limit <- 99, Offer <- LAMBDA m, round : {Payload(g, m, round)},
         cutOff <- {m \in Member : g \notin node[Home[m]].gate.open}

(*---------------------------- One node's wiring ----------------------------*)

RECURSIVE Each(_, _, _)
Each(Apply(_, _), s, items) ==
    IF items = {} THEN s ELSE LET item == CHOOSE i \in items : TRUE IN Each(Apply, Apply(s, item), items \ {item})

\* The effects of a node are "send", with the group on its envelope, and "tell". Broadcasts have group 0.
Stamp(g, effects) ==
    {[kind |-> "send", to |-> e.to, message |-> [group |-> g, body |-> e.message]] : e \in OfKind("send", effects)}
    \cup {[kind |-> "tell", group |-> g, member |-> e.member, round |-> e.round, outcome |-> e.outcome]
             : e \in OfKind("tell", effects)}

ToFence(s, g, input) ==
    LET after == Fence!React(s.fences[g], input) IN Emit([s EXCEPT !.fences[g] = after.state], Stamp(g, after.effects))

ToGate(s, input) ==
    LET after == Gate!React(s.gate, input) IN
    Each(LAMBDA t, pass : ToFence(t, pass.group, Arrival(pass)), [s EXCEPT !.gate = after.state], after.effects)

Open(s, g) ==
    LET opened == [s EXCEPT !.fences = Put(@, g, Fence!NewNode(s.self))] IN
    ToGate(IF s.lost = {} THEN opened ELSE ToFence(opened, g, Adoption(s.lost)), [kind |-> "open", group |-> g])

Release(s, g) ==
    ToGate([ToFence(s, g, [kind |-> "end"]) EXCEPT !.fences = Only(@, DOMAIN @ \ {g})], [kind |-> "release", group |-> g])

Obey(s, number) ==
    IF s.self \notin Fence!Involved \/ Script[number] = "seal" THEN s
    ELSE IF Script[number] = "open" THEN Open(s, number) ELSE Release(s, 1)

\* To the sender, a seal that is not taken is lost.
MustWait(s, message) ==
    /\ message.kind = "cast" /\ 1 \in DOMAIN s.fences
    /\ Fence!IsUnderWay(s.fences[1]) /\ s.fences[1].news.decided < message.entry.sealed

ToBroadcast(s, input) ==
    LET after == Cast!React(s.cast, input) IN
    Each(LAMBDA t, e : Obey(t, e.number), Emit([s EXCEPT !.cast = after.state], Stamp(0, after.effects)),
         OfKind("deliver", after.effects))

ToAll(s, input) == Each(LAMBDA t, g : ToFence(t, g, input), ToBroadcast(s, input), DOMAIN s.fences)

Handle(s, input) ==
    CASE input.kind = "receive" ->
            IF input.message.group = 0
            THEN IF MustWait(s, input.message.body) THEN s ELSE ToBroadcast(s, [input EXCEPT !.message = @.body])
            ELSE ToGate(s, [kind |-> "arrive", from |-> input.from, group |-> input.message.group,
                            message |-> input.message.body, bytes |-> 1])
      [] input.kind = "publish" -> ToBroadcast(s, input)
      [] input.kind = "enter"   -> ToFence(s, input.group, input)
      [] input.kind = "tick"    -> ToAll(s, input)
      [] input.kind = "adopt"   -> ToAll([s EXCEPT !.lost = input.lost], input)

(*------------------------------- The system --------------------------------*)

Init ==
    /\ NetworkInit
    /\ node = [n \in Node |-> [self |-> n, lost |-> {}, ended |-> FALSE, effects |-> {},
                               cast |-> Cast!NewNode(n), gate |-> Gate!NewGate, fences |-> Nothing]]
    /\ calls = [g \in Group |-> [m \in Member |-> <<>>]] /\ sealed = 0

Hear(seen, tell) ==
    [seen EXCEPT ![tell.group][tell.member][tell.round].outcome =
        IF tell.outcome.kind = "aborted" THEN [kind |-> "aborted", cause |-> tell.outcome.verdict.cause] ELSE tell.outcome]

StepFrom(seen, n, input) ==
    \E after \in {Memo(<<layout, node[n], input>>, Finish(Handle(node[n], input)))} :
        /\ Take(n, input, after, Packets(n, after.effects))
        /\ calls' = Each(Hear, seen, OfKind("tell", after.effects))
        /\ sealed' = IF input.kind = "publish" /\ node[Root].cast.delivered = 1 THEN input.entry.sealed ELSE sealed

Step(n, input) == StepFrom(calls, n, input)

Enter(g, m) ==
    \E payload \in {Payload(g, m, Len(calls[g][m]) + 1)} :
        /\ g \in node[Home[m]].gate.open /\ Len(calls[g][m]) < Rounds /\ ~Service(g)!IsWaiting(m)
        /\ StepFrom([calls EXCEPT ![g][m] = Append(@, Service(g)!NewCall(payload))], Home[m],
                    [kind |-> "enter", group |-> g, member |-> m, payload |-> payload])

Publish ==
    LET root == node[Root]
        number == root.cast.delivered + 1
        decided == IF Script[number] = "seal" /\ number = 2 THEN root.fences[1].news.decided ELSE 0
    IN /\ number <= Entries
       /\ Script[number] = "release" => root.cast.settled >= 2
       /\ Step(Root, [kind |-> "publish", entry |-> [joins |-> {}, parcel |-> Parcel(0), sealed |-> decided]])

Adopt(n, lost) == MayAdopt(n, lost) /\ Step(n, Adoption(lost))

Protocol ==
    \/ Publish
    \/ \E g \in Group, m \in Member : Enter(g, m)
    \/ \E packet \in net : Step(packet.to, Arrival(packet))
    \/ \E n \in Node : \/ Ticks /\ Step(n, [kind |-> "tick"])
                       \/ n \in crashed /\ Adopt(Root, Declared \cup {n})
                       \/ \E lost \in views : Adopt(n, lost)

Failing ==
    /\ Cardinality(Failed) < Failures
    /\ \E n \in (Node \ Fence!Hosts(Member)) \ {Root} : (Crash(n) /\ UNCHANGED <<calls, sealed>>) \/ Adopt(Root, Declared \cup {n})

Safety == Init /\ [][Protocol \/ Failing]_vars

\* As in BroadcastModel, but only for the messages whose being spent is plain.
IsSpent(packet) ==
    LET s == node[packet.to]
        body == packet.message.body
    IN \/ packet.to \in crashed
       \/ body.kind = "cast" /\ body.number <= s.cast.delivered
       \/ body.kind = "ack" /\ s.cast.settled = Entries
       \/ body.kind = "decision" /\ packet.message.group \in DOMAIN s.fences /\ s.fences[packet.message.group].news.decided >= body.round

Essence ==
    <<layout, [n \in Node |-> IF n \in crashed THEN Only(node[n], {"lost"}) ELSE node[n]],
      {packet \in net : ~IsSpent(packet)}, views, crashed, calls, sealed>>

Progress == Safety /\ WF_Essence(Protocol)

\* F8. Each group keeps the fence's promises by itself, whatever is still on its way for another.
Independence ==
    \A g \in Group : Service(g)!Barrier /\ Service(g)!ExactData /\ Service(g)!OneOutcome /\ Service(g)!NoNeedlessAbort

\* Early messages are held within their bound, and a released group leaves nothing behind.
NothingLingers ==
    \A n \in Node : LET s == node[n] IN
        /\ Gate!Weight(s.gate.held) <= HoldLimit /\ \A a \in s.gate.held : a.group > s.cast.delivered
        /\ DOMAIN s.fences = s.gate.open /\ (s.cast.delivered >= 4 => 1 \notin s.gate.open)

\* F6. Releasing a group takes from nobody the outcome of a round that was decided before it was asked for.
ReleaseKeepsResults == \A round \in 1 .. sealed : Service(1)!Told(round, "unknown") = {}

\* Once the root has freed a group, no survivor is left with a seal that waits for its news. That would stop all broadcasts.
NoWaitInVain ==
    1 \notin DOMAIN node[Root].fences =>
        \A packet \in net : packet.to \in Declared \/ IsSpent(packet) \/ ~MustWait(node[packet.to], packet.message.body)

\* The fence of the group that stays open completes, though it or its broadcast went through a relay that is lost.
LastGroupCompletes == <>[](Service(LastGroup)!Told(Rounds, "completed") = Member)

\* A witness, meant to be violated: a contribution overtakes its group's broadcast.
NeverHeld == \A n \in Node : node[n].gate.held = {}

\* Another: a message of the group that was released is still on its way to a node that has opened the next.
NeverOutlivesGroup ==
    \A packet \in net : LET open == node[packet.to].gate.open IN packet.message.group = 1 => open = {} \/ 1 \in open
=============================================================================
