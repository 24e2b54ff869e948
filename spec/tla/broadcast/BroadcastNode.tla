---------------------------- MODULE BroadcastNode ---------------------------
(* The rules by which one node passes on broadcasts. Java has the same rules *)
(* under the same names, in class Broadcast. Any node may start a broadcast, *)
(* by sending it to the root as a routed message; this module begins there.  *)
(*                                                                           *)
(*  - The root numbers the entries. A node takes only the next number.       *)
(*  - A node keeps an entry until all its followers have acknowledged it,    *)
(*    and only then acknowledges it itself. So an acknowledgement speaks for *)
(*    every survivor below, and stays true whoever is lost later.            *)
(*  - A new follower is sent all that is still kept.                         *)
(*  - At each tick a node probes the followers that are behind. The answer   *)
(*    shows which entries went missing.                                      *)
(*  - In direct mode every node follows the root, and speaks only for itself.*)
EXTENDS Tree, Steps, ParcelTypes

CONSTANTS Founders,     \* the size at the start
          Window,       \* how many entries may await one follower's acknowledgement
          WindowBytes,  \* no more are sent while those hold this many bytes
          StartsDirect  \* whether routing is off

(*---------------------------------- Types ----------------------------------*)

EntryType == [joins : SUBSET Int, parcel : ParcelType]

\* Effect is EffectType during a step, and {} between steps.
StateType(Effect) ==
    [self : Int, lost : SUBSET Int, size : Int, direct : BOOLEAN, ended : BOOLEAN, delivered : Int, settled : Int,
     log : Partial(Int, EntryType), followers : Partial(Int, [acked : Int, sent : Int]), effects : SUBSET Effect]

MessageType ==
    [kind : {"cast"}, number : Int, direct : BOOLEAN, entry : EntryType]
    \cup [kind : {"query"}, number : Int, direct : BOOLEAN]
    \cup [kind : {"ack"}, number : Int, delivered : Int, queried : Int]

InputType ==
    [kind : {"publish"}, entry : EntryType]
    \cup [kind : {"receive"}, from : Int, message : MessageType]
    \cup [kind : {"adopt"}, lost : SUBSET Int]
    \cup [kind : {"stall"}, from : Int]
    \cup [kind : {"hurry"}] \cup [kind : {"tick"}] \cup [kind : {"end"}]

EffectType ==
    [kind : {"send"}, to : Int, message : MessageType]
    \cup [kind : {"deliver"}, number : Int, entry : EntryType]
    \cup [kind : {"settle"}, number : Int, entry : EntryType]
    \cup [kind : {"refuse"}, from : Int]

(*--------------------------- State and messages ----------------------------*)

Follower(number) == [acked |-> number, sent |-> number]

