------------------------------- MODULE Network ------------------------------
(* What surrounds the nodes of a protocol: the network, crashes, and the     *)
(* losses that module Losses allows. A node's state has the fields `lost`    *)
(* and `ended`.                                                              *)
(*                                                                           *)
(* A message stays in net once sent. So it may arrive at any time, any       *)
(* number of times, or never: delay, reordering, duplication and loss.       *)
EXTENDS Tree, Memo

INSTANCE Losses

CONSTANT Layouts

VARIABLES node,     \* node[n]: the state of node n
          net,      \* records [from, to, message]
          views,    \* every set of lost nodes that the root has announced
          crashed

networkVars == <<layout, node, net, views, crashed>>

Declared == node[Root].lost
Ended == {n \in DOMAIN node : node[n].ended}
Failed == crashed \cup Declared \cup Ended

NetworkInit == layout \in Layouts /\ net = {} /\ views = {} /\ crashed = {}

\* Replay and trace validation put their own definitions in place of these two.
Observe(n, input, effects) == TRUE
Keep(messages) == messages

OfKind(kind, effects) == {e \in effects : e.kind = kind}
Packets(n, effects) == {[from |-> n, to |-> e.to, message |-> e.message] : e \in OfKind("send", effects)}
Arrival(packet) == [kind |-> "receive", from |-> packet.from, message |-> packet.message]
Adoption(lost) == [kind |-> "adopt", lost |-> lost]

\* Node n takes an input, to which `after` is its reaction. An adoption at the root is a declaration.
Take(n, input, after, packets) ==
    /\ n \notin crashed
    /\ node' = [node EXCEPT ![n] = after.state]
    /\ net' = Keep(net \cup packets)
    /\ views' = IF n = Root /\ input.kind = "adopt" THEN views \cup {input.lost} ELSE views
    /\ Observe(n, input, after.effects)
    /\ UNCHANGED <<layout, crashed>>

MayAdopt(n, lost) == ~node[n].ended /\ MayBeTold(n, node[n].lost, lost, views)

Crash(n) == n \notin crashed /\ crashed' = crashed \cup {n} /\ UNCHANGED <<layout, node, net, views>>

(* n's connections drop, and all that they carried is gone. For safety this   *)
(* adds nothing. For progress it leaves retransmission as the only way on.    *)
Drop(n) ==
    /\ net' = {packet \in net : n \notin {packet.from, packet.to}}
    /\ UNCHANGED <<layout, node, views, crashed>>
=============================================================================
