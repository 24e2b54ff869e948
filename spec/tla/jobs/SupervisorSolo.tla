--------------------------- MODULE SupervisorSolo ---------------------------
(* A sole job of two ranks, given all that can be its cause in every order.  *)
EXTENDS SupervisorNode, Alone

CONSTANT Events  \* how many of them count

Ranks(events, codes) == [kind : {"rank"}, job : {1}, rank : {0, 1}, event : events, code : codes, text : {""}]
Start == [kind |-> "start", job |-> 1, world |-> 1, need |-> [h \in {0} |-> 2], isForced |-> TRUE]

Inputs(s) ==
    IF DOMAIN s.slots = {} /\ DOMAIN s.jobs = {} THEN {[kind |-> "offer", host |-> 0, slots |-> 1]}
    ELSE IF DOMAIN s.jobs = {} THEN {[kind |-> "submit", job |-> 1, isSole |-> TRUE]}
    ELSE LET causes == s.jobs[1].causes IN
         (IF causes.failures = {} THEN [kind : {"lose"}, host : {0, 1}, text : {"died"}] ELSE {})
         \cup IF ~s.jobs[1].hasStarted THEN {Start}
              ELSE [kind : {"elapse"}, job : {1}, isBusy : BOOLEAN]
                   \cup [kind : {"done"}, job : {1}, world : {1}, host : {0}, stage : {s.worlds[1].stage}]
                   \cup IF causes.clock >= Events \/ causes.failures # {} THEN {}
                        ELSE Ranks({"join", "finalize", "miss", "exit"}, {0}) \cup Ranks({"exit", "signal"}, {9})
                             \cup Ranks({"abort"}, {256})
                             \cup [kind : {"fail"}, job : {1}, reason : {"host", "timeout"}, status : {124}, text : {"late"}]

ReplayInit == AloneInit(NewNode, {0})
ReplayNext == AloneNext(Inputs, React)
=============================================================================
