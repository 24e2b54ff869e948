--------------------------- MODULE ConsensusNode ----------------------------
(* The rules by which one node agrees on each term's members. Java has the   *)
(* same rules under the same names, in class Consensus.                      *)
(*                                                                           *)
(*  - The voters of a term choose the next change, by one instance of Paxos. *)
(*    A change of standbys and a change of root are both just that, so at    *)
(*    most one of them happens to a term.                                    *)
(*  - Nodes in different terms send each other the recent changes.           *)
(*  - A change is forgotten only when every member has it. So a node that    *)
(*    finds a gap before them is no member.                                  *)
EXTENDS Terms

Fresh(s) ==
    [s EXCEPT !.promised = 0, !.voted = 0, !.vote = NoChange, !.phase = "idle", !.answers = {}, !.best = 0,
              !.proposal = NoChange]

NewNode(n) ==
    [self     |-> n,
     term     |-> -1,        \* until it is started
     members  |-> {},
     recent   |-> {},        \* the changes that some member may lack
     promised |-> 0,         \* the highest ballot seen. While this node proposes, it is its own.
     voted    |-> 0,         \* the ballot of `vote`
     vote     |-> NoChange,
     phase    |-> "idle",    \* or "preparing", "accepting" or "leaving"
     answers  |-> {},        \* the voters that have answered in this phase
     best     |-> 0,         \* the highest ballot in which one of them has voted
     proposal |-> NoChange,
     ended    |-> FALSE,
     effects  |-> {}]

Install(s, more) == [kind |-> "install", term |-> s.term, changes |-> s.recent \cup more]
Promise(s) == [kind |-> "promise", term |-> s.term, ballot |-> s.promised, voted |-> s.voted, vote |-> s.vote]

End(s) == Emit([s EXCEPT !.ended = TRUE], {[kind |-> "end"]})

Enter(s, news) ==
    Emit([Fresh(s) EXCEPT !.term = @ + Cardinality(news), !.members = Changed(@, news), !.recent = @ \cup news],
         {[kind |-> "change", change |-> c] : c \in news})

OnInstall(s, from, message) ==
    LET news == {c \in message.changes : c.term > s.term}
        next == IF news = {} THEN s ELSE Enter(s, news)
    IN IF news # {} /\ ((\A c \in news : c.term > s.term + 1) \/ \E c \in news : s.self \in c.lost) THEN End(s)
       ELSE IF message.term < next.term THEN Send(next, {from}, Install(next, {})) ELSE next

(*---------------------------------- A voter --------------------------------*)

YieldTo(s, ballot) ==
    IF ballot <= s.promised THEN s
    ELSE Emit([s EXCEPT !.promised = ballot, !.phase = IF @ = "leaving" THEN @ ELSE "idle"], {[kind |-> "outbid"]})

OnAccept(before, from, message) ==
    LET s == YieldTo(before, message.ballot) IN
    IF message.ballot = s.promised
    THEN Send([s EXCEPT !.voted = message.ballot, !.vote = message.change], {from},
              [kind |-> "accepted", term |-> s.term, ballot |-> message.ballot])
    ELSE Send(s, {from}, Promise(s))

(*--------------------------- A voter that proposes -------------------------*)

Ask(s) ==
    LET silent == Voters(s.members) \ s.answers IN
    CASE s.phase = "preparing" -> Send(s, silent, [kind |-> "prepare", term |-> s.term, ballot |-> s.promised])
      [] s.phase = "accepting" ->
            Send(s, silent, [kind |-> "accept", term |-> s.term, ballot |-> s.promised, change |-> s.proposal])
      [] s.phase = "leaving"   -> Send(s, s.members \ {s.self}, Install(s, {s.proposal}))
      [] s.phase = "idle"      -> s

\* A node that the change leaves out stays until a member has answered, or nobody might know of it.
Choose(s) ==
    IF s.self \in s.proposal.lost
    THEN LET leaving == Ask([s EXCEPT !.phase = "leaving"]) IN
         IF s.members \subseteq s.proposal.lost THEN End(leaving) ELSE leaving
    ELSE LET next == Enter(s, {s.proposal}) IN Send(next, s.members \ {s.self}, Install(next, {}))

RECURSIVE Count(_, _)
Begin(s, phase) == Count(Ask([s EXCEPT !.phase = phase, !.answers = {s.self}]), s.self)

Count(before, from) ==
    LET s == [before EXCEPT !.answers = @ \cup {from}] IN
    IF ~IsMajority(s.answers, Voters(s.members)) THEN s
    ELSE IF s.phase = "preparing" THEN Begin([s EXCEPT !.voted = s.promised, !.vote = s.proposal], "accepting")
    ELSE Choose(s)

OnPropose(s, change) ==
    LET voters == Voters(s.members)
        ballot == (s.promised \div Cardinality(voters) + 1) * Cardinality(voters)
                  + Cardinality({v \in voters : v < s.self})
    IN IF s.phase # "idle" \/ s.self \notin voters THEN s
       ELSE Begin([s EXCEPT !.promised = ballot, !.best = s.voted, !.proposal = IF s.voted > 0 THEN s.vote ELSE change],
                  "preparing")

\* The vote may have been one of a majority, so it takes the place of this node's own wish.
OnPromise(before, from, message) ==
    LET s == YieldTo(before, message.ballot) IN
    IF s.phase # "preparing" \/ message.ballot # s.promised THEN s
    ELSE Count(IF message.voted > s.best THEN [s EXCEPT !.best = message.voted, !.proposal = message.vote] ELSE s, from)

OnReceive(s, from, message) ==
    IF message.kind = "install" THEN OnInstall(s, from, message)
    ELSE IF message.term # s.term THEN Send(s, {from}, Install(s, {}))
    ELSE CASE message.kind = "prepare"  -> LET next == YieldTo(s, message.ballot) IN Send(next, {from}, Promise(next))
           [] message.kind = "accept"   -> OnAccept(s, from, message)
           [] message.kind = "promise"  -> OnPromise(s, from, message)
           [] message.kind = "accepted" ->
                 IF s.phase = "accepting" /\ message.ballot = s.promised THEN Count(s, from) ELSE s

\* "meet" is a sign of life from another term. "trim" comes when every member is known to be in this one.
Handle(s, input) ==
    IF s.ended THEN s
    ELSE CASE input.kind = "start"   -> [s EXCEPT !.term = input.term, !.members = input.members, !.recent = input.recent]
           [] input.kind = "propose" -> OnPropose(s, input.change)
           [] input.kind = "receive" -> OnReceive(s, input.from, input.message)
           [] input.kind = "meet"    -> Send(s, {input.from}, Install(s, {}))
           [] input.kind = "tick"    -> Ask(s)
           [] input.kind = "trim"    -> [s EXCEPT !.recent = {c \in @ : c.term = s.term}]
           [] input.kind = "end"     -> [s EXCEPT !.ended = TRUE]

React(s, input) == Finish(Handle(s, input))
=============================================================================
