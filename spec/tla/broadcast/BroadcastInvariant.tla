------------------------- MODULE BroadcastInvariant -------------------------
(* Why broadcasts have one order, and why a settled one is at every          *)
(* survivor. BroadcastProof shows that Inv holds at the start and after      *)
(* every step, and that it implies both.                                     *)
(*                                                                           *)
(*  - The root alone numbers entries, an entry keeps its number wherever it  *)
(*    is stored or sent, and a node takes only the next number.              *)
(*  - An acknowledgement speaks for the survivors in its sender's subtree.   *)
(*    Repair changes edges but not subtrees, and losses only leave fewer     *)
(*    survivors. So it stays true however late it arrives, and at whom.      *)
(*  - Each survivor below a node is in the subtree of one of its followers.  *)
(*    So what they have all acknowledged, the node may acknowledge.          *)
EXTENDS BroadcastNode, Effects

(*-------------------------------- The world --------------------------------*)

\* All nodes and messages, and three records of the past that no node reads.
World ==
    [node    : [Node -> StateType({})],
     net     : SUBSET [from : Node, to : Int, message : MessageType],
     got     : [Node -> Seq(EntryType)],  \* as in BroadcastService
     settled : Int,                       \* as in BroadcastService
     launch  : [Node -> Int]]             \* the number of the entry by which a newcomer joined, or 0

Start ==
    [node |-> [n \in Node |-> NewNode(n)], net |-> {},
     got |-> [n \in Node |-> <<>>], settled |-> 0, launch |-> [n \in Node |-> 0]]

Accepted(g) == g.got[Root]
Declared(g) == g.node[Root].lost
Born(g) == 0 .. g.node[Root].size - 1

\* The inputs that node n may get. What this says of "adopt" is proved in MembershipProof.
Allowed(g, n, input) ==
    LET size == g.node[Root].size IN
    CASE input.kind = "receive" -> [from |-> input.from, to |-> n, message |-> input.message] \in g.net
      [] input.kind = "publish" -> n = Root /\ \E grown \in size .. Size : input.entry.joins = size .. grown - 1
      [] input.kind = "hurry"   -> n = Root
      [] input.kind = "adopt"   ->
            /\ n \notin input.lost
            /\ IF n = Root THEN Declared(g) \subseteq input.lost ELSE input.lost \subseteq Declared(g)
      [] OTHER -> TRUE

\* The world once node n has reacted with a new state and some effects.
After(g, n, reaction) ==
    LET delivers == OfKind("deliver", reaction.effects)
        joins == IF n = Root THEN UNION {e.entry.joins : e \in delivers} ELSE {}
    IN [node    |-> [g.node EXCEPT ![n] = reaction.state],
        net     |-> g.net \cup Packets(n, reaction.effects),
        got     |-> IF delivers = {} THEN g.got
                    ELSE [g.got EXCEPT ![n] = Append(@, (CHOOSE e \in delivers : TRUE).entry)],
        settled |-> g.settled + Cardinality({e.number : e \in OfKind("settle", reaction.effects)}),
        launch  |-> [d \in Node |-> IF d \in joins THEN Len(Accepted(g)) + 1 ELSE g.launch[d]]]

(*---------------------------- Who is in the tree ---------------------------*)

NodesKnowThemselves(g) == \A n \in Node : g.node[n].self = n /\ n \notin g.node[n].lost

\* Nodes join in the order of their numbers. So nobody joins before an ancestor.
LaunchesAreInOrder(g) ==
    /\ g.node[Root].size \in Founders .. Size
    /\ \A n \in Born(g) : IF n < Founders THEN g.launch[n] = 0 ELSE g.launch[n] \in DOMAIN Accepted(g)
    /\ \A early, late \in Born(g) : early <= late => g.launch[early] <= g.launch[late]

EntriesNameNewcomers(g) ==
    \A number \in DOMAIN Accepted(g) : Accepted(g)[number].joins = {n \in Born(g) : g.launch[n] = number}

HasJoinedBy(g, n, number) == n \in Born(g) /\ g.launch[n] <= number

\* A node's tree holds just those who have joined by its last entry. So it waits for all who are due that entry.
SizesFollowEntries(g) ==
    \A n \in Node : LET s == g.node[n] IN
        s.size \in Founders .. Size /\ \A d \in Node : d < s.size <=> HasJoinedBy(g, d, s.delivered)

NewcomersWait(g) ==
    \A n \in Node : LET s == g.node[n] IN
        n >= s.size => s.delivered = 0 /\ DOMAIN s.followers = {} /\ Len(g.got[n]) = 0

(*-------------------------------- One order --------------------------------*)

IsAccepted(g, number, entry) == number \in DOMAIN Accepted(g) /\ entry = Accepted(g)[number]

CastsAreAccepted(g) ==
    \A packet \in g.net : packet.message.kind = "cast" => IsAccepted(g, packet.message.number, packet.message.entry)

LogsHoldUnsettled(g) ==
    \A n \in Node : LET s == g.node[n] IN
        /\ 0 <= s.settled /\ s.settled <= s.delivered /\ s.delivered <= Len(Accepted(g))
        /\ DOMAIN s.log = s.settled + 1 .. s.delivered
        /\ \A number \in DOMAIN s.log : IsAccepted(g, number, s.log[number])

\* So whatever a follower is to be sent is still in the log.
FollowersAreWithinLog(g) ==
    \A n \in Node : LET s == g.node[n] IN \A f \in DOMAIN s.followers :
        f \in Node /\ s.settled <= s.followers[f].acked /\ s.followers[f].acked <= s.followers[f].sent

RootCountsEntries(g) == g.node[Root].delivered = Len(Accepted(g)) /\ g.node[Root].settled = g.settled

NumbersAgree(g) ==
    /\ NodesKnowThemselves(g) /\ LaunchesAreInOrder(g) /\ EntriesNameNewcomers(g) /\ SizesFollowEntries(g)
    /\ NewcomersWait(g) /\ CastsAreAccepted(g) /\ LogsHoldUnsettled(g) /\ FollowersAreWithinLog(g)
    /\ RootCountsEntries(g)

\* How many entries came before the first that n is due.
Missed(g, n) == Max(g.launch[n] - 1, 0)

DeliveredInOrder(g) ==
    \A n \in Node \ {Root} : n < g.node[n].size =>
        /\ Len(g.got[n]) = g.node[n].delivered - Missed(g, n)
        /\ \A i \in DOMAIN g.got[n] : g.got[n][i] = Accepted(g)[Missed(g, n) + i]

(*----------------------- What an acknowledgement says ----------------------*)

\* So a node gives up only on followers that are no survivors.
OnlyDeclaredAreLost(g) == \A n \in Node \ {Root} : g.node[n].lost \subseteq Declared(g)

IsDirect(g) == g.node[Root].direct

\* So until the root changes to direct mode, every node speaks for its subtree.
DirectStartsAtRoot(g) ==
    ~IsDirect(g) => /\ \A n \in Node : ~g.node[n].direct
                    /\ \A packet \in g.net : packet.message.kind # "ack" => ~packet.message.direct

\* Once the root is in direct mode it asks every node, and relies on none for another. That only weakens what was said.
SpeaksFor(g, n) == IF IsDirect(g) /\ n # Root THEN {n} ELSE Subtree(n)

\* All survivors that n speaks for have what they are due of the entries up to `number`.
Vouches(g, n, number) ==
    /\ number <= Len(Accepted(g))
    /\ \A d \in SpeaksFor(g, n) \ Declared(g) : HasJoinedBy(g, d, number) => g.node[d].delivered >= number

SettledIsTrue(g) == \A n \in Node : Vouches(g, n, g.node[n].settled)

AcksAreTrue(g) == \A packet \in g.net : packet.message.kind = "ack" => Vouches(g, packet.from, packet.message.number)

\* A relay that has yet to hear of direct mode may be wrong about a new follower, but nobody relies on it for that.
AckedIsTrue(g) ==
    \A n \in Node : n = Root \/ ~IsDirect(g) =>
        \A f \in DOMAIN g.node[n].followers : Vouches(g, f, g.node[n].followers[f].acked)

AcksAreSound(g) ==
    OnlyDeclaredAreLost(g) /\ DirectStartsAtRoot(g) /\ SettledIsTrue(g) /\ AcksAreTrue(g) /\ AckedIsTrue(g)

Inv(g) == NumbersAgree(g) /\ DeliveredInOrder(g) /\ AcksAreSound(g)

(*------------------------------ The guarantees -----------------------------*)

Service(g) == INSTANCE BroadcastService WITH got <- g.got, settled <- g.settled, lost <- Declared(g)

OneOrder(g) == Service(g)!OneOrder
SettledIsEverywhere(g) == Service(g)!SettledIsEverywhere
=============================================================================
