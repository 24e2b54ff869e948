------------------------------- MODULE History -------------------------------
(* Judges one event of a history by the service specs. Before each step, the *)
(* validator sets `event`. After it, `objection` is NoObjection, or names the*)
(* guarantee that the event would break and what was allowed in its place.   *)
(*                                                                           *)
(* Each promise speaks of one round, or of one position in a stream. So the  *)
(* services see only that window, and a step costs the same however long the *)
(* history is. In `calls` the event's round is round 1.                      *)
EXTENDS Payloads, Sequences, Memo

VARIABLES event, objection,
          calls,   \* as in FenceService
          results  \* the different results and aborts that members have been told in that round

NoObjection == [broken |-> ""]
Objection(guarantee, allowed) == [broken |-> guarantee, allowed |-> allowed]

Init == event = {} /\ calls = <<>> /\ results = {} /\ objection = NoObjection

(*---------------------------------- Fences ---------------------------------*)

NoOffer(m, round) == {}  \* Payloads come from the history.

\* A history does not say how large its payloads were. So the cause "limit" is believed, by a limit below nothing.
NoBytes(data) == 0

Fence(size, limit) == INSTANCE FenceService
    WITH Member <- 0 .. size - 1, Offer <- NoOffer, Limit <- limit,
         lost <- event.lost, cutOff <- event.cutOff, crashed <- {}

(* The validator numbers the different data, with 0 for none. Below -1 it numbers *)
(* the pairs of a reduction's operation and length. It does the arithmetic itself. *)
Payload(id) == IF id = 0 THEN Empty ELSE [size |-> id, id |-> IF id < -1 THEN "long sum" ELSE "data"]
Result(ids) == Memo(ids, UNION {Entry(i - 1, Payload(ids[i])) : i \in DOMAIN ids})

Abort(cause, blamed) == [kind |-> "aborted", cause |-> cause, blamed |-> blamed]

\* It needs some cause, and commits to none.
BareAbort == Abort("missed", {})

Allowed(size, m) ==
    {outcome.kind : outcome \in {o \in {[kind |-> "completed", data |-> Fence(size, 0)!Contributions(1)]}
                                    : Fence(size, 0)!MayTell(m, 1, o)}}
        \cup (IF Fence(size, 0)!MayTell(m, 1, BareAbort) THEN {"aborted"} ELSE {})
        \cup (IF Fence(size, 0)!MayGiveUp(m, 1) THEN {"unknown"} ELSE {})

(* Two things more about F7, which the service cannot say because it knows no *)
(* relays. Whoever made the root decide was heard, and so is not blamed. And  *)
(* if a member is missing, then somebody is blamed.                           *)
IsPlausible(size, abort) ==
    abort.cause = "deadline" /\ ~event.failures =>
        /\ \E m \in Fence(size, 0)!Entered(1) \ abort.blamed : calls[m][1].overdue
        /\ Fence(size, 0)!Entered(1) # 0 .. size - 1 => abort.blamed # {}

Return(m, outcome) == calls' = [calls EXCEPT ![m][1].outcome = outcome] /\ objection' = NoObjection
Refuse(size, m, guarantee) == UNCHANGED calls /\ objection' = Objection(guarantee, Allowed(size, m))

(* The service at the real time of the event. By the history's clock, the     *)
(* members in event.later had not called yet, in whatever order lines come.   *)
Then(size) == INSTANCE FenceService
    WITH Member <- 0 .. size - 1, Offer <- NoOffer, Limit <- 0, lost <- event.lost, cutOff <- event.cutOff, crashed <- {},
         calls <- [member \in 0 .. size - 1 |-> IF member \in event.later THEN <<>> ELSE calls[member]]

IsEarly(size, m) ==
    event.later # {} /\ ~Then(size)!MayTell(m, 1, [kind |-> "completed", data |-> Then(size)!Contributions(1)])

\* A result that the history leaves out is taken to be right.
Completed(size, m) ==
    LET data == IF event.withData THEN Result(event.data) ELSE Fence(size, 0)!Contributions(1) IN
    IF IsEarly(size, m) THEN UNCHANGED calls /\ objection' = Objection("Barrier", Allowed(size, m) \ {"completed"})
    ELSE IF Fence(size, 0)!MayTell(m, 1, [kind |-> "completed", data |-> data]) THEN Return(m, [kind |-> "completed"])
    ELSE Refuse(size, m, IF Fence(size, 0)!Entered(1) # 0 .. size - 1 THEN "Barrier"
                         ELSE IF Fence(size, 0)!Told(1, "aborted") # {} THEN "OneOutcome"
                         ELSE IF Fence(size, 0)!Disagree(1) THEN "ExactReduction" ELSE "ExactData")

\* event.causes has the one that was given, or else all that the abort might have. The first that fits is taken.
Aborted(size, m, limit) ==
    LET caused == SelectSeq(event.causes, LAMBDA cause : Fence(size, limit)!HasCause(1, Abort(cause, {})))
        Told(cause) == IF event.withBlame THEN Abort(cause, event.blamed) ELSE BareAbort
        just == SelectSeq(caused, LAMBDA cause : Fence(size, limit)!MayTell(m, 1, Told(cause))
                                                     /\ IsPlausible(size, Told(cause)))
    IN \E causes \in {just} :
          IF causes # <<>> THEN Return(m, Told(Head(causes)))
          ELSE Refuse(size, m, IF Fence(size, 0)!Told(1, "completed") # {} THEN "OneOutcome"
                               ELSE IF caused = <<>> THEN "NoNeedlessAbort" ELSE "Blame")

Unknown(size, m) ==
    IF Fence(size, 0)!MayTell(m, 1, [kind |-> "unknown"]) THEN Return(m, [kind |-> "unknown"])
    ELSE Refuse(size, m, "NoNeedlessAbort")

ClaimsLimit == \E said \in results \cup {[causes |-> event.causes]} : "causes" \in DOMAIN said /\ said.causes = <<"limit">>

Judged(size, m) ==
    CASE event.kind = "open"      -> calls' = [member \in 0 .. size - 1 |-> <<>>] /\ objection' = NoObjection
      [] event.kind = "enter"     -> Fence(size, 0)!Enter(m, Payload(event.data)) /\ objection' = NoObjection
      [] event.kind = "timeout"   -> Fence(size, 0)!Deadline(m) /\ objection' = NoObjection
      [] event.kind = "cancel"    -> Fence(size, 0)!Cancel(m) /\ objection' = NoObjection
      [] event.kind = "completed" -> Completed(size, m)
      [] event.kind = "aborted"   -> \E limit \in {IF ClaimsLimit THEN -1 ELSE 0} : Aborted(size, m, limit)
      [] event.kind = "unknown"   -> Unknown(size, m)

Said ==
    CASE event.kind = "completed" -> {[withData |-> event.withData, data |-> event.data, later |-> event.later]}
      [] event.kind = "aborted"   -> {[causes |-> event.causes, withBlame |-> event.withBlame, blamed |-> event.blamed]}
      [] OTHER -> {}

(* For these two kinds MayTell does not look at the member, and stays true once *)
(* somebody has been told. Asking again would make a round quadratic.           *)
FenceStep(size, m) ==
    IF Said \cap results # {} THEN UNCHANGED <<calls, results>> /\ objection' = NoObjection
    ELSE Judged(size, m) /\ results' = IF objection'.broken = "" THEN results \cup Said ELSE results

(*----------------------- Routed messages and broadcasts ---------------------*)

\* One position of one pair's stream. Each sequence has one element or none.
Stream(told) == INSTANCE CourierService
    WITH Pair <- {1}, posted <- <<event.posted>>, arrived <- <<event.arrived>>, told <- <<told>>,
         unreachable <- IF event.unreachable THEN {1} ELSE {}, cutOff <- IF event.cutOff THEN {1} ELSE {}

Received == IF Stream(<<>>)!OnceInOrder THEN NoObjection ELSE Objection("OnceInOrder", {})

Settled ==
    IF \E outcome \in {event.outcome} : Stream(<<outcome>>)!ToldTheTruth THEN NoObjection
    ELSE Objection("OnceInOrder", {o \in {"delivered", "unreachable", "unknown"} : Stream(<<o>>)!ToldTheTruth})

(* One position of the order, at the root and at one node. The root stands for *)
(* whatever fixes the order: it accepts an entry when some node first delivers *)
(* it, provided that it was broadcast.                                         *)
Order == INSTANCE BroadcastService
    WITH Node <- {0, 1}, Root <- 0, Founders <- 2, settled <- 0, lost <- {},
         got <- [n \in {0, 1} |-> IF n = 0 THEN event.accepted ELSE <<event.entry>>]

Delivered ==
    IF Order!OneOrder THEN NoObjection ELSE Objection(IF event.accepted = <<>> THEN "AllOrLost" ELSE "OneOrder", {})

Next ==
    /\ UNCHANGED event
    /\ CASE event.kind = "received"  -> objection' = Received /\ UNCHANGED <<calls, results>>
         [] event.kind = "settled"   -> objection' = Settled /\ UNCHANGED <<calls, results>>
         [] event.kind = "delivered" -> objection' = Delivered /\ UNCHANGED <<calls, results>>
         [] OTHER -> \E size \in {event.size}, m \in {event.member} : FenceStep(size, m)
=============================================================================
