---------------------------- MODULE FenceService ----------------------------
(* What a fence promises its callers, whatever implements it. There is no    *)
(* tree and no message here: only who called, and what each was told.        *)
(*                                                                           *)
(* A member makes one call at a time. Its r-th call enters round r.          *)
EXTENDS Payloads, Sequences

CONSTANTS Member,        \* the group; members are named by their position in it
          Offer(_, _),   \* the payloads that a member may bring to a round
          Limit          \* the most bytes that a result may hold

VARIABLES calls,    \* calls[m][r]: m's call for round r
          lost,     \* members that were declared lost, rightly or not
          cutOff,   \* members that know that they will hear no more
          crashed   \* members that have stopped

vars == <<calls, lost, cutOff, crashed>>

(* A call's outcome is one of                                                *)
(*   [kind |-> "waiting"]                                                    *)
(*   [kind |-> "completed", data |-> everyone's payloads]                    *)
(*   [kind |-> "aborted", cause |-> ..., blamed |-> members]                 *)
(*   [kind |-> "unknown"]   the round may complete or abort elsewhere        *)
(* The cause is "deadline", "cancel", "lost", "limit" or "mismatch". A member*)
(* that hears of an abort only after a later round was decided gets "missed".*)
NewCall(payload) ==
    [payload |-> payload, overdue |-> FALSE, cancelled |-> FALSE, outcome |-> [kind |-> "waiting"]]

Round(m) == Len(calls[m])
Entered(r) == {m \in Member : Round(m) >= r}
Told(r, kind) == {m \in Entered(r) : calls[m][r].outcome.kind = kind}
IsWaiting(m) == Round(m) > 0 /\ calls[m][Round(m)].outcome.kind = "waiting"
Contributions(r) == UNION {Entry(m, calls[m][r].payload) : m \in Entered(r)}
Cancellers(r) == {m \in Entered(r) : calls[m][r].cancelled}
Disagree(r) == IsMismatched(Contributions(r), Entered(r))

\* What has happened that would justify aborting round r.
Causes(r) ==
    {cause \in {"deadline", "cancel", "lost", "limit", "mismatch"} :
        CASE cause = "deadline" -> \E m \in Entered(r) : calls[m][r].overdue
          [] cause = "cancel"   -> Cancellers(r) # {}
          [] cause = "lost"     -> lost # {}
          [] cause = "limit"    -> Bytes(Contributions(r)) > Limit
          [] cause = "mismatch" -> Disagree(r)}

HasCause(r, abort) == IF abort.cause = "missed" THEN Causes(r) # {} ELSE abort.cause \in Causes(r)

\* Who is silent is a matter of timing, so the service fixes only this much of the blame.
BlamesRightly(r, abort) ==
    /\ abort.cause = "cancel" => abort.blamed \cap Cancellers(r) # {}
    /\ abort.cause = "lost" => abort.blamed \cap lost # {}
    /\ abort.cause = "missed" => abort.blamed = {}
    /\ \A m \in Told(r, "aborted") :
          LET other == calls[m][r].outcome IN
          abort.cause = other.cause /\ abort.cause # "lost" => abort.blamed = other.blamed

MayGiveUp(m, r) == calls[m][r].overdue \/ calls[m][r].cancelled \/ m \in cutOff

MayTell(m, r, outcome) ==
    CASE outcome.kind = "completed" -> /\ Entered(r) = Member
                                       /\ outcome.data = Contributions(r)
                                       /\ ~Disagree(r)
                                       /\ Told(r, "aborted") = {}
      [] outcome.kind = "aborted"   -> /\ Told(r, "completed") = {}
                                       /\ HasCause(r, outcome)
                                       /\ BlamesRightly(r, outcome)
      [] outcome.kind = "unknown"   -> MayGiveUp(m, r)

-----------------------------------------------------------------------------
Init == calls = [m \in Member |-> <<>>] /\ lost = {} /\ cutOff = {} /\ crashed = {}

Enter(m, payload) ==
    /\ m \notin crashed /\ ~IsWaiting(m)
    /\ calls' = [calls EXCEPT ![m] = Append(@, NewCall(payload))]
    /\ UNCHANGED <<lost, cutOff, crashed>>

Deadline(m) ==
    /\ m \notin crashed /\ IsWaiting(m)
    /\ calls' = [calls EXCEPT ![m][Round(m)].overdue = TRUE]
    /\ UNCHANGED <<lost, cutOff, crashed>>

Cancel(m) ==
    /\ m \notin crashed /\ IsWaiting(m)
    /\ calls' = [calls EXCEPT ![m][Round(m)].cancelled = TRUE]
    /\ UNCHANGED <<lost, cutOff, crashed>>

\* The outcome is read from the next state, to save listing every possible one.
Return(m) ==
    /\ m \notin crashed /\ IsWaiting(m)
    /\ LET outcome == calls'[m][Len(calls[m])].outcome IN
       /\ calls' = [calls EXCEPT ![m][Round(m)].outcome = outcome]
       /\ outcome.kind # "waiting"
       /\ MayTell(m, Round(m), outcome)
    /\ UNCHANGED <<lost, cutOff, crashed>>

Fail == UNCHANGED calls /\ lost \subseteq lost' /\ cutOff \subseteq cutOff' /\ crashed \subseteq crashed'

Next ==
    \/ Fail
    \/ \E m \in Member : \/ \E payload \in Offer(m, Round(m) + 1) : Enter(m, payload)
                         \/ Deadline(m) \/ Cancel(m) \/ Return(m)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
(* The safety guarantees, one by one. Spec implies each of them; they stand  *)
(* apart so that a violation has a name.                                     *)

Rounds == UNION {1 .. Round(m) : m \in Member}

\* F1. Nobody completes a round before every member has entered it.
Barrier == \A r \in Rounds : Told(r, "completed") # {} => Entered(r) = Member

\* F2. The result is each member's contribution to that round, once.
ExactData == \A r \in Rounds : \A m \in Told(r, "completed") : calls[m][r].outcome.data = Contributions(r)

\* F3. No round is completed at one member and aborted at another.
OneOutcome == \A r \in Rounds : Told(r, "completed") = {} \/ Told(r, "aborted") = {}

\* F9. The result of a reduction is one array, which holds every member's values.
ExactReduction ==
    \A r \in Rounds : \A m \in Told(r, "completed") : LET payload == calls[m][r].payload IN
        /\ ~Disagree(r)
        /\ IsReduced(payload) => calls[m][r].outcome.data = {[member |-> each, payload |-> payload] : each \in Member}

\* F6. Every abort has a recorded cause, and nobody gives up without one.
NoNeedlessAbort ==
    \A r \in Rounds : /\ \A m \in Told(r, "aborted") : HasCause(r, calls[m][r].outcome)
                      /\ \A m \in Told(r, "unknown") : MayGiveUp(m, r)
=============================================================================
