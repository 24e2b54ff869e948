------------------------------ MODULE Broadcast -----------------------------
(* Nodes that follow BroadcastNode, on the network of module Network. It     *)
(* refines BroadcastService.                                                 *)
EXTENDS BroadcastNode, Network

VARIABLES got, settled  \* as in BroadcastService, and filled from the effects

vars == <<networkVars, got, settled>>

Service == INSTANCE BroadcastService WITH lost <- Declared

Init == NetworkInit /\ node = [n \in Node |-> NewNode(n)] /\ got = [n \in Node |-> <<>>] /\ settled = 0

Reaction(n, input) == Memo(<<layout, node[n], input>>, React(node[n], input))

Step(n, input) ==
    \E after \in {Reaction(n, input)} : \E delivers \in {OfKind("deliver", after.effects)} :
        /\ Take(n, input, after, Packets(n, after.effects))
        /\ got' = IF delivers = {} THEN got ELSE [got EXCEPT ![n] = Append(@, (CHOOSE e \in delivers : TRUE).entry)]
        /\ settled' = settled + Cardinality(OfKind("settle", after.effects))

Publish(joins, parcel) ==
    /\ joins = node[Root].size .. node[Root].size + Cardinality(joins) - 1 /\ joins \subseteq Node
    /\ Step(Root, [kind |-> "publish", entry |-> [joins |-> joins, parcel |-> parcel]])

Hurry == Step(Root, [kind |-> "hurry"])
Receive(packet) == packet \in net /\ Step(packet.to, Arrival(packet))
Tick(n) == Step(n, [kind |-> "tick"])
Stall(n, from) == from \in Ancestors(n) /\ Step(n, [kind |-> "stall", from |-> from])
Adopt(n, lost) == MayAdopt(n, lost) /\ Step(n, Adoption(lost))
End(n) == ~node[n].ended /\ Step(n, [kind |-> "end"])
Outside(action) == action /\ UNCHANGED <<got, settled>>

Next(Parcel) ==
    \/ Hurry \/ \E joins \in SUBSET Node, parcel \in Parcel : Publish(joins, parcel)
    \/ \E packet \in net : Receive(packet)
    \/ \E n, from \in Node : Stall(n, from)
    \/ \E n \in Node : Tick(n) \/ End(n) \/ Outside(Crash(n)) \/ \E lost \in SUBSET Node : Adopt(n, lost)

-----------------------------------------------------------------------------
OneOrder == Service!OneOrder
SettledIsEverywhere == Service!SettledIsEverywhere

(* B3, as far as it is the broadcast's. A node that has delivered a launch     *)
(* broadcast has made followers of the newcomers that it serves: its children,*)
(* or in direct mode all at the root. Module Control has the rest.            *)
Served(n) ==
    IF ~node[n].direct THEN Children(n, node[n].lost) ELSE IF n = Root THEN Node \ Declared ELSE {}

MapFirst == \A n \in Node : \A i \in DOMAIN got[n] : got[n][i].joins \cap Served(n) \subseteq DOMAIN node[n].followers

\* Nothing is acknowledged before all survivors below have it, whatever the sender knew of them.
NoEarlyAck ==
    \A packet \in net : (packet.message.kind = "ack" /\ ~node[Root].direct) =>
        \A n \in Subtree(packet.from) \ Declared : Service!Lacks(n) <= Len(got[Root]) - packet.message.number

\* Together these are Service!Spec.
StartsAsService == Service!Init
RefinesService == [][Service!Next]_(Service!vars)
=============================================================================
