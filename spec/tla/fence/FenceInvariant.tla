--------------------------- MODULE FenceInvariant ---------------------------
(* Why the tree fence is right. FenceProof shows that Inv holds at the start *)
(* and after every step, and that it implies F1, F2, F3 and F9.              *)
(*                                                                           *)
(*  - Data is keyed by member and labelled with its round, and a tally takes *)
(*    only data of its own round. So whatever is gathered is genuine.        *)
(*  - A contribution speaks for every survivor below its sender. Losses only *)
(*    make that set smaller, so it stays true however late it arrives.       *)
(*  - So when the root has heard from all its children, and no member is     *)
(*    lost, every member has entered and the data is exact.                  *)
(*  - A tally's arrays come from its own members and from the children that  *)
(*    it has now. Their subtrees never meet, so no member is in two arrays.  *)
(*  - The root decides each round once, and all news anywhere is a beginning *)
(*    of the root's. So no two members are told different outcomes.          *)
EXTENDS FenceNode

\* Brings[m][r]: the payload with which member m enters round r, if it ever does. It can be anything.
CONSTANT Brings

(*-------------------------------- The world --------------------------------*)

\* All nodes and messages, and three records of the past that no node reads.
World ==
    [node    : [Node -> StateType({})],
     net     : SUBSET [from : Int, to : Int, message : MessageType],
     done    : SUBSET Int,                              \* the rounds that the root has completed
     results : SUBSET [round : Int, data : DataType],   \* what members were told of completed rounds
     aborts  : SUBSET Int]                              \* the rounds of which a member was told "aborted"

Start == [node |-> [n \in Node |-> NewNode(n)], net |-> {}, done |-> {}, results |-> {}, aborts |-> {}]

Top(g) == g.node[Root]
Round(g, m) == g.node[Home[m]].calls[m].round

(* The inputs that node n may get. A message arrives any number of times or   *)
(* never, and timers fire at any moment and for any round. The root's set of  *)
(* lost nodes only grows, and no other node is ahead of it.                   *)
Allowed(g, n, input) ==
    CASE input.kind = "enter" ->
            /\ input.member \in MembersOn({n})
            /\ g.node[n].calls[input.member].phase = "idle"
            /\ input.payload = Brings[input.member][Round(g, input.member) + 1]
      [] input.kind \in {"deadline", "expire", "cancel"} -> input.member \in MembersOn({n})
      [] input.kind = "receive" -> [from |-> input.from, to |-> n, message |-> input.message] \in g.net
      [] input.kind = "adopt" ->
            IF n = Root THEN Top(g).place.lost \subseteq input.lost /\ Root \notin input.lost
            ELSE input.lost \subseteq Top(g).place.lost /\ n \notin input.lost
      [] OTHER -> TRUE

\* The world once node n has reacted with a new state and some effects.
After(g, n, reaction) ==
    LET sends == {e \in reaction.effects : e.kind = "send"}
        Tells(kind) == {e \in reaction.effects : e.kind = "tell" /\ e.outcome.kind = kind}
        completed == reaction.state.news.completed
    IN [node    |-> [g.node EXCEPT ![n] = reaction.state],
        net     |-> g.net \cup {[from |-> n, to |-> e.to, message |-> e.message] : e \in sends},
        done    |-> g.done \cup IF n = Root /\ completed # Top(g).news.completed THEN {completed} ELSE {},
        results |-> g.results \cup {[round |-> e.round, data |-> e.outcome.data] : e \in Tells("completed")},
        aborts  |-> g.aborts \cup {e.round : e \in Tells("aborted")}]

(*-------------------------------- The tree ---------------------------------*)

NodesKnowTheirPlace(g) ==
    \A n \in Node : LET s == g.node[n] IN
        /\ s.self = n
        /\ DOMAIN s.calls = MembersOn({n})
        /\ s.place.lost \subseteq Top(g).place.lost

\* A node waits for every member below it, unless it knows that the member is lost.
LeadsTo(place, n, m) ==
    n \in Ancestors(Home[m]) /\ Home[m] \notin place.lost => \E c \in place.children : Home[m] \in Subtree(c)

ChildrenLeadToEveryMember(g) == \A n \in Node, m \in Member : LeadsTo(g.node[n].place, n, m)

\* A member is below one child at most, and then below the node.
Splits(place, n, m) ==
    \A c \in place.children : Home[m] \in Subtree(c) =>
        /\ Home[m] # n /\ n \in Ancestors(Home[m])
        /\ \A other \in place.children : Home[m] \in Subtree(other) => other = c

ChildrenAreApart(g) == \A n \in Node, m \in Member : Splits(g.node[n].place, n, m)

(*------------------------- On the way up: the data -------------------------*)

IsGenuine(data, r) ==
    \A e \in data : e.member \in Member /\ e.payload = Brings[e.member][r] /\ ~IsLeftOut(e.payload)

Includes(g, data, r, m) == Round(g, m) >= r /\ Entry(m, Brings[m][r]) \subseteq data

SpeaksFor(g, data, r, n) == \A m \in MembersOn(Subtree(n) \ Top(g).place.lost) : Includes(g, data, r, m)

\* A waiting call keeps its payload until the tally has it.
CallsKeepTheirPayloads(g) ==
    \A m \in Member : LET tally == g.node[Home[m]].tally
                          call == g.node[Home[m]].calls[m] IN
        /\ call.round >= IF call.phase = "idle" THEN 0 ELSE 1
        /\ call.phase # "idle" /\ call.round >= tally.round =>
              \/ call.payload = Brings[m][call.round]
              \/ call.payload = Empty /\ call.round = tally.round /\ m \in tally.local

TalliesAreGenuine(g) == \A n \in Node : LET tally == g.node[n].tally IN IsGenuine(tally.data, tally.round)

TalliesIncludeOwnMembers(g) ==
    \A n \in Node : LET tally == g.node[n].tally IN
        \A m \in tally.local : m \in MembersOn({n}) /\ Includes(g, tally.data, tally.round, m)

TalliesSpeakForChildren(g) ==
    \A n \in Node : LET tally == g.node[n].tally IN \A c \in tally.got : SpeaksFor(g, tally.data, tally.round, c)

ContributionsSpeakForSenders(g) ==
    \A p \in g.net : p.message.kind = "contribution" =>
        IsGenuine(p.message.data, p.message.round) /\ SpeaksFor(g, p.message.data, p.message.round, p.from)

TalliesHaveOnlyChildren(g) == \A n \in Node : g.node[n].tally.got \subseteq g.node[n].place.children

ArraysHaveTheirSources(g) ==
    \A n \in Node : LET tally == g.node[n].tally IN
        \A e \in Reduced(tally.data) : e.member \in tally.local \/ \E c \in tally.got : Home[e.member] \in Subtree(c)

ArraysComeFromBelow(g) ==
    \A p \in g.net : p.message.kind = "contribution" =>
        \A e \in Reduced(p.message.data) : Home[e.member] \in Subtree(p.from)

(*------------------------ At the root: the decision ------------------------*)

\* The open round is the first undecided one. After a final abort, no timer can conclude it.
RootDecidesEachRoundOnce(g) ==
    /\ Top(g).tally.round = Top(g).news.decided + 1
    /\ IsFinal(Top(g).news) => ~Top(g).tally.overdue

DoneRoundsAreDecided(g) == g.done \subseteq 1 .. Top(g).news.decided

DoneRoundsAgree(g) == \A r \in g.done, a, b \in Member : IsReduced(Brings[a][r]) => Brings[a][r] = Brings[b][r]

(*------------------------ On the way down: the news ------------------------*)

IsResult(g, data, r) == r \in g.done /\ IsGenuine(data, r) /\ \A m \in Member : Includes(g, data, r, m)

(* The root has decided at least this far, and `completed` is the last round   *)
(* up to there that it completed. A final abort is the last decision of all.   *)
IsTrueNews(g, decided, completed, verdict) ==
    /\ 0 <= completed /\ completed <= decided /\ decided <= Top(g).news.decided
    /\ completed = 0 \/ completed \in g.done
    /\ \A r \in g.done : r <= decided => r <= completed
    /\ verdict.cause = "lost" => IsFinal(Top(g).news) /\ decided = Top(g).news.decided

NewsIsTrue(g) ==
    \A n \in Node : LET news == g.node[n].news IN IsTrueNews(g, news.decided, news.completed, news.verdict)

NewsHasTheResult(g) ==
    \A n \in Node : LET news == g.node[n].news IN news.completed > 0 => IsResult(g, news.data, news.completed)

DecisionsAreTrue(g) ==
    \A p \in g.net : LET news == p.message IN news.kind = "decision" =>
        /\ IsTrueNews(g, news.round, news.completed, news.verdict)
        /\ news.withData /\ news.completed > 0 => IsResult(g, news.data, news.completed)

(* OutcomeOf calls every decided round "aborted" but the last completed one.   *)
(* That is right for a waiting member, which has entered no later round: no    *)
(* later one can have completed without it.                                    *)
DoneRoundsWereEntered(g) == \A r \in g.done, m \in Member : Round(g, m) >= r

(*-------------------------- What members are told --------------------------*)

ResultsAreExact(g) == \A told \in g.results : IsResult(g, told.data, told.round)

AbortsStayAborted(g) == \A r \in g.aborts : r \notin g.done /\ (r <= Top(g).news.decided \/ IsFinal(Top(g).news))

Inv(g) ==
    /\ NodesKnowTheirPlace(g) /\ ChildrenLeadToEveryMember(g) /\ ChildrenAreApart(g)
    /\ CallsKeepTheirPayloads(g) /\ TalliesAreGenuine(g) /\ TalliesIncludeOwnMembers(g)
    /\ TalliesSpeakForChildren(g) /\ ContributionsSpeakForSenders(g)
    /\ TalliesHaveOnlyChildren(g) /\ ArraysHaveTheirSources(g) /\ ArraysComeFromBelow(g)
    /\ RootDecidesEachRoundOnce(g) /\ DoneRoundsAreDecided(g) /\ DoneRoundsAgree(g)
    /\ NewsIsTrue(g) /\ NewsHasTheResult(g) /\ DecisionsAreTrue(g) /\ DoneRoundsWereEntered(g)
    /\ ResultsAreExact(g) /\ AbortsStayAborted(g)

(* A new term's start, as module Handover leaves it. The tree is new, and has  *)
(* no message and no tally yet. Each waiting call has its payload again. What  *)
(* is known of the past, which speaks of no tree, is as before.                *)
IsResumed(g) ==
    /\ g.net = {}
    /\ \A n \in Node : LET s == g.node[n] IN
          /\ s.self = n /\ s.place = Place(n, {}) /\ s.tally = NewTally(s.news.decided + 1)
          /\ DOMAIN s.calls = MembersOn({n})
    /\ \A m \in Member : LET call == g.node[Home[m]].calls[m] IN
          IF call.phase = "idle" THEN call.round >= 0 ELSE call.round >= 1 /\ call.payload = Brings[m][call.round]
    /\ DoneRoundsAreDecided(g) /\ DoneRoundsAgree(g) /\ NewsIsTrue(g) /\ NewsHasTheResult(g)
    /\ DoneRoundsWereEntered(g) /\ ResultsAreExact(g) /\ AbortsStayAborted(g)

\* `calls` is what the callers did and saw in this world, as FenceService keeps it.
AreCallsOf(g, calls) ==
    \A m \in Member :
        /\ Len(calls[m]) = Round(g, m)
        /\ \A r \in DOMAIN calls[m] : LET outcome == calls[m][r].outcome IN
              /\ calls[m][r].payload = Brings[m][r]
              /\ outcome.kind = "completed" => [round |-> r, data |-> outcome.data] \in g.results
              /\ outcome.kind = "aborted" => r \in g.aborts
=============================================================================
