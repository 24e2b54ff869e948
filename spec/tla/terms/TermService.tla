---------------------------- MODULE TermService -----------------------------
(* What a named tree promises of its members, with no tree and no message.   *)
(* There is one history of changes. Each needs a majority of the root and    *)
(* standbys before it, and each node goes through them without a gap.        *)
EXTENDS Terms, Sequences

CONSTANTS Node, Founders  \* Founders are the members of term 0.

VARIABLES history,  \* history[t]: the change that began term t
          backing,  \* pairs <<n, change>> in which n has voted for the change
          passed    \* passed[n]: the changes that n has gone through

vars == <<history, backing, passed>>

MembersIn(t) == Changed(Founders, {history[k] : k \in 1 .. t})
IsBacked(change) == IsMajority({n \in Node : <<n, change>> \in backing}, Voters(MembersIn(change.term - 1)))

\* M3. What a node has gone through is a stretch of the history.
OneView ==
    \A n \in Node : \A c \in passed[n] :
        /\ c.term \in DOMAIN history /\ history[c.term] = c /\ n \in MembersIn(c.term)
        /\ \A later \in passed[n] : \A t \in c.term .. later.term : t \in DOMAIN history /\ history[t] \in passed[n]

\* M4. A term has one set of members, and so one root. It does not come about without a majority.
OneRoot ==
    /\ \A t \in DOMAIN history : history[t].term = t /\ IsBacked(history[t])
    /\ \A n, other \in Node : \A c \in passed[n], d \in passed[other] : c.term = d.term => c = d

Init == history = <<>> /\ backing = {} /\ passed = [n \in Node |-> {}]

Next ==
    /\ Len(history') >= Len(history) /\ SubSeq(history', 1, Len(history)) = history
    /\ backing \subseteq backing' /\ \A n \in Node : passed[n] \subseteq passed'[n]
    /\ OneView' /\ OneRoot'

Spec == Init /\ [][Next]_vars
=============================================================================
