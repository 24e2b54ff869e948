------------------------------- MODULE Causes -------------------------------
(* Which of a job's failures is its cause. A death makes other ranks abort,  *)
(* and their word may come first, so the order of arrival does not decide.   *)
(* Java has the same rules under the same names, in classes Causes and Cause.*)
EXTENDS Steps

NoCauses ==
    [clock      |-> 0,
     anyJoined  |-> FALSE,
     departures |-> Nothing,  \* when each rank that has finalized, and still runs, left. Others may fail for want of it.
     leftEarly  |-> -1,       \* the first rank to exit with 0 and without finalizing
     blamed     |-> Nothing,  \* one cause for each rank
     failures   |-> {}]       \* the causes that are no rank's

Cause(reason, subject, code, text, order) == [reason |-> reason, subject |-> subject, code |-> code, text |-> text, order |-> order]

\* Lower levels bring about higher ones.
Level(cause) ==
    CASE cause.reason = "launcher" -> 0 [] cause.reason = "lost" -> 1 [] cause.reason = "host" -> 2
      [] cause.reason = "timeout" -> 3 [] cause.reason = "abort" -> 5 [] OTHER -> 4

\* An exit status has eight bits, and an abort with 256 must not read as success.
Status(cause) ==
    CASE cause.reason = "lost" -> 125
      [] cause.reason = "signal" -> 128 + cause.code
      [] cause.reason \in {"early", "missed"} -> 1
      [] cause.reason = "abort" -> IF cause.code # 0 /\ cause.code % 256 = 0 THEN 1 ELSE cause.code % 256
      [] OTHER -> cause.code

All(c) == c.failures \cup {c.blamed[rank] : rank \in DOMAIN c.blamed}
First(c) == CHOOSE a \in All(c) : \A b \in All(c) : Level(a) < Level(b) \/ (Level(a) = Level(b) /\ a.order <= b.order)

\* A rank that left the job before the cause did may yet turn out to have failed.
MayBeOvertaken(c) == Level(First(c)) = 4 /\ \E rank \in DOMAIN c.departures : c.departures[rank] < First(c).order

Without(f, key) == Only(f, DOMAIN f \ {key})

Blame(c, reason, rank, code, text) ==
    IF rank \in DOMAIN c.blamed THEN c
    ELSE [c EXCEPT !.clock = @ + 1, !.blamed = Put(@, rank, Cause(reason, rank, code, text, Get(c.departures, rank, c.clock + 1)))]

\* To exit with 0 and without finalizing is no failure in a job that uses no PMI.
BlameEarlyLeaver(c) == IF c.leftEarly >= 0 /\ c.anyJoined THEN Blame(c, "early", c.leftEarly, 0, "") ELSE c

OnExit(c, rank, code, isSignal) ==
    LET judged == IF code # 0 THEN Blame(c, IF isSignal THEN "signal" ELSE "exit", rank, code, "")
                  ELSE IF rank \notin DOMAIN c.departures /\ c.leftEarly < 0 THEN BlameEarlyLeaver([c EXCEPT !.leftEarly = rank])
                  ELSE c
    IN [judged EXCEPT !.departures = Without(@, rank)]

\* "miss" says that a fence has waited for a rank that has exited. An abort replaces its own rank's exit.
OnRank(c, input) ==
    CASE input.event = "join"     -> BlameEarlyLeaver([c EXCEPT !.anyJoined = TRUE, !.departures = Without(@, input.rank)])
      [] input.event = "finalize" -> [c EXCEPT !.clock = @ + 1, !.departures = Put(@, input.rank, c.clock + 1)]
      [] input.event = "abort"    -> Blame([c EXCEPT !.blamed = Without(@, input.rank)], "abort", input.rank, input.code, input.text)
      [] input.event = "miss"     -> Blame(c, "missed", input.rank, 0, "")
      [] OTHER                    -> OnExit(c, input.rank, input.code, input.event = "signal")

OnFail(c, reason, status, text) == [c EXCEPT !.clock = @ + 1, !.failures = @ \cup {Cause(reason, -1, status, text, c.clock + 1)}]

\* A daemon takes those that it started with it, so the lowest host counts.
OnLoss(c, host, text) ==
    IF \E cause \in c.failures : cause.reason = "lost" /\ cause.subject = host THEN c
    ELSE [c EXCEPT !.failures = @ \cup {Cause("lost", host, 0, text, host)}]
=============================================================================
