---------------------------- MODULE DetectorNode ----------------------------
(* The rules by which one node turns silence into suspicion. Java has the    *)
(* same rules under the same names, in class FailureDetector.                *)
(*                                                                           *)
(* Time is the node's own heartbeats, so a node that was frozen does not     *)
(* wake up to suspect everyone. Silence may also mean that the node itself   *)
(* cannot hear. So for the second half of the wait it is in doubt: it keeps  *)
(* asking the root, and counts only heartbeats at which the root is heard.   *)
(* If the root stays silent too, the root is what it suspects.               *)
EXTENDS Tree, Steps

CONSTANTS LossLimit,  \* how many heartbeats a peer may be silent for; at least 4
          JoinLimit   \* the same for a peer that may just be starting late

\* With this many heartbeats left, the doubt begins.
Half == LossLimit - (LossLimit \div 2) - 1

Fresh == [left |-> LossLimit, met |-> TRUE]
Unmet == [left |-> JoinLimit, met |-> FALSE]

NewNode(n, neighbours) ==
    [self      |-> n,
     peers     |-> [p \in neighbours |-> Unmet],
     first     |-> neighbours,
     age       |-> 0,  \* heartbeats so far, counted up to JoinLimit
     sinceRoot |-> 2,  \* heartbeats since the root was heard, counted up to 2
     effects   |-> {}]

OnHeard(s, peer) ==
    [s EXCEPT !.peers = IF peer \in DOMAIN @ THEN Put(@, peer, Fresh) ELSE @,
              !.sinceRoot = IF peer = Root THEN 0 ELSE @]

(* One heartbeat. `watched` is from MembershipNode. `exited` holds peers whose *)
(* host has said that they are gone, which also shows that this node can hear. *)
(* `late` holds those of the first nodes that are not known to have started.   *)
(* A neighbour by repair counts as late only during the join timeout. If it is *)
(* the parent, nobody would tell this node of a lost root, so it is in doubt.  *)
OnCount(s, watched, exited, late) ==
    LET IsLate(p) == p \in late /\ (p \in s.first \/ s.age < JoinLimit)
        Old(p) == IF p \notin DOMAIN s.peers THEN IF IsLate(p) THEN Unmet ELSE Fresh
                  ELSE IF s.peers[p].met \/ IsLate(p) THEN s.peers[p] ELSE Fresh
        IsAwaitedParent(p) == ~Old(p).met /\ p < s.self /\ p \notin s.first
        Counts(p) == Old(p).left > Half \/ Root \in {p, s.self} \/ s.sinceRoot < 2
        Left(p) == IF Counts(p) THEN Max(Old(p).left - 1, -1) ELSE Old(p).left
        doubts == s.self # Root /\ \E p \in watched \ {Root} : Left(p) <= Half \/ IsAwaitedParent(p)
        all == IF doubts THEN watched \cup {Root} ELSE watched
        suspects == {p \in all : Left(p) < 0 \/ (p \in exited /\ Old(p).met /\ Old(p).left < LossLimit)}
        \* The connection may be what died, and half the wait is enough for a new one.
        resets == {p \in all \ suspects : Old(p).met /\ Old(p).left > Half /\ Left(p) = Half}
    IN Emit([s EXCEPT !.peers = [p \in all |-> [Old(p) EXCEPT !.left = Left(p)]],
                      !.age = Least({@ + 1, JoinLimit}), !.sinceRoot = Least({@ + 1, 2})],
            {[kind |-> "silent", peer |-> p] : p \in suspects} \cup {[kind |-> "reset", peer |-> p] : p \in resets}
               \cup (IF doubts THEN {[kind |-> "doubt"]} ELSE {}))

(* The effect "doubt" is an input to MembershipNode. "silent" becomes "leave"  *)
(* for a root that it does not watch, and "suspect" for a peer that it does.   *)
Handle(s, input) ==
    CASE input.kind = "heard" -> OnHeard(s, input.peer)
      [] input.kind = "count" -> OnCount(s, input.watched, input.exited, input.late)

React(s, input) == Finish(Handle(s, input))
=============================================================================
