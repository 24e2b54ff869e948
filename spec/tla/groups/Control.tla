------------------------------- MODULE Control ------------------------------
(* Nodes that follow ControlNode, while their users open and release groups  *)
(* and the tree grows. A message stays in net once sent, as in TreeFence.    *)
(* No node fails here: Broadcast has that case.                              *)
EXTENDS ControlNode, Memo

CONSTANTS Layouts,
          Script   \* Script[ticket]: a request, and the node that makes it. They come in any order.

VARIABLES state,    \* state[n]: the state of node n
          net,      \* records [from, to, message, reach]
          asked,    \* asked[ticket]: the input, once the request was made
          answers,  \* the "done" and "refused" effects
          opened    \* every group that the root's table has held

vars == <<layout, state, net, asked, answers, opened>>

Opens(n, name, members) == [kind |-> "open", node |-> n, name |-> name, members |-> members]
Releases(n) == [kind |-> "release", node |-> n]
Grows == [kind |-> "grow", node |-> Root]

Rivals == <<Opens(0, "a", {0, 1}), Opens(1, "a", {1, 2}), Opens(2, "a", {0, 1})>>
Reopening == <<Opens(0, "a", {0, 1}), Releases(0), Releases(1), Opens(1, "a", {1})>>
Growth == <<Opens(0, "a", {0, 1}), Grows, Opens(Size - 1, "a", {0, 1}), Opens(0, "b", {Size - 1})>>

Init ==
    /\ layout \in Layouts /\ state = [n \in Node |-> NewNode(n)]
    /\ net = {} /\ asked = Nothing /\ answers = {} /\ opened = {}

\* Replay puts its own definition in place of this.
Observe(n, input, effects) == TRUE

Step(n, input) ==
    \E after \in {Memo(<<layout, state[n], input>>, React(state[n], input))} :
        /\ state' = [state EXCEPT ![n] = after.state]
        /\ net' = net \cup {[from |-> n, to |-> e.to, message |-> e.message, reach |-> e.reach]
                               : e \in {x \in after.effects : x.kind = "send"}}
        /\ answers' = answers \cup {e \in after.effects : e.kind \in {"done", "refused"}}
        /\ opened' = opened \cup state'[Root].table
        /\ Observe(n, input, after.effects)
        /\ UNCHANGED layout

HasJoined(n) == n < state[n].size

Inputs(ticket, request) ==
    CASE request.kind = "open" -> {[kind |-> "open", ticket |-> ticket, name |-> request.name, members |-> request.members]}
      [] request.kind = "release" -> [kind : {"release"}, ticket : {ticket}, group : {g.id : g \in state[request.node].table}]
      [] request.kind = "grow" -> {[kind |-> "grow", ticket |-> ticket, size |-> Size]}

Ask(ticket) ==
    /\ ticket \notin DOMAIN asked /\ HasJoined(Script[ticket].node)
    /\ \E input \in Inputs(ticket, Script[ticket]) : asked' = Put(asked, ticket, input) /\ Step(Script[ticket].node, input)

Receive(packet) == Step(packet.to, [kind |-> "receive", from |-> packet.from, message |-> packet.message]) /\ UNCHANGED asked

Next == (\E ticket \in DOMAIN Script : Ask(ticket)) \/ \E packet \in net : Receive(packet)

Spec == Init /\ [][Next]_vars /\ WF_vars(Next)

-----------------------------------------------------------------------------
IsMap(body) == body.kind = "cast" /\ body.entry.parcel.purpose = "grow"

\* B3, in both modes. Nothing goes to a node without an address, and a node that relays a map has installed it.
MapFirst ==
    \A packet \in net :
        /\ packet.to < packet.reach
        /\ IsMap(packet.message.body) => packet.reach >= packet.message.body.entry.parcel.about.number

\* A name means one group. Nodes that have come to the same broadcast have the same table, newcomers too.
OneMeaning ==
    \A n \in Node : LET s == state[n] IN
        /\ \A a, b \in s.table : a.name = b.name \/ a.id = b.id => a = b
        /\ \A m \in Node : state[m].cast.delivered = s.cast.delivered => state[m].table = s.table /\ state[m].size = s.size

\* A request is done only once its own node has seen the effect, and is refused only for a reason.
IsTrue(answer) ==
    LET input == asked[answer.ticket]
        s == state[Script[answer.ticket].node]
    IN IF answer.kind = "refused"
       THEN /\ input.kind = "open"
            /\ \/ \E group \in opened : group.name = input.name /\ group.members # input.members
               \/ Cardinality({group \in opened : group.name # input.name}) >= GroupLimit
               \/ Within(Founders, input.members) # input.members
       ELSE /\ answer.number <= s.cast.delivered
            /\ CASE input.kind = "open" -> [id |-> answer.number, name |-> input.name, members |-> input.members] \in opened
                 [] input.kind = "release" -> \A group \in s.table : group.id # input.group
                 [] input.kind = "grow" -> \A n \in Node : state[n].size = input.size

AnswersAreTrue == \A answer \in answers : IsTrue(answer) /\ \A other \in answers : other.ticket = answer.ticket => other = answer

EveryRequestIsAnswered == <>[]({answer.ticket : answer \in answers} = DOMAIN asked)

\* Witnesses, each meant to be violated.
NeverRefuses == \A answer \in answers : answer.kind # "refused"
NeverShares == \A a, b \in answers : (a.kind = "done" /\ b.kind = "done" /\ a.number = b.number) => a = b
NeverHoldsAnswer == \A n \in Node : state[n].early = {}
NeverReopens == \A a, b \in opened : a.name = b.name => a = b
NeverInherits == \A n \in Node : n < Founders \/ \A group \in state[n].table : \E packet \in net :
                     packet.to = n /\ packet.message.body.kind = "cast" /\ packet.message.body.number = group.id
NeverRelaysMap == \A packet \in net : IsMap(packet.message.body) => packet.from = Root
NeverSendsMapDirect == \A packet \in net : IsMap(packet.message.body) => packet.from = Parent(packet.to, {})
=============================================================================
