---------------------------- MODULE CourierModel ----------------------------
(* Courier made finite, with its fairness and its liveness property.         *)
EXTENDS Courier, Parcels

CONSTANTS Letters,   \* how many each pair sends
          Failures,  \* how many nodes of the first tree may crash, leave or be declared lost
          Drops,     \* how often a node's connections may drop
          Ticks      \* whether the retransmission timer runs

VARIABLE drops
modelVars == <<vars, drops>>

Between(a, b) == <<Address(a), Address(b)>>
Up == {Between(Size - 1, Root)}
Down == {Between(Root, Size - 1)}
Across == {Between(Size - 1, Size - 2)}
BothWays == Up \cup Down
ToSelf == {Between(Root, Root)}
Inward == {Between(2 * Size - 1, Size - 1)}
Outward == {Between(Size - 1, 2 * Size - 1)}

Posting == \E p \in Pair : Len(posted[p]) < Letters /\ Dispatch(p, Parcel(Len(posted[p]) + 1))

Noticing == \E n \in Node : NoticeLoss(n, crashed \cup Ended, Declared, views, Adopt, End)

Protocol ==
    /\ UNCHANGED drops
    /\ \/ Posting \/ Noticing
       \/ \E packet \in net : Receive(packet)
       \/ Ticks /\ \E p \in Pair : Tick(Number(p[1]))

MayFail(n) == Cardinality(Failed) < Failures /\ n \notin Failed /\ UNCHANGED drops
Leaving == \/ \E n \in Node : MayFail(n) /\ (End(n) \/ Adopt(Root, Declared \cup {n}))
           \/ MayFail(Root) /\ \E family \in Routes : Cut(family)
Crashing == \E n \in Node : MayFail(n) /\ Outside(Crash(n))
Dropping == drops < Drops /\ drops' = drops + 1 /\ \E n \in Daemon : Outside(Drop(n))

ModelInit == Init /\ drops = 0
Safety == ModelInit /\ [][Protocol \/ Leaving \/ Crashing \/ Dropping]_modelVars

(* As in FenceModel: states that differ only in messages that can do nothing  *)
(* more count as one, and so do those that differ only inside a crashed node. *)
Essence ==
    <<layout, [n \in Daemon |-> IF n \in crashed THEN [lost |-> node[n].lost] ELSE node[n]],
      {packet \in net : packet.to \notin crashed \cup Ended}, views, crashed, posted, arrived, told, drops>>

\* TLC tests an invariant in one state of each view, and NeverBounced reads all messages. This tests each as it is sent.
NoBounceIsSent == [][net' = net \/ NeverBounced']_modelVars

Progress == Safety /\ WF_Essence(Protocol)

\* R2. While the root lives, a running sender is told of every parcel. By ToldTheTruth, survivors' have then arrived.
EveryLetterSettles ==
    <>[](Root \notin Failed => \A p \in Pair : Number(p[1]) \in crashed \/ Len(told[p]) = Letters)

\* Witnesses, each meant to be violated.
NeverRerouted ==
    \A p \in Pair : arrived[p] = <<>> \/ \A packet \in net : packet.from \in {packet.to} \cup Children(packet.to, {})
                                                           \/ packet.to \in Children(packet.from, {})
NeverNoRoute == \A n \in Daemon : node[n].unreachable = {}
NeverDisagrees == \A n \in Node \ Failed : node[n].lost = Declared \/ \A packet \in net : packet.to # n
NeverRepeats ==
    \A packet \in net : (packet.message.kind = "letter" /\ Address(packet.to) = packet.message.target) =>
        Len(arrived[<<packet.message.source, packet.message.target>>]) <= packet.message.number
=============================================================================
