------------------------------ MODULE NodeTrace -----------------------------
(* Takes a line of a trace on one node's monitor or handover. Their inputs   *)
(* come from the node's other machines, and are taken as they stand. The     *)
(* variables `event` and `recorded` are as in module Trace.                  *)
EXTENDS Steps

CONSTANTS Standbys, Haste, Protocol

VARIABLES node, event, recorded

Monitor == INSTANCE MonitorNode
Handover == INSTANCE HandoverNode

TraceInit == node = Nothing /\ event = {} /\ recorded = {}

Reaction(n, input) ==
    IF Protocol = "monitor" THEN Monitor!React(Get(node, n, Monitor!NewNode(n)), input)
    ELSE Handover!React(Get(node, n, Handover!NewNode(n)), input)

TraceNext ==
    \E after \in {Reaction(event.node, event.input)} :
        node' = Put(node, event.node, after.state) /\ recorded' = after.effects /\ UNCHANGED event
=============================================================================