Following(s) ==
    IF s.self >= s.size \/ (s.direct /\ s.self # Root) THEN {}
    ELSE Within(s.size, IF s.direct THEN (Node \ s.lost) \ {Root} ELSE Children(s.self, s.lost))

\* A newcomer is due nothing before its launch broadcast. Once that is settled, it is like any other node.
FirstDue(s, n) ==
    LET launches == {number \in DOMAIN s.log : n \in s.log[number].joins} IN
    IF launches = {} THEN s.settled + 1 ELSE Least(launches)

Regroup(s) ==
    [s EXCEPT !.followers = [n \in Following(s) |-> Get(s.followers, n, Follower(FirstDue(s, n) - 1))]]

NewNode(n) ==
    Regroup([self      |-> n,
             lost      |-> {},
             size      |-> Founders,  \* A newcomer waits for the entry that makes this include it.
             direct    |-> StartsDirect,
             ended     |-> FALSE,
             delivered |-> 0,
             settled   |-> 0,         \* Every entry up to this one has reached all that this node speaks for.
             log       |-> Nothing,   \* the later entries, by number
             followers |-> Nothing,
             effects   |-> {}])

Cast(s, number) == [kind |-> "cast", number |-> number, direct |-> s.direct, entry |-> s.log[number]]
Query(s, sent) == [kind |-> "query", number |-> sent, direct |-> s.direct]

\* `queried` is the number of the query that this answers, or 0.
Ack(s, queried) == [kind |-> "ack", number |-> s.settled, delivered |-> s.delivered, queried |-> queried]

(*-------------------------- What follows each input ------------------------*)

Pump(s) ==
    LET sizes == [number \in DOMAIN s.log |-> s.log[number].parcel.data.size]
        upTo == [n \in DOMAIN s.followers |->
                    Fitting(sizes, s.followers[n].acked + 1, Least({s.delivered, s.followers[n].acked + Window}), WindowBytes)]
    IN Emit([s EXCEPT !.followers = [n \in DOMAIN @ |-> [@[n] EXCEPT !.sent = Max(@, upTo[n])]]],
            UNION {{[kind |-> "send", to |-> n, message |-> Cast(s, number)] : number \in s.followers[n].sent + 1 .. upTo[n]}
                      : n \in DOMAIN s.followers})

Settle(s) ==
    LET mark == Least({s.delivered} \cup {s.followers[n].acked : n \in DOMAIN s.followers})
        next == [s EXCEPT !.settled = mark, !.log = Only(@, mark + 1 .. s.delivered)]
    IN IF mark <= s.settled THEN s
       ELSE IF s.self # Root THEN Send(next, {IF s.direct THEN Root ELSE Parent(s.self, s.lost)}, Ack(next, 0))
       ELSE Emit(next, {[kind |-> "settle", number |-> number, entry |-> s.log[number]] : number \in s.settled + 1 .. mark})

(*---------------------------------- Inputs ---------------------------------*)

\* The tree grows here, before Regroup and Pump relay the entry. It is delivered after they have.
Accept(s, number, entry) ==
    Emit([s EXCEPT !.delivered = number, !.log = Put(@, number, entry),
                   !.size = IF entry.joins = {} THEN @ ELSE Least(entry.joins) + Cardinality(entry.joins)],
         {[kind |-> "deliver", number |-> number, entry |-> entry]})

OnCast(s, cast) ==
    IF s.self >= s.size
    THEN IF s.self \in cast.entry.joins THEN Accept([s EXCEPT !.settled = cast.number - 1], cast.number, cast.entry) ELSE s
    ELSE IF cast.number = s.delivered + 1 THEN Accept(s, cast.number, cast.entry) ELSE s

OnAck(s, from, ack) ==
    IF from \notin DOMAIN s.followers THEN s
    ELSE LET acked == Max(s.followers[from].acked, ack.number)
             has == Max(acked, ack.delivered)
         \* The query came after entries that did not arrive.
         IN [s EXCEPT !.followers[from] = [acked |-> acked, sent |-> IF ack.queried > has THEN has ELSE Max(@.sent, has)]]

(* An entry counts from any ancestor, because the sender may know of a loss    *)
(* that this node has yet to hear of. For that reason too, a query is answered *)
(* to whoever asked.                                                          *)
OnReceive(s, from, message) ==
    IF message.kind = "ack" THEN OnAck(s, from, message)
    ELSE IF from \notin Ancestors(s.self) THEN Emit(s, {[kind |-> "refuse", from |-> from]})
    ELSE LET next == [s EXCEPT !.direct = @ \/ message.direct] IN
         IF message.kind = "cast" THEN OnCast(next, message)
         \* In direct mode a node no longer speaks for its subtree, and only the root knows that.
         ELSE Send(next, {IF next.direct THEN Root ELSE from}, Ack(next, message.number))

OnTick(s) ==
    Emit(s, {[kind |-> "send", to |-> n, message |-> Query(s, s.followers[n].sent)]
                : n \in {f \in DOMAIN s.followers : s.followers[f].acked < s.delivered}})

\* "publish" and "hurry" happen only at the root. A launch's `joins` are the nodes from `size` on, without a gap.
Handle(s, input) ==
    CASE input.kind = "receive" -> OnReceive(s, input.from, input.message)
      [] input.kind = "publish" -> Accept(s, s.delivered + 1, input.entry)
      [] input.kind = "hurry"   -> [s EXCEPT !.direct = TRUE]
      [] input.kind = "tick"    -> OnTick(s)
      \* In place of a query, while the next entry waits here for room. It asks for no repeat.
      [] input.kind = "stall"   -> Send(s, {IF s.direct THEN Root ELSE input.from}, Ack(s, 0))
      [] input.kind = "adopt"   -> [s EXCEPT !.lost = input.lost]
      [] input.kind = "end"     -> [s EXCEPT !.ended = TRUE]

React(s, input) == Finish(IF s.ended THEN s ELSE Settle(Pump(Regroup(Handle(s, input)))))
=============================================================================
