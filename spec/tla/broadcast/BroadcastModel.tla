--------------------------- MODULE BroadcastModel ---------------------------
(* Broadcast made finite, with its fairness and its liveness property.       *)
EXTENDS Broadcast, Parcels

CONSTANTS Entries,   \* how many the root publishes. Any of them may be the one by which the tree grows.
          Aborts,    \* whether the root may change to direct mode
          Failures,  \* how many nodes may crash, leave or be declared lost
          Drops,     \* how often a node's connections may drop
          Ticks      \* whether the retransmission timer runs

VARIABLE drops
modelVars == <<vars, drops>>

Born == 0 .. node[Root].size - 1

Publishing ==
    /\ Len(got[Root]) < Entries
    /\ \E size \in node[Root].size .. Size : Publish(node[Root].size .. size - 1, Parcel(Len(got[Root]) + 1))

Noticing == \E n \in Born : NoticeLoss(n, crashed \cup Ended, Declared, views, Adopt, End)

Working ==
    /\ UNCHANGED drops
    /\ Publishing \/ (\E packet \in net : Receive(packet)) \/ (Ticks /\ \E n \in Born : Tick(n))

Protocol == Working \/ (Noticing /\ UNCHANGED drops)

MayFail(n) == Cardinality(Failed) < Failures /\ n \notin Failed /\ UNCHANGED drops
Leaving == \E n \in Born : MayFail(n) /\ (End(n) \/ Adopt(Root, Declared \cup {n}))
Crashing == \E n \in Born : MayFail(n) /\ Outside(Crash(n))
Aborting == Aborts /\ Hurry /\ UNCHANGED drops
Dropping == drops < Drops /\ drops' = drops + 1 /\ \E n \in Node : Outside(Drop(n))

ModelInit == Init /\ drops = 0
Safety == ModelInit /\ [][Protocol \/ Aborting \/ Leaving \/ Crashing \/ Dropping]_modelVars

(* As in FenceModel: states that differ only in messages that can do nothing  *)
(* more count as one, and so do those that differ only inside a stopped node. *)
IsSpent(packet) ==
    LET s == node[packet.to]
        message == packet.message
    IN \/ packet.to \in crashed \cup Ended
       \/ message.kind = "cast" /\ message.number <= s.delivered /\ (message.direct => s.direct)
       \/ /\ message.kind = "ack"
          /\ \/ packet.from \in s.lost
             \/ /\ packet.from \in DOMAIN s.followers
                /\ Max(message.delivered, message.queried) <= s.followers[packet.from].acked

Essence ==
    <<layout, [n \in Node |-> IF n \in crashed \cup Ended THEN Only(node[n], {"lost", "size", "ended"}) ELSE node[n]],
      {packet \in net : ~IsSpent(packet)}, views, crashed, got, settled, drops>>

\* TLC tests an invariant in one state of each view, and NoEarlyAck reads spent messages too. This tests each as it is sent.
NoEarlyAckIsSent == [][net' = net \/ NoEarlyAck']_modelVars

Progress == Safety /\ WF_Essence(Protocol)

\* B1. While the root lives, every entry reaches every survivor, the root learns so, and nothing stays in memory.
AllOrLost ==
    <>[](Root \notin Failed => /\ settled = Entries
                               /\ \A n \in Node \ Failed : Service!Lacks(n) = 0 /\ node[n].log = Nothing)

\* In direct mode the entries get past a dead relay though nobody notices its death.
Unnoticed == Safety /\ WF_Essence(Working)
AbortGetsThrough == <>[]((node[Root].direct /\ Root \notin Failed) => \A n \in Node \ Failed : Service!Lacks(n) = 0)

\* Witnesses, each meant to be violated.
NeverFromUnknownParent ==
    \A packet \in net : LET s == node[packet.to] IN
        ~(/\ packet.message.kind = "cast" /\ ~packet.message.direct /\ packet.from # Parent(packet.to, s.lost)
          /\ s.delivered > 0 /\ got[Parent(packet.to, s.lost)] = <<>>)
NeverGrowsByTwoLevels == \A n \in Node : got[n] = <<>> \/ Parent(n, {}) < Founders
NeverGrowsDirect == \A n \in Node : got[n] = <<>> \/ n < Founders \/ ~node[n].direct \/ got[Parent(n, {})] # <<>>
NeverOvertaken ==
    \A packet \in net : packet.message.kind = "cast" => packet.message.number <= node[packet.to].delivered + 1
NeverSettlesAfterLoss == settled = 0 \/ \A n \in Declared : got[n] # <<>> \/ Children(n, {}) = {}
=============================================================================
