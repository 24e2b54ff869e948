----------------------------- MODULE CourierNode ----------------------------
(* The rules by which one daemon sends, relays and receives routed messages. *)
(* Java has the same rules under the same names, in class ReliableChannel.   *)
(*                                                                           *)
(*  - Only the two ends keep state, so losing a relay loses nothing for good.*)
(*  - The source numbers its letters, and keeps each until it has a receipt. *)
(*  - The target takes only the next number, and ignores any other.          *)
(*  - At each tick the source sends a probe after its letters. The answer    *)
(*    shows which went missing, so a large letter is repeated only if lost.  *)
(*  - Whoever finds no route says so to the source. Nothing is sent back.    *)
(*                                                                           *)
(* An address is [family, node]. As a peer, the head of the foreign family f *)
(* has the number -1 - f.                                                    *)
EXTENDS Routing, Steps, ParcelTypes

CONSTANTS Direct,      \* as in module Routing
          Window,      \* how many letters to one target may await their receipt
          WindowBytes  \* no more are sent while those hold this many bytes

(*---------------------------------- Types ----------------------------------*)

AddressType == [family : Int, node : Int]

\* Effect is EffectType during a step, and {} between steps.
StateType(Effect) ==
    [self : AddressType, routes : SUBSET Int, lost : SUBSET Int, ended : BOOLEAN,
     outgoing : Partial(AddressType, [settled : Int, sent : Int, letters : Partial(Int, ParcelType)]),
     delivered : Partial(AddressType, Int), unreachable : SUBSET AddressType, effects : SUBSET Effect]

MessageType ==
    [kind : {"letter"}, source : AddressType, target : AddressType, number : Int, parcel : ParcelType]
    \cup [kind : {"probe"}, source : AddressType, target : AddressType, number : Int]
    \cup [kind : {"receipt"}, source : AddressType, target : AddressType, number : Int, probed : Int]
    \cup [kind : {"noroute"}, source : AddressType, target : AddressType]

InputType ==
    [kind : {"post"}, target : AddressType, parcel : ParcelType]
    \cup [kind : {"receive"}, from : Int, message : MessageType]
    \cup [kind : {"adopt"}, lost : SUBSET Int]
    \cup [kind : {"stall"}, source : AddressType]
    \cup [kind : {"cut"}, family : Int]
    \cup [kind : {"tick"}] \cup [kind : {"end"}]

EffectType ==
    [kind : {"send"}, to : Int, message : MessageType]
    \cup [kind : {"deliver"}, source : AddressType, parcel : ParcelType]
    \cup [kind : {"settle"}, target : AddressType, number : Int, parcel : ParcelType, outcome : STRING]

(*--------------------------- State and messages ----------------------------*)

\* `routes` holds the foreign families to whose heads this node has a link. Only a head has any.
NewNode(family, n, routes) ==
    [self        |-> [family |-> family, node |-> n],
     routes      |-> routes,
     lost        |-> {},
     ended       |-> FALSE,
     outgoing    |-> Nothing,  \* by target
     delivered   |-> Nothing,  \* by source: the last number taken
     unreachable |-> {},       \* targets for which a relay had no route
     effects     |-> {}]

\* The source has been told of every letter up to `settled`. `letters` holds the later ones, by number.
NewStream == [settled |-> 0, sent |-> 0, letters |-> Nothing]
Last(stream) == stream.settled + Cardinality(DOMAIN stream.letters)

Some(hop) == IF hop = NoNode THEN {} ELSE {hop}

\* The peer to hand a message to, as a set that is empty if there is no route.
Hop(s, target) ==
    IF target.family = s.self.family THEN Some(NextHop(s.self.node, target.node, s.lost, Direct))
    ELSE IF s.self.node # Root THEN {Root}
    ELSE IF target.family \in s.routes THEN {-1 - target.family} ELSE {}

Post(s, message) == Send(s, Hop(s, message.target), message)

Letter(s, target, number, parcel) ==
    [kind |-> "letter", source |-> s.self, target |-> target, number |-> number, parcel |-> parcel]
Probe(s, target, sent) == [kind |-> "probe", source |-> s.self, target |-> target, number |-> sent]

\* Every letter up to `number` has arrived. `probed` is the number of the probe that this answers, or 0.
Receipt(s, source, probed) ==
    [kind |-> "receipt", source |-> s.self, target |-> source, number |-> Get(s.delivered, source, 0), probed |-> probed]

\* It comes in the name of the target that cannot be reached.
NoRoute(message) == [kind |-> "noroute", source |-> message.target, target |-> message.source]

(*------------------------------- The source --------------------------------*)

