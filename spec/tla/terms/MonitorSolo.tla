---------------------------- MODULE MonitorSolo -----------------------------
(* The monitor of a root, a standby or any other node, by itself.            *)
EXTENDS MonitorNode, Alone

Last == Size - 1
Heard(s, from, message) == If(from \in s.members \ {s.self}, {[kind |-> "receive", from |-> from, message |-> message]})

Heartbeats(s) ==
    LET others == s.members \ {s.self}
        voters == If(s.self \in Voters(s.members), Voters(s.members) \ {s.self})
    IN {[kind |-> "heartbeat", watched |-> others, silent |-> silence[1] \cap others,
         silentVoters |-> silence[2] \cap voters, doubts |-> silence[1] = {0}, patience |-> 2]
           : silence \in {<<{}, {}>>, <<{0}, {}>>, <<{Last}, {}>>, <<{}, {0}>>, <<{}, {2}>>, <<{Last}, Node>>}}

Inputs(s) ==
    IF s.term = 0 THEN {[kind |-> "begin", term |-> 1, members |-> Node]}
    ELSE Heartbeats(s) \cup {[kind |-> "resumed"], [kind |-> "leave"]}
         \cup If(s.term = 1 /\ s.self # Last, {[kind |-> "begin", term |-> 2, members |-> {0, 1}]})
         \cup If(s.duels = 0 /\ s.self # Last, {[kind |-> "outbid"]})
         \cup If(s.self = 0, {[kind |-> "applied"], [kind |-> "evict", node |-> 2]})
         \cup Heard(s, 2, Beat(s)) \cup Heard(s, 2, Suspicion({0, Last})) \cup Heard(s, 0, Suspicion({0}))

ReplayInit == AloneInit(NewNode, {0, 1, Last})
ReplayNext == AloneNext(Inputs, React)
=============================================================================
