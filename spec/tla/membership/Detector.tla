------------------------------ MODULE Detector ------------------------------
(* Nodes that follow DetectorNode and MembershipNode, wired as in Java's     *)
(* NodeCore, and one fault that begins and ends at any moment.               *)
(*                                                                           *)
(* Time runs in lock step: the nodes take their heartbeats in turn, and all  *)
(* that follows from one has arrived or is lost before the next.             *)
EXTENDS Tree, Steps, Memo

CONSTANTS Layouts,
          Orders,                \* the sequences in which the nodes may take turns
          Faults,
          LossLimit, JoinLimit   \* as in DetectorNode

VARIABLES node,   \* node[n]: [membership, detector]
          turns,  \* the nodes, with the next to take a heartbeat first
          fault,
          stage   \* of the fault: "ahead", "on" or "over"

vars == <<layout, node, turns, fault, stage>>

Members == INSTANCE MembershipNode WITH Founders <- Size
Detect == INSTANCE DetectorNode

EveryOrder == {order \in [1 .. Size -> Node] : order[1] = Root /\ \A n \in Node : \E i \in 1 .. Size : order[i] = n}
UpOrDown == {[i \in 1 .. Size |-> i - 1], [i \in 1 .. Size |-> (Size + 1 - i) % Size]}

\* A fault cuts some links <<from, to>>, and may cost one of the nodes in `ends`.
Deafness == {[kind |-> "deaf", ends |-> {n}, cut |-> Node \X {n}] : n \in Node \ {Root}}
Breaks ==
    UNION {{[kind |-> "break", ends |-> {link[1], link[2]} \ {Root}, cut |-> cut]
               : cut \in {{link}, {link, <<link[2], link[1]>>}}}
              : link \in {l \in Node \X Node : l[1] # l[2]}}
Outages == Deafness \cup Breaks

\* These never end. After an "exit" the node's host says that it is gone, and an "absent" node never starts.
Deaths == {[kind |-> kind, ends |-> {n}, cut |-> Node \X {n}] : kind \in {"crash", "exit", "absent"}, n \in Node}

\* One node never starts, and another dies as soon as it has. So a repair may make the first a parent or a child.
EarlyDeaths ==
    {[kind |-> "absent", ends |-> {pair[1], pair[2]}, cut |-> Node \X {pair[1], pair[2]}, died |-> pair[2]]
        : pair \in {p \in Node \X Node : p[1] # p[2]}}

Cut == IF stage = "on" THEN fault.cut ELSE {}
Dead == IF stage = "on" /\ fault.kind \in {"crash", "exit", "absent"} THEN fault.ends ELSE {}
DiedEarly == IF "died" \in DOMAIN fault THEN {fault.died} ELSE {}
Absent == IF fault.kind = "absent" THEN Dead \ DiedEarly ELSE {}

(*---------------------------- One node's wiring ----------------------------*)

ToMembership(s, input) ==
    LET after == Members!React(s.membership, input) IN
    Emit([s EXCEPT !.membership = after.state], {e \in after.effects : e.kind = "send"})

RECURSIVE OnSilence(_, _)
OnSilence(s, peers) ==
    IF peers = {} THEN s
    ELSE LET peer == Least(peers) IN
         OnSilence(IF peer \in Members!Watched(s.membership) THEN ToMembership(s, [kind |-> "suspect", peer |-> peer])
                   ELSE IF peer = Root THEN ToMembership(s, [kind |-> "leave"]) ELSE s,
                   peers \ {peer})

OnHeartbeat(s, exited, late) ==
    LET ticked == ToMembership(s, [kind |-> "tick"])
        watched == Members!Watched(ticked.membership)
        count == Detect!React(s.detector, [kind |-> "count", watched |-> watched, exited |-> exited \cap watched,
                                           late |-> late \cap watched])
        silent == {e.peer : e \in {x \in count.effects : x.kind = "silent"}}
        judged == OnSilence([ticked EXCEPT !.detector = count.state], silent \cap watched)
    IN OnSilence(IF [kind |-> "doubt"] \in count.effects THEN ToMembership(judged, [kind |-> "doubt"]) ELSE judged,
                 silent \ watched)

Handle(s, input) ==
    IF s.membership.ended THEN s
    ELSE IF input.kind = "heartbeat" THEN OnHeartbeat(s, input.exited, input.late)
    ELSE ToMembership([s EXCEPT !.detector = Detect!OnHeard(@, input.from)], input)

Reaction(s, input) ==
    Memo(<<layout, s, input>>,
         LET after == Finish(Handle(s, input)) IN
         [state |-> after.state,
          sent  |-> {[from |-> s.membership.self, to |-> e.to, message |-> e.message] : e \in after.effects}])

(*------------------------------- The system --------------------------------*)

\* Gives n its input, and then delivers until nothing is on its way.
RECURSIVE Spread(_, _, _, _)
Spread(nodes, n, input, flying) ==
    CHOOSE result \in
        {LET next == [nodes EXCEPT ![n] = after.state]
             packets == flying \cup {p \in after.sent : <<p.from, p.to>> \notin Cut}
             first == CHOOSE p \in packets : TRUE
         IN IF packets = {} THEN next
            ELSE Spread(next, first.to, [kind |-> "receive", from |-> first.from, message |-> first.message],
                        packets \ {first})
            : after \in {Reaction(nodes[n], input)}} : TRUE

NoFault == [kind |-> "none", ends |-> {}, cut |-> {}]

Init ==
    /\ layout \in Layouts /\ turns \in Orders
    /\ node = [n \in Node |-> [membership |-> Members!NewNode(n), effects |-> {},
                               detector |-> Detect!NewNode(n, Members!Watched(Members!NewNode(n)))]]
    /\ fault \in {NoFault} \cup {f \in Faults : f.kind = "absent"}
    /\ stage = IF fault = NoFault THEN "ahead" ELSE "on"

Heartbeat ==
    /\ node' = IF Head(turns) \in Dead THEN node
               ELSE Spread(node, Head(turns),
                           [kind |-> "heartbeat", exited |-> IF fault.kind = "exit" THEN Dead ELSE {},
                            late |-> Absent], {})
    /\ turns' = Append(Tail(turns), Head(turns))
    /\ UNCHANGED <<layout, fault, stage>>

Begin == stage = "ahead" /\ stage' = "on" /\ fault' \in {f \in Faults : f.kind # "absent"} /\ UNCHANGED <<layout, node, turns>>

Heal == stage = "on" /\ Dead = {} /\ stage' = "over" /\ fault' = [NoFault EXCEPT !.ends = fault.ends]
        /\ UNCHANGED <<layout, node, turns>>

Safety == Init /\ [][Heartbeat \/ Begin \/ Heal]_vars
Progress == Safety /\ WF_vars(Heartbeat)

\* States that differ only inside a node that has stopped count as one.
Essence ==
    <<layout, [n \in Node |-> IF n \in Dead \/ node[n].membership.ended THEN Only(node[n].membership, {"ended", "lost"})
                              ELSE node[n]], turns, fault, stage>>

-----------------------------------------------------------------------------
Declared == node[Root].membership.lost
Ended == {n \in Node : node[n].membership.ended}

\* M2. A fault costs at most one node, which is the deaf or dead one, or an end of the broken link other than the root.
NoInnocentLost ==
    Root \in Dead \/ (Declared \cup Ended \subseteq fault.ends /\ Cardinality((Declared \cup Ended) \ DiedEarly) <= 1)

\* A node that has not started gets the join timeout, whichever neighbours a repair gives it.
LateIsAwaited == Declared \cap Absent # {} => node[Root].detector.age = JoinLimit

\* A node that has died or never starts is declared lost. If it is the root, all others end.
DeadIsLost == <>[](IF Root \in Dead THEN Ended \cup Dead = Node ELSE Dead \subseteq Declared)

\* Witnesses, each meant to be violated.
NeverLeavesInDoubt == \A n \in Ended : fault.kind = "deaf" => Parent(n, {}) = Root
NeverAwaitsNewParent == \A n \in Node \ Dead : Parent(n, node[n].membership.lost) \in Absent \ {Root} => Parent(n, {}) \in Absent
NeverLosesAnEnd == fault.kind = "break" /\ Cardinality(fault.ends) = 2 => Declared = {}
NeverLosesTheDead == Dead \cap Declared = {}
=============================================================================
