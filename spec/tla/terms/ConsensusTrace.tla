--------------------------- MODULE ConsensusTrace ---------------------------
(* Takes the step of Consensus that a line of a trace names. The variables   *)
(* `event` and `recorded` are as in module Trace.                            *)
EXTENDS Consensus

VARIABLES event, recorded

Record(n, input, effects) == recorded' = effects
StillToArrive(messages) == messages \ event.spent

TraceInit == Init /\ event = {} /\ recorded = {}

IsAllowed(n, input) ==
    CASE input.kind = "receive" -> [from |-> input.from, to |-> n, message |-> input.message] \in net
      [] input.kind = "start"   -> /\ input.term <= Len(history) /\ input.members = Service!MembersIn(input.term)
                                   /\ n \in input.members /\ \A c \in input.recent : c = history[c.term]
      [] input.kind = "propose" -> input.change.term = node[n].term + 1
      [] OTHER -> input.kind \in {"meet", "tick", "trim", "end"}

TraceNext == IsAllowed(event.node, event.input) /\ Step(event.node, event.input) /\ UNCHANGED <<event, proposals>>
=============================================================================
