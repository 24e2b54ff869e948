----------------------------- MODULE Consensus ------------------------------
(* Nodes that follow ConsensusNode. It refines TermService.                  *)
(*                                                                           *)
(* Any voter may propose at any moment, which covers every false suspicion.  *)
(* A message stays in net once sent, so it may arrive at any time, any       *)
(* number of times, or never. A node that crashes just takes no more steps.  *)
EXTENDS ConsensusNode, Effects, Memo, Sequences

CONSTANTS Size,
          Founding,   \* how many of the nodes are members of term 0
          Proposals,  \* how often a voter may begin a ballot
          Wishes(_),  \* the sets of nodes that a voter in this state may want to drop. The empty one admits a node.
          Ticks       \* whether ticks, signs of life and trimming are steps too

VARIABLES node, net, proposals,
          history, backing, passed   \* as in TermService

vars == <<node, net, proposals, history, backing, passed>>

Node == 0 .. Size - 1
Service == INSTANCE TermService WITH Founders <- 0 .. Founding - 1

Started(n, term, members, recent) ==
    React(NewNode(n), [kind |-> "start", term |-> term, members |-> members, recent |-> recent]).state

Init ==
    /\ node = [n \in Node |-> IF n < Founding THEN Started(n, 0, 0 .. Founding - 1, {}) ELSE NewNode(n)]
    /\ net = {} /\ proposals = 0 /\ Service!Init

\* Replay and trace validation put their own definitions in place of these two.
Observe(n, input, effects) == TRUE
Keep(messages) == messages

Step(n, input) ==
    \E after \in {Memo(<<node[n], input>>, React(node[n], input))} :
        LET s == after.state
            entered == {e.change : e \in OfKind("change", after.effects)}
            chosen == entered \cup IF s.phase = "leaving" THEN {s.proposal} ELSE {}
            first == {c \in chosen : c.term = Len(history) + 1}
            \* A lone voter votes and enters in one step.
            votes == (IF s.voted > 0 THEN {s.vote} ELSE {}) \cup IF input.kind = "propose" THEN entered ELSE {}
        IN /\ node' = [node EXCEPT ![n] = s]
           /\ net' = Keep(net \cup Packets(n, after.effects))
           /\ history' = IF first = {} THEN history ELSE Append(history, CHOOSE c \in first : TRUE)
           /\ backing' = backing \cup {<<n, c>> : c \in votes}
           /\ passed' = [passed EXCEPT ![n] = @ \cup entered]
           /\ Observe(n, input, after.effects)

IsIn(n) == node[n].term >= 0 /\ ~node[n].ended
Arrival(packet) == [kind |-> "receive", from |-> packet.from, message |-> packet.message]

NextId(term) == Founding + Cardinality(UNION {history[t].joined : t \in 1 .. term})

ChangeFor(s, lost) ==
    [term |-> s.term + 1, lost |-> lost,
     joined |-> IF lost = {} THEN {[id |-> NextId(s.term), card |-> [size |-> 0, id |-> ""]]} ELSE {}]

Propose(n) ==
    /\ proposals < Proposals /\ proposals' = proposals + 1
    /\ IsIn(n) /\ node[n].phase = "idle" /\ n \in Voters(node[n].members)
    /\ \E lost \in Wishes(node[n]) :
          /\ lost = {} => NextId(node[n].term) < Size
          /\ Step(n, [kind |-> "propose", change |-> ChangeFor(node[n], lost)])

Welcome(n) ==
    \E seed \in Node : LET s == node[seed] IN
        /\ node[n].term < 0 /\ IsIn(seed) /\ n \in s.members
        /\ Step(n, [kind |-> "start", term |-> s.term, members |-> s.members, recent |-> s.recent])

MayTrim(n) == \A m \in node[n].members : node[m].term >= node[n].term

Ticking(n) ==
    \/ Step(n, [kind |-> "tick"])
    \/ MayTrim(n) /\ Step(n, [kind |-> "trim"])
    \/ \E from \in Node : /\ IsIn(from) /\ node[from].term # node[n].term
                          /\ Step(n, [kind |-> "meet", from |-> from, term |-> node[from].term])

Protocol ==
    /\ UNCHANGED proposals
    /\ \/ \E packet \in net : IsIn(packet.to) /\ Step(packet.to, Arrival(packet))
       \/ \E n \in Node : Welcome(n) \/ (Ticks /\ IsIn(n) /\ Ticking(n))

Next == Protocol \/ \E n \in Node : Propose(n)
Spec == Init /\ [][Next]_vars

\* A standby suspects the root. The root suspects its last standby, leaves, or admits a node.
IsRoot(s) == s.self = RootOf(s.members)
LastStandby(s) == {v \in Voters(s.members) : ~IsRoot([s EXCEPT !.self = v]) /\ \A w \in Voters(s.members) : w <= v}
Suspicions(s) == IF IsRoot(s) THEN {LastStandby(s)} \ {{}} ELSE {{RootOf(s.members)}}
Comings(s) == IF IsRoot(s) THEN {{}, {s.self}} ELSE {}

\* What cannot change its receiver any more. The installs that it would fetch are those of a sign of life.
IsSpent(s, m) ==
    \/ s.ended
    \/ m.kind = "install" /\ \A c \in m.changes : c.term <= s.term
    \/ m.kind # "install" /\ m.term < s.term
    \/ m.kind = "promise" /\ m.term = s.term /\ (m.ballot < s.promised \/ (m.ballot = s.promised /\ s.phase # "preparing"))
    \/ m.kind = "accepted" /\ m.term = s.term /\ (m.ballot < s.promised \/ s.phase # "accepting")

\* To make a model smaller, such messages are lost at once. Losing is a step that the network may always take.
Unspent(messages) == {packet \in messages : ~IsSpent(node'[packet.to], packet.message)}

(*---------------------------------- Safety ---------------------------------*)

OneView == Service!OneView /\ \A n \in Node : IsIn(n) => node[n].members = Service!MembersIn(node[n].term)

OneRoot ==
    /\ Service!OneRoot
    /\ \A n \in Node : node[n].phase = "leaving" => history[node[n].proposal.term] = node[n].proposal

RefinesService == Service!Spec

\* A node ends only if a change has left it out.
OnlyLostEnd == \A n \in Node : node[n].ended => \E t \in DOMAIN history : n \in history[t].lost

(* Witnesses, meant to be violated. *)
Proposers(t) == {n \in Node : node[n].term = t /\ node[n].phase \in {"preparing", "accepting"}}
WantsRootOut(n) == node[n].proposal.lost = {RootOf(node[n].members)}

NeverTwoCandidates == Cardinality({n \in Proposers(0) : WantsRootOut(n)}) < 2

\* The root's change of standbys has had a vote, and a standby that wanted the root out carries it through.
NeverChangesStandbysInTakeover == ~\E n \in Proposers(0) : n # 0 /\ node[n].phase = "accepting" /\ ~WantsRootOut(n)

NeverOldRootLearns == ~(node[0].ended /\ node[0].phase # "leaving")
NeverPassesTwo == \A n \in Node : Cardinality(passed[n]) < 2
=============================================================================
