-------------------------- MODULE CourierInvariant --------------------------
(* Why routed messages arrive once and in order. CourierProof shows that Inv *)
(* holds at the start and after every step.                                  *)
(*                                                                           *)
(*  - The source gives each parcel the next number, and a letter keeps its   *)
(*    number and its parcel however it is relayed or repeated.               *)
(*  - The target takes only the next number.                                 *)
(*  - So nothing depends on the route, and here any message that was sent    *)
(*    may arrive at any daemon.                                              *)
(*                                                                           *)
(* Streams do not depend on each other. So this follows one, from any source *)
(* to any target, amid all the other traffic.                                *)
EXTENDS CourierNode, Effects

\* The daemons, of any families. An address at which none runs is one that takes no step.
CONSTANT Addresses

(*-------------------------------- The world --------------------------------*)

\* All daemons and messages, the stream's ends, and three records of its past that no daemon reads.
World ==
    [node      : [Addresses -> StateType({})],
     net       : SUBSET MessageType,
     source    : Addresses,
     target    : Addresses,
     posted    : Seq(ParcelType),  \* as in CourierService
     arrived   : Seq(ParcelType),  \* as in CourierService
     confirmed : SUBSET Int]       \* the numbers of which the source was told "delivered"

\* routes[a] holds the foreign families to which the daemon at address a has a link.
Start(routes, source, target) ==
    [node |-> [a \in Addresses |-> NewNode(a.family, a.node, routes[a])], net |-> {},
     source |-> source, target |-> target, posted |-> <<>>, arrived |-> <<>>, confirmed |-> {}]

\* The inputs that the daemon at address a may get. What this says of "adopt" is proved in MembershipProof.
Allowed(g, a, input) ==
    CASE input.kind = "receive" -> input.message \in g.net
      [] input.kind = "adopt"   -> a.node \notin input.lost
      [] OTHER -> TRUE

\* The world once the daemon at address a has reacted with a new state and some effects.
After(g, a, reaction) ==
    LET delivers == {e \in OfKind("deliver", reaction.effects) : e.source = g.source /\ a = g.target}
        settles == {e \in OfKind("settle", reaction.effects) : a = g.source /\ e.target = g.target}
    IN [g EXCEPT !.node[a]   = reaction.state,
                 !.net       = @ \cup {e.message : e \in OfKind("send", reaction.effects)},
                 !.arrived   = IF delivers = {} THEN @ ELSE Append(@, (CHOOSE e \in delivers : TRUE).parcel),
                 !.confirmed = @ \cup {e.number : e \in {x \in settles : x.outcome = "delivered"}}]

\* The world with that daemon's input on record.
Given(g, a, input) ==
    IF input.kind = "post" /\ a = g.source /\ input.target = g.target
    THEN [g EXCEPT !.posted = Append(@, input.parcel)] ELSE g

(*------------------------------ The invariant ------------------------------*)

DaemonsKnowThemselves(g) == \A a \in Addresses : g.node[a].self = a /\ a.node \notin g.node[a].lost

Stream(g) == Get(g.node[g.source].outgoing, g.target, NewStream)

KeepsUpTo(stream, last) ==
    stream.settled \in 0 .. last /\ stream.settled <= stream.sent /\ DOMAIN stream.letters = stream.settled + 1 .. last

\* The source keeps its letters without a gap. So counting them gives the next number, also after some were given up.
SourceKeepsUnsettled(g) == KeepsUpTo(Stream(g), Len(g.posted))

WasPosted(g, number, parcel) == number \in DOMAIN g.posted /\ parcel = g.posted[number]

KeptLettersWerePosted(g) == \A number \in DOMAIN Stream(g).letters : WasPosted(g, number, Stream(g).letters[number])

SentLettersWerePosted(g) ==
    \A m \in g.net : m.kind = "letter" /\ m.source = g.source /\ m.target = g.target => WasPosted(g, m.number, m.parcel)

\* So the number that the target waits for is that of the first parcel that it lacks.
TargetCountsArrivals(g) == Get(g.node[g.target].delivered, g.source, 0) = Len(g.arrived)

ReceiptsAreTrue(g) ==
    \A m \in g.net : m.kind = "receipt" /\ m.source = g.target /\ m.target = g.source => m.number <= Len(g.arrived)

(*------------------------------ The guarantees -----------------------------*)

Service(g) == INSTANCE CourierService
    WITH Pair <- {1}, posted <- <<g.posted>>, arrived <- <<g.arrived>>, told <- <<>>, unreachable <- {}, cutOff <- {}

OnceInOrder(g) == Service(g)!OnceInOrder

\* The part of ToldTheTruth that is about the outcome "delivered".
ConfirmedHasArrived(g) == \A number \in g.confirmed : number <= Len(g.arrived)

Inv(g) ==
    /\ DaemonsKnowThemselves(g) /\ SourceKeepsUnsettled(g) /\ KeptLettersWerePosted(g) /\ SentLettersWerePosted(g)
    /\ TargetCountsArrivals(g) /\ ReceiptsAreTrue(g) /\ OnceInOrder(g) /\ ConfirmedHasArrived(g)
=============================================================================
