----------------------------- MODULE ControlNode ----------------------------
(* How one node joins its letters, its broadcasts and its table of groups.   *)
(* Java has these rules in Protocols, ControlPlane and GroupTable.           *)
(*                                                                           *)
(*  - A request goes to the root by letter. The root alone decides it, by    *)
(*    its own table, and answers by letter.                                  *)
(*  - Only broadcasts change a table, so all go through the same states. A   *)
(*    group's id is the number of the broadcast that opened it.              *)
(*  - An answer that overtakes the broadcast of which it speaks is held.     *)
(*  - The broadcast of a node map brings newcomers the table, and gives the  *)
(*    transport their addresses before anything else of that step.           *)
(*                                                                           *)
(* Letters arrive once and in order, as CourierService promises. No fence is *)
(* under way here, so a seal never waits: Collective has that case.          *)
EXTENDS Tree, Steps

CONSTANTS Founders, StartsDirect,  \* as in BroadcastNode
          GroupLimit               \* the most groups that may be open

Cast == INSTANCE BroadcastNode WITH Window <- 9, WindowBytes <- 99

NewNode(n) ==
    [self     |-> n,
     cast     |-> Cast!NewNode(n),
     table    |-> {},                  \* the open groups, as records [id, name, members]
     size     |-> Founders,            \* how many nodes the node map has
     reach    |-> Founders,            \* how many the transport has addresses for
     early    |-> {},                  \* answers that wait for their broadcast
     posted   |-> [m \in Node |-> 0],  \* how many letters went to each node
     taken    |-> [m \in Node |-> 0],  \* and how many came from it
     loopback |-> <<>>,                \* the root's letters to itself
     batch    |-> <<>>]                \* sets of effects, in order. Empty between steps.

\* What a request, a broadcast or an answer is about. `number` is a group's id, a broadcast's number or a map's size.
Blank == [name |-> "", members |-> {}, number |-> 0, table |-> {}]
Numbered(number) == [Blank EXCEPT !.number = number]
NewParcel(purpose, origin, ticket, about) ==
    [purpose |-> purpose, origin |-> origin, ticket |-> ticket, about |-> about, data |-> [size |-> 0]]

Out(s, effects) == [s EXCEPT !.batch = Append(@, effects)]
Envelope(to, body) == [kind |-> "send", to |-> to, message |-> [kind |-> "envelope", body |-> body]]

Post(s, to, parcel) ==
    IF to = s.self THEN [s EXCEPT !.loopback = Append(@, parcel)]
    ELSE Out([s EXCEPT !.posted[to] = @ + 1],
             {Envelope(to, [kind |-> "letter", number |-> s.posted[to] + 1, parcel |-> parcel])})

Answer(s, request, purpose, about) == Post(s, request.origin, [request EXCEPT !.purpose = purpose, !.about = about])
Done(s, request, number) == Answer(s, request, "done", Numbered(number))

(*------------------------------- At any node -------------------------------*)

ReportDone(s) ==
    LET ready == {answer \in s.early : answer.number <= s.cast.delivered} IN Out([s EXCEPT !.early = @ \ ready], ready)

Obey(s, number, parcel) ==
    LET about == parcel.about IN
    CASE parcel.purpose = "open" ->
            [s EXCEPT !.table = @ \cup {[id |-> number, name |-> about.name, members |-> about.members]}]
      [] parcel.purpose = "release" -> [s EXCEPT !.table = {group \in @ : group.id # about.number}]
      [] parcel.purpose = "seal" -> s
      \* The broadcast has put the map into the batch for its followers already, so the addresses go in front.
      [] parcel.purpose = "grow" ->
            [s EXCEPT !.size = about.number, !.table = @ \cup about.table,
                      !.batch = <<{[kind |-> "contacts", size |-> about.number]}>> \o @]

(*------------------------------- At the root -------------------------------*)

RECURSIVE ToBroadcast(_, _), OnSettled(_, _)

Publish(s, joins, parcel) == ToBroadcast(s, [kind |-> "publish", entry |-> [joins |-> joins, parcel |-> parcel]])

\* Every member may ask for the same group. A group is of use at once, so its answer does not wait to be settled.
ConsiderOpen(s, request) ==
    LET asked == request.about
        named == {group \in s.table : group.name = asked.name}
        same == {group \in named : group.members = asked.members}
    IN IF same # {} THEN Done(s, request, (CHOOSE group \in same : TRUE).id)
       ELSE IF named # {} \/ Cardinality(s.table) >= GroupLimit \/ Within(s.size, asked.members) # asked.members
            THEN Answer(s, request, "refused", Blank)
       ELSE Done(Publish(s, {}, request), request, s.cast.delivered + 1)

\* For both broadcasts of a release, the seal and the release itself.
ConsiderRelease(s, request) ==
    IF \E group \in s.table : group.id = request.about.number THEN Publish(s, {}, request)
    ELSE Done(s, request, s.cast.delivered)

OnSettled(s, settles) ==
    IF settles = {} THEN s
    ELSE LET first == CHOOSE e \in settles : \A other \in settles : e.number <= other.number
             request == first.entry.parcel
         IN OnSettled(CASE request.purpose = "open" -> s
                        [] request.purpose = "seal" -> ConsiderRelease(s, [request EXCEPT !.purpose = "release"])
                        [] OTHER -> Done(s, request, first.number),
                      settles \ {first})

(*---------------------------------- Inputs ---------------------------------*)

ToBroadcast(s, input) ==
    LET after == Cast!React(s.cast, input)
        Of(kind) == {e \in after.effects : e.kind = kind}
        relayed == Out([s EXCEPT !.cast = after.state], {Envelope(e.to, e.message) : e \in Of("send")})
        deliver == CHOOSE e \in Of("deliver") : TRUE
    IN OnSettled(IF Of("deliver") = {} THEN relayed ELSE ReportDone(Obey(relayed, deliver.number, deliver.entry.parcel)),
                 Of("settle"))

OnLetter(s, parcel) ==
    CASE parcel.purpose = "done" ->
            ReportDone([s EXCEPT !.early = @ \cup {[kind |-> "done", ticket |-> parcel.ticket, number |-> parcel.about.number]}])
      [] parcel.purpose = "refused" -> Out(s, {[kind |-> "refused", ticket |-> parcel.ticket]})
      [] parcel.purpose = "open" -> ConsiderOpen(s, parcel)
      [] parcel.purpose = "seal" -> ConsiderRelease(s, parcel)

OnReceive(s, from, body) ==
    IF body.kind # "letter" THEN ToBroadcast(s, [kind |-> "receive", from |-> from, message |-> body])
    ELSE IF body.number = s.taken[from] + 1 THEN OnLetter([s EXCEPT !.taken[from] = body.number], body.parcel)
    ELSE s

\* "grow" happens only at the root.
Handle(s, input) ==
    LET Request(purpose, about) == NewParcel(purpose, s.self, input.ticket, about) IN
    CASE input.kind = "receive" -> OnReceive(s, input.from, input.message.body)
      [] input.kind = "open" -> Post(s, Root, Request("open", [Blank EXCEPT !.name = input.name, !.members = input.members]))
      [] input.kind = "release" -> Post(s, Root, Request("seal", Numbered(input.group)))
      [] input.kind = "grow" ->
            Publish(s, s.size .. input.size - 1, Request("grow", [Numbered(input.size) EXCEPT !.table = s.table]))

RECURSIVE TakeLoopback(_)
TakeLoopback(s) ==
    IF s.loopback = <<>> THEN s ELSE TakeLoopback(OnLetter([s EXCEPT !.loopback = Tail(@)], Head(s.loopback)))

\* The driver carries the batch out in order. Each send says how many addresses the transport had by then.
RECURSIVE CarryOut(_, _)
CarryOut(s, done) ==
    IF s.batch = <<>> THEN [state |-> s, effects |-> done]
    ELSE LET contacts == {e \in Head(s.batch) : e.kind = "contacts"}
             Stamp(e) == IF e.kind = "send" THEN [kind |-> "send", to |-> e.to, message |-> e.message, reach |-> s.reach] ELSE e
         IN CarryOut([s EXCEPT !.batch = Tail(@), !.reach = IF contacts = {} THEN @ ELSE (CHOOSE e \in contacts : TRUE).size],
                     done \cup {Stamp(e) : e \in Head(s.batch)})

React(s, input) == CarryOut(TakeLoopback(Handle(s, input)), {})
=============================================================================