Settle(s, target, upTo, outcome) ==
    LET stream == s.outgoing[target]
        done == {number \in DOMAIN stream.letters : number <= upTo}
    IN Emit([s EXCEPT !.outgoing[target] = [settled |-> stream.settled + Cardinality(done),
                                            sent    |-> Max(stream.sent, stream.settled + Cardinality(done)),
                                            letters |-> Only(stream.letters, DOMAIN stream.letters \ done)]],
            {[kind |-> "settle", target |-> target, number |-> number, parcel |-> stream.letters[number],
              outcome |-> outcome] : number \in done})

\* Sends what the window allows, or gives up on all that is left.
Pump(s, target) ==
    LET stream == s.outgoing[target]
        upTo == Fitting([number \in DOMAIN stream.letters |-> stream.letters[number].data.size],
                        stream.settled + 1, Least({Last(stream), stream.settled + Window}), WindowBytes)
    IN IF s.ended THEN Settle(s, target, Last(stream), "unknown")
       ELSE IF target \in s.unreachable \/ Hop(s, target) = {} THEN Settle(s, target, Last(stream), "unreachable")
       ELSE Emit([s EXCEPT !.outgoing[target].sent = upTo],
                 UNION {Post([s EXCEPT !.effects = {}], Letter(s, target, number, stream.letters[number])).effects
                           : number \in stream.sent + 1 .. upTo})

RECURSIVE PumpEach(_, _)
PumpEach(s, targets) ==
    IF targets = {} THEN s
    ELSE LET target == CHOOSE t \in targets : TRUE IN PumpEach(Pump(s, target), targets \ {target})

PumpAll(s) == PumpEach(s, DOMAIN s.outgoing)

OnPost(s, target, parcel) ==
    LET stream == Get(s.outgoing, target, NewStream) IN
    Pump([s EXCEPT !.outgoing = Put(@, target, [stream EXCEPT !.letters = Put(@, Last(stream) + 1, parcel)])], target)

OnTick(s) ==
    Emit(s, UNION {Post(s, Probe(s, target, s.outgoing[target].sent)).effects
                      : target \in {t \in DOMAIN s.outgoing : s.outgoing[t].letters # Nothing}})

OnReceipt(s, target, receipt) ==
    LET settled == Settle(s, target, receipt.number, "delivered") IN
    \* The probe came after letters that did not arrive.
    IF receipt.probed > settled.outgoing[target].settled
    THEN Pump([settled EXCEPT !.outgoing[target].sent = settled.outgoing[target].settled], target)
    ELSE Pump(settled, target)

(*-------------------------- The target, and relays -------------------------*)

\* A lost node may only have been slow. Its word counts for nothing from then on.
OnLetter(s, letter) ==
    IF letter.source.family = s.self.family /\ letter.source.node \in s.lost THEN s
    ELSE IF letter.number # Get(s.delivered, letter.source, 0) + 1 THEN s
    ELSE LET taken == [s EXCEPT !.delivered = Put(@, letter.source, letter.number)] IN
         Post(Emit(taken, {[kind |-> "deliver", source |-> letter.source, parcel |-> letter.parcel]}),
              Receipt(taken, letter.source, 0))

Relay(s, message) ==
    IF Hop(s, message.target) = {} /\ message.kind \in {"letter", "probe"} THEN Post(s, NoRoute(message))
    ELSE Post(s, message)

OnReceive(s, message) ==
    IF message.target # s.self THEN Relay(s, message)
    ELSE IF message.kind = "letter" THEN OnLetter(s, message)
    ELSE IF message.kind = "probe" THEN Post(s, Receipt(s, message.source, message.number))
    ELSE IF message.source \notin DOMAIN s.outgoing THEN s
    ELSE IF message.kind = "receipt" THEN OnReceipt(s, message.source, message)
    ELSE Pump([s EXCEPT !.unreachable = @ \cup {message.source}], message.source)

Handle(s, input) ==
    IF input.kind = "post" THEN OnPost(s, input.target, input.parcel)
    ELSE IF s.ended THEN s
    ELSE CASE input.kind = "receive" -> OnReceive(s, input.message)
           [] input.kind = "tick"    -> OnTick(s)
           [] input.kind = "adopt"   -> PumpAll([s EXCEPT !.lost = input.lost])
           \* In place of a probe, while the source's next letter waits here for room. It asks for no repeat.
           [] input.kind = "stall"   -> Post(s, Receipt(s, input.source, 0))
           \* A head gives up, for good, on a foreign head that it has met and can no longer reach.
           [] input.kind = "cut"     -> PumpAll([s EXCEPT !.routes = @ \ {input.family}])
           [] input.kind = "end"     -> PumpAll([s EXCEPT !.ended = TRUE])

React(s, input) == Finish(Handle(s, input))
=============================================================================
