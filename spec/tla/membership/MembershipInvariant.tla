------------------------- MODULE MembershipInvariant ------------------------
(* Why all nodes see one history of memberships. MembershipProof shows that  *)
(* Inv holds at the start and after every step.                              *)
(*                                                                           *)
(*  - Only the root starts an epoch, and gives it the next number.           *)
(*  - Any other node copies a view whole, with its epoch, from a node that   *)
(*    did the same. So a view is the root's own, whoever passed it on.       *)
EXTENDS MembershipNode, Effects

(*-------------------------------- The world --------------------------------*)

\* All nodes and messages, and the history of MembershipService, which no node reads.
World ==
    [node    : [Node -> StateType],
     net     : SUBSET [from : Int, to : Int, message : MessageType],
     history : Seq([lost : SUBSET Int, size : Int])]

Start == [node |-> [n \in Node |-> NewNode(n)], net |-> {}, history |-> <<>>]

\* Any node may suspect, evict or leave at any time. Only a message needs a cause.
Allowed(g, n, input) == input.kind = "receive" => [from |-> input.from, to |-> n, message |-> input.message] \in g.net

ViewOf(holder) == [lost |-> holder.lost, size |-> holder.size]

After(g, n, input) ==
    LET after == React(g.node[n], input) IN
    [node    |-> [g.node EXCEPT ![n] = after.state],
     net     |-> g.net \cup Packets(n, after.effects),
     history |-> IF n = Root /\ after.state.epoch # g.node[n].epoch THEN Append(g.history, ViewOf(after.state))
                 ELSE g.history]

Service(g) == INSTANCE MembershipService
    WITH history <- g.history, epoch <- [n \in Node |-> g.node[n].epoch], ended <- {n \in Node : g.node[n].ended}

(*------------------------------ The invariant ------------------------------*)

\* The holder, a node or a message, has the view that the root announced for the holder's epoch.
IsAnnounced(g, holder) == holder.epoch \in 0 .. Len(g.history) /\ ViewOf(holder) = Service(g)!ViewAt(holder.epoch)

NodesKnowThemselves(g) == \A n \in Node : g.node[n].self = n

\* So the root's next epoch is one that nobody has used.
RootIsLatest(g) == g.node[Root].epoch = Len(g.history)

OneHistory(g) == \A n \in Node : IsAnnounced(g, g.node[n])

SentViewsAreAnnounced(g) == \A packet \in g.net : packet.message.kind = "view" => IsAnnounced(g, packet.message)

\* A lost node stays out, and the tree never shrinks.
HistoryOnlyAdds(g) ==
    \A early, late \in 0 .. Len(g.history) :
        early <= late => /\ Service(g)!ViewAt(early).lost \subseteq Service(g)!ViewAt(late).lost
                         /\ Service(g)!ViewAt(early).size <= Service(g)!ViewAt(late).size

Inv(g) == NodesKnowThemselves(g) /\ RootIsLatest(g) /\ OneHistory(g) /\ SentViewsAreAnnounced(g) /\ HistoryOnlyAdds(g)

(*------------------------- What each step promises -------------------------*)

NeverGoesBack(g, n, input) == After(g, n, input).node[n].epoch >= g.node[n].epoch

\* The proofs of the other protocols assume this of their input "adopt".
AdoptsOnlyDeclared(g, n, input) ==
    \A e \in OfKind("adopt", React(g.node[n], input).effects) :
        /\ n \notin e.lost /\ Root \notin e.lost
        /\ g.node[n].lost \subseteq e.lost /\ e.lost \subseteq After(g, n, input).node[Root].lost
=============================================================================
