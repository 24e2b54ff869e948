------------------------------ MODULE Handover ------------------------------
(* One handover among nodes that follow HandoverNode, from every way in      *)
(* which an earlier term can leave them. Node 0 is the root, and there is    *)
(* one group. A message may arrive at any time and any number of times, or   *)
(* be dropped. It restates how the Java joins the machine to what it has:    *)
(* a supply is the next broadcast, a table, or the group's last decision.    *)
EXTENDS HandoverNode, Effects, Memo

CONSTANTS Size, Entries, Drops

VARIABLES node, net, drops,
          has,    \* has[n]: n's last broadcast, the first in its log, and its last decided round
          first,  \* `has` at the start
          todo    \* the input that a node takes next, before anything else happens

vars == <<node, net, drops, has, first, todo>>

Node == 0 .. Size - 1
Root == 0

IsNew(h) == h.delivered = Newcomer
StandingOf(h) ==
    Standing(h.delivered, IF IsNew(h) THEN {} ELSE {[group |-> 1, decided |-> h.decided, entered |-> 1]})

\* A log lacks only what every member had. Newcomers have the highest ids.
Starts ==
    {h \in [Node -> [delivered : Newcomer .. Entries, from : {1}, decided : 0 .. 1]] :
        /\ ~IsNew(h[Root]) /\ \A n \in Node : IsNew(h[n]) => h[n].decided = 0 /\ \A m \in n .. Size - 1 : IsNew(h[m])}

Init ==
    /\ has \in Starts /\ first = has /\ node = [n \in Node |-> NewNode(n)] /\ net = {} /\ drops = 0 /\ todo = {}

Observe(n, input, effects) == TRUE

Pieces(n, supply) ==
    LET theirs == supply.theirs
        Piece(kind, number) == {[from |-> n, to |-> supply.to, message |-> [kind |-> kind, number |-> number]]}
    IN IF theirs.delivered = Newcomer THEN Piece("table", has[n].delivered)
       ELSE (IF theirs.delivered + 1 \in has[n].from .. has[n].delivered THEN Piece("missed", theirs.delivered + 1) ELSE {})
            \cup IF \E x \in theirs.fences : x.decided < has[n].decided THEN Piece("news", has[n].decided) ELSE {}

Stand(n, h) == {[node |-> n, input |-> [kind |-> "stand", own |-> StandingOf(h)]]}

Step(n, input) ==
    \E after \in {Memo(<<node[n], input>>, React(node[n], input))} :
        /\ node' = [node EXCEPT ![n] = after.state]
        /\ net' = net \cup Packets(n, after.effects) \cup UNION {Pieces(n, e) : e \in OfKind("supply", after.effects)}
        /\ todo' = IF OfKind("conclusion", after.effects) = {} THEN {} ELSE Stand(n, has[n])
        /\ Observe(n, input, after.effects) /\ UNCHANGED has

IsIn(n) == node[n].members = Node

CaughtUp(h, piece) ==
    CASE piece.kind = "table"  -> IF IsNew(h) THEN [h EXCEPT !.delivered = piece.number, !.from = piece.number + 1] ELSE h
      [] piece.kind = "missed" -> IF piece.number = h.delivered + 1 THEN [h EXCEPT !.delivered = piece.number] ELSE h
      [] piece.kind = "news"   -> [h EXCEPT !.decided = Max(@, piece.number)]

Receive(packet) ==
    LET n == packet.to IN
    /\ IsIn(n)
    /\ IF packet.message.kind \in {"standing", "resume"}
       THEN Step(n, [kind |-> "receive", from |-> packet.from, message |-> packet.message])
       ELSE \E h \in {CaughtUp(has[n], packet.message)} \ {has[n]} :
               /\ node[n].isPaused /\ has' = [has EXCEPT ![n] = h] /\ todo' = Stand(n, h)
               /\ Observe(-1, {}, {}) /\ UNCHANGED <<node, net>>

Protocol ==
    /\ UNCHANGED <<drops, first>>
    /\ IF todo # {} THEN \E due \in todo : Step(due.node, due.input)
       ELSE \/ \E packet \in net : Receive(packet)
            \/ \E n \in Node : IF IsIn(n) THEN Step(n, [kind |-> "tick"])
                               ELSE Step(n, [kind |-> "pause", members |-> Node, own |-> StandingOf(has[n])])
            \/ \E n \in Node : IsIn(n) /\ IsIn(Root) /\ ~node[Root].isPaused /\ Step(n, [kind |-> "overtaken"])

Drop == drops < Drops /\ drops' = drops + 1 /\ todo = {} /\ net' = {} /\ UNCHANGED <<node, has, first, todo>>

Spec == Init /\ [][Protocol \/ Drop]_vars

-----------------------------------------------------------------------------
HasResumed(n) == IsIn(n) /\ ~node[n].isPaused

\* M4. Nothing goes on until every member has every broadcast and decision that any of them had.
ResumesLevel ==
    (\E n \in Node : HasResumed(n)) =>
        \A n, m \in Node : /\ IsIn(n) /\ has[n].delivered >= first[m].delivered
                           /\ ~IsNew(first[n]) => has[n].decided >= first[m].decided

\* If all older members but one were lost now, those left could still be brought level.
LogsSuffice == \A n, m \in Node : ~IsNew(has[n]) /\ has[n].delivered < has[m].delivered => has[m].from <= has[n].delivered + 1

\* A witness, meant to be violated: the root has fetched a broadcast, and a newcomer has been given its table.
NeverFetchesForNewcomer == ~(has[Root].delivered > first[Root].delivered /\ IsNew(first[Size - 1]) /\ HasResumed(Size - 1))
=============================================================================
