--------------------------- MODULE MembershipNode ---------------------------
(* The rules by which one node helps to keep track of who is lost. Java has  *)
(* the same rules under the same names, in class Membership.                 *)
(*                                                                           *)
(* Neighbours exchange beats. A node that stops hearing a neighbour suspects *)
(* it and tells the root, directly, because the way up may be what broke.    *)
(* The root declares the loss and starts a new epoch, whose view travels     *)
(* like a release. Whoever beats with an old epoch is sent the view again.   *)
(* Growth starts an epoch in the same way.                                   *)
EXTENDS Tree, Steps

CONSTANT Founders  \* the size at the start. The tree may grow to Size.

(*---------------------------------- Types ----------------------------------*)

StateType ==
    [self : Int, epoch : Int, lost : SUBSET Int, size : Int, suspects : SUBSET Int, ended : BOOLEAN, effects : {{}}]

MessageType ==
    [kind : {"beat"}, epoch : Int]
    \cup [kind : {"suspicion"}, nodes : SUBSET Int]
    \cup [kind : {"view"}, epoch : Int, lost : SUBSET Int, size : Int]

InputType ==
    [kind : {"receive"}, from : Int, message : MessageType]
    \cup [kind : {"postpone"}, from : Int, nodes : SUBSET Int]
    \cup [kind : {"suspect"}, peer : Int]
    \cup [kind : {"evict"}, node : Int]
    \cup [kind : {"grow"}, size : Int]
    \cup [kind : {"tick"}] \cup [kind : {"doubt"}] \cup [kind : {"leave"}]

(*---------------------------------- Rules ----------------------------------*)

NewNode(n) ==
    [self |-> n, epoch |-> 0, lost |-> {}, size |-> Founders, suspects |-> {}, ended |-> FALSE, effects |-> {}]

\* A newcomer keeps in touch with the root alone, until a view includes it.
Neighbours(s) ==
    IF s.self >= s.size THEN {Root}
    ELSE Within(s.size, Children(s.self, s.lost)) \cup (IF s.self = Root THEN {} ELSE {Parent(s.self, s.lost)})

(* Whose silence becomes a "suspect" input. DetectorNode says how long to wait. *)
(* A node that suspects its parent expects the root to answer.                  *)
Watched(s) ==
    IF s.ended THEN {}
    ELSE (Neighbours(s) \ s.suspects) \cup (IF Parent(s.self, s.lost) \in s.suspects THEN {Root} ELSE {})

Beat(s) == [kind |-> "beat", epoch |-> s.epoch]
Suspicion(nodes) == [kind |-> "suspicion", nodes |-> nodes]
View(s) == [kind |-> "view", epoch |-> s.epoch, lost |-> s.lost, size |-> s.size]

(* The effects "adopt" and "end" become inputs to the node's other protocols:  *)
(* "adopt" at once, and "end" when what is still on its way has arrived.      *)
End(s) == Emit([s EXCEPT !.ended = TRUE], {[kind |-> "end"]})

Install(s, epoch, lost, size) ==
    LET next == [s EXCEPT !.epoch = epoch, !.lost = lost, !.size = size, !.suspects = @ \ lost]
        told == Send(next, Within(size, Audience(s.self, lost)), View(next))
    IN IF s.self \in lost /\ s.self # Root THEN End(next)
       ELSE IF Root \in lost THEN End(told)
       ELSE IF lost = s.lost THEN told
       ELSE Emit(told, {[kind |-> "adopt", lost |-> lost]})

OnGrow(s, size) == IF s.self = Root /\ size > s.size THEN Install(s, s.epoch + 1, s.lost, size) ELSE s

Accuse(s, nodes) ==
    LET fresh == ((nodes \ s.lost) \ s.suspects) \ {Root, s.self} IN
    IF fresh = {} THEN s
    ELSE IF s.self = Root THEN Install(s, s.epoch + 1, s.lost \cup fresh, s.size)
    ELSE Send([s EXCEPT !.suspects = @ \cup fresh], {Root}, Suspicion(s.suspects \cup fresh))

\* The root leaves by declaring itself lost. Others accuse themselves, which spares their neighbours the wait.
OnLeave(s) ==
    IF s.self = Root THEN Install(s, s.epoch + 1, s.lost \cup {Root}, s.size)
    ELSE End(Send(s, IF s.self < s.size THEN Neighbours(s) \cup {Root} ELSE {}, Suspicion({s.self})))

\* Nobody can declare the root lost, so a node that cannot hear it goes itself.
OnSuspect(s, peer) == IF peer = Root /\ s.self # Root THEN OnLeave(s) ELSE Accuse(s, {peer})

\* The root answers any suspicion, so an empty one shows whether this node can hear. Others go at each tick anyway.
OnDoubt(s) == IF s.self # Root /\ s.suspects = {} THEN Send(s, {Root}, Suspicion({})) ELSE s

(* In place of a suspicion that reaches the root amid many losses. It declares  *)
(* all such nodes at its next tick, so that they cost one view and not one each. *)
OnPostpone(s, from, nodes) ==
    LET next == IF from \in s.lost \cup s.suspects THEN s ELSE [s EXCEPT !.suspects = @ \cup ((nodes \ s.lost) \ {Root})]
    IN IF from \in nodes THEN next ELSE Send(next, {from}, View(next))

OnTick(s) ==
    IF s.self = Root /\ s.suspects # {} THEN Install(s, s.epoch + 1, s.lost \cup s.suspects, s.size)
    ELSE Send(Send(s, Neighbours(s), Beat(s)), IF s.suspects = {} THEN {} ELSE {Root}, Suspicion(s.suspects))

OnReceive(s, from, message) ==
    CASE message.kind = "view" ->
            IF s.self # Root /\ message.epoch > s.epoch THEN Install(s, message.epoch, message.lost, message.size)
            ELSE s
      [] message.kind = "beat" ->
            IF message.epoch < s.epoch \/ (s.self = Root /\ from >= s.size) THEN Send(s, {from}, View(s))
            \* The sender may be a new neighbour that this node has yet to hear of.
            ELSE IF message.epoch > s.epoch THEN Send(s, {from}, Beat(s))
            ELSE s
      [] message.kind = "suspicion" ->
            \* A lost node's word counts for nothing: after a thaw it would suspect everyone.
            LET next == IF from \in s.lost THEN s ELSE Accuse(s, message.nodes) IN
            IF s.self = Root /\ from \notin message.nodes THEN Send(next, {from}, View(next)) ELSE next

\* "grow", "evict" and "postpone" happen only at the root. After one "postpone", it takes no suspicion until its tick.
Handle(s, input) ==
    IF s.ended THEN s
    ELSE CASE input.kind = "tick"    -> OnTick(s)
           [] input.kind = "suspect" -> OnSuspect(s, input.peer)
           [] input.kind = "doubt"   -> OnDoubt(s)
           [] input.kind = "evict"   -> Accuse(s, {input.node})
           [] input.kind = "postpone" -> OnPostpone(s, input.from, input.nodes)
           [] input.kind = "grow"    -> OnGrow(s, input.size)
           [] input.kind = "leave"   -> OnLeave(s)
           [] input.kind = "receive" -> OnReceive(s, input.from, input.message)

React(s, input) == Finish(Handle(s, input))
=============================================================================
