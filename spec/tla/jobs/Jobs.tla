-------------------------------- MODULE Jobs --------------------------------
(* A launcher that follows SupervisorNode, and daemons with one slot each.   *)
(* Orders and reports arrive once and in order, as B2 and R2 promise. A rank *)
(* may fail, and its peers may then abort. A client may be interrupted, and  *)
(* a host may crash and come back. A crash leaves nothing: see the reaper.   *)
EXTENDS SupervisorNode, Memo, Sequences, FiniteSets

CONSTANTS Plan,        \* for each world, its job and its hosts. A job's first world has the job's number.
          Failures,    \* how many ranks may fail, clients be interrupted and hosts crash, in all
          IsPunctual,  \* whether every message arrives before a wait is over
          Observe(_, _)

VARIABLES node, step, orders, reports, daemon, parts, asked, timers, harmed, outcome, faults
vars == <<node, orders, reports, daemon, parts, asked, timers, harmed, outcome, faults>>

Neighbours == <<[job |-> 1, hosts |-> {0}], [job |-> 2, hosts |-> {1}]>>
Rivals == <<[job |-> 1, hosts |-> {0, 1}], [job |-> 2, hosts |-> {1}]>>
Spawning == <<[job |-> 1, hosts |-> {0}], [job |-> 1, hosts |-> {1}]>>

Host == {0, 1}
World == DOMAIN Plan
Job == {Plan[w].job : w \in World}
Rank(w, h) == 2 * w + h
head == node[0]

Record(input, effects) == step' = [node |-> 0, input |-> input, effects |-> effects]
Ignore(input, effects) == step' = [node |-> -1]
Unseen == step' = [node |-> -1]

Init ==
    /\ node = [n \in {0} |-> NewNode(n)] /\ step = [node |-> -1]
    /\ orders = [h \in Host |-> <<>>] /\ reports = [h \in Host |-> <<>>]
    /\ daemon = [h \in Host |-> "down"]
    /\ parts = [h \in Host |-> Nothing]  \* by world: "runs", "frozen" after an abort, or "left" with its files
    /\ asked = {} /\ timers = {} /\ faults = 0
    /\ harmed = [j \in Job |-> {}]       \* the reasons for which the job may rightly fail
    /\ outcome = [j \in Job |-> <<>>]    \* all that its client was told

RECURSIVE InOrder(_)
InOrder(effects) ==
    IF effects = {} THEN <<>> ELSE LET e == CHOOSE a \in effects : a.kind = "say" \/ \A b \in effects : b.kind # "say"
                                   IN <<e>> \o InOrder(effects \ {e})

Take(input, expired) ==
    \E after \in {Memo(<<head, input>>, React(head, input))} :
        LET Of(kinds) == {e \in after.effects : e.kind \in kinds} IN
        /\ node' = [node EXCEPT ![0] = after.state] /\ Observe(input, after.effects)
        /\ orders' = [h \in Host |-> IF daemon[h] # "up" THEN <<>>
                                     ELSE orders[h] \o InOrder({e \in Of({"launch", "stop", "clean"}) : h \in Plan[e.world].hosts})]
        /\ timers' = ((timers \ expired) \cup {e.job : e \in Of({"wait"})}) \ {e.job : e \in Of({"finish"})}
        /\ outcome' = [j \in Job |-> outcome[j] \o InOrder({e \in Of({"say", "finish"}) : e.job = j})]

Offer(h) ==
    /\ daemon[h] = "down" /\ daemon' = [daemon EXCEPT ![h] = "up"]
    /\ Take([kind |-> "offer", host |-> h, slots |-> 1], {}) /\ UNCHANGED <<reports, parts, asked, harmed, faults>>

Submit(j) ==
    /\ j \notin DOMAIN head.jobs /\ outcome[j] = <<>> /\ \A h \in Host : daemon[h] # "down"
    /\ Take([kind |-> "submit", job |-> j, isSole |-> FALSE], {}) /\ UNCHANGED <<reports, daemon, parts, asked, harmed, faults>>

\* A first world that is declined is asked for again, as by a user who tries later.
Start(w) ==
    /\ w \notin asked /\ Plan[w].job \in DOMAIN head.jobs /\ Plan[w].job \in asked \cup {w}
    /\ Take([kind |-> "start", job |-> Plan[w].job, world |-> w, need |-> [h \in Plan[w].hosts |-> 1], isForced |-> FALSE], {})
    /\ asked' = IF w \in DOMAIN node'[0].worlds THEN asked \cup {w} ELSE asked
    /\ UNCHANGED <<reports, daemon, parts, harmed, faults>>

Hear(h) ==
    /\ reports[h] # <<>> /\ Take(Head(reports[h]), {}) /\ reports' = [reports EXCEPT ![h] = Tail(@)]
    /\ UNCHANGED <<daemon, parts, asked, harmed, faults>>

Elapse(j, isBusy) ==
    /\ j \in timers /\ (IsPunctual => \A h \in Host : orders[h] = <<>> /\ reports[h] = <<>> /\ daemon[h] # "crashed")
    /\ Take([kind |-> "elapse", job |-> j, isBusy |-> isBusy], {j}) /\ UNCHANGED <<reports, daemon, parts, asked, harmed, faults>>

Lose(h) ==
    /\ daemon[h] = "crashed" /\ daemon' = [daemon EXCEPT ![h] = "down"]
    /\ harmed' = [j \in Job |-> IF \E w \in Running(head, j) : h \in Plan[w].hosts
                                THEN harmed[j] \cup {"lost"} ELSE harmed[j]]
    /\ Take([kind |-> "lose", host |-> h, text |-> ""], {}) /\ UNCHANGED <<reports, parts, asked, faults>>

Interrupt(j) ==
    /\ j \in DOMAIN head.jobs /\ harmed' = [harmed EXCEPT ![j] = @ \cup {"launcher"}]
    /\ Take([kind |-> "interrupt", job |-> j, text |-> ""], {}) /\ UNCHANGED <<reports, daemon, parts, asked>>

-----------------------------------------------------------------------------
Done(w, h, stage) == [kind |-> "done", job |-> Plan[w].job, world |-> w, host |-> h, stage |-> stage]
Event(w, h, event, code) == [kind |-> "rank", job |-> Plan[w].job, rank |-> Rank(w, h), event |-> event, code |-> code, text |-> ""]
Report(h, inputs) == reports' = [reports EXCEPT ![h] = @ \o inputs]
Quietly == Unseen /\ UNCHANGED <<node, daemon, asked, timers, outcome>>
Runs(w, h) == Get(parts[h], w, "") = "runs"

Obey(h) ==
    /\ orders[h] # <<>> /\ orders' = [orders EXCEPT ![h] = Tail(@)] /\ Quietly /\ UNCHANGED <<harmed, faults>>
    /\ LET order == Head(orders[h]) w == order.world IN
       CASE order.kind = "launch" -> parts' = [parts EXCEPT ![h] = Put(@, w, "runs")] /\ UNCHANGED reports
         [] order.kind = "stop" /\ Get(parts[h], w, "left") # "left" ->
                parts' = [parts EXCEPT ![h][w] = "left"] /\ Report(h, <<Done(w, h, "running")>>)
         [] order.kind = "clean" /\ w \in DOMAIN parts[h] ->
                parts' = [parts EXCEPT ![h] = Without(@, w)] /\ Report(h, <<Done(w, h, "cleaning")>>)
         [] OTHER -> UNCHANGED <<parts, reports>>

Exit(w, h, code) ==
    /\ Runs(w, h) /\ parts' = [parts EXCEPT ![h][w] = "left"] /\ Quietly /\ UNCHANGED orders
    /\ Report(h, <<Event(w, h, "exit", code), Done(w, h, "running")>>)
    /\ harmed' = IF code = 0 THEN harmed ELSE [harmed EXCEPT ![Plan[w].job] = @ \cup {"exit"}]

Abort(w, h) ==
    /\ Runs(w, h) /\ harmed[Plan[w].job] \cap {"exit", "lost"} # {}
    /\ parts' = [parts EXCEPT ![h][w] = "frozen"] /\ Report(h, <<Event(w, h, "abort", 14)>>)
    /\ Quietly /\ UNCHANGED <<orders, harmed, faults>>

Crash(h) ==
    /\ daemon[h] = "up" /\ daemon' = [daemon EXCEPT ![h] = "crashed"] /\ parts' = [parts EXCEPT ![h] = Nothing]
    /\ orders' = [orders EXCEPT ![h] = <<>>] /\ reports' = [reports EXCEPT ![h] = <<>>]
    /\ Unseen /\ UNCHANGED <<node, asked, timers, harmed, outcome>>

Protocol ==
    \/ \E h \in Host : Offer(h) \/ Hear(h) \/ Obey(h) \/ Lose(h)
    \/ \E j \in Job : Submit(j) \/ Elapse(j, FALSE)
    \/ \E w \in World : Start(w) \/ \E h \in Host : Abort(w, h)

\* The ranks of a job that is harmed may wait for ever.
Succeeding == \E w \in World, h \in Host : harmed[Plan[w].job] = {} /\ Exit(w, h, 0) /\ UNCHANGED faults

Failing ==
    /\ faults < Failures /\ faults' = faults + 1
    /\ \/ \E h \in Host : Crash(h) \/ \E w \in World : Exit(w, h, 3)
       \/ \E j \in Job : Interrupt(j)

Next == Protocol \/ Succeeding \/ Failing \/ \E j \in Job : Elapse(j, TRUE)
Progress == Init /\ [][Next]_<<vars, step>> /\ WF_vars(Protocol \/ Succeeding)

-----------------------------------------------------------------------------
Told(j, kind) == {outcome[j][i] : i \in {k \in DOMAIN outcome[j] : outcome[j][k].kind = kind}}
Reasons(j) == {e.cause.reason : e \in Told(j, "say")}

\* No host has more worlds than slots, counting what a world has left there.
WithinSlots == \A h \in Host : Cardinality(DOMAIN parts[h]) <= 1

\* A job fails only for what befell its own ranks, hosts or client.
Isolation == \A j \in Job : Reasons(j) # {} => harmed[j] # {}

\* A client hears one end, after one cause unless all went well. No rank of a job that succeeds has failed.
OneEnd ==
    \A j \in Job : /\ Len(outcome[j]) <= 2
                   /\ \A e \in Told(j, "finish") : /\ outcome[j][Len(outcome[j])] = e
                                                  /\ (e.status = 0) = (Reasons(j) = {})
                                                  /\ e.status = 0 => "exit" \notin harmed[j]

\* An abort that follows from a death or a loss is not given as the cause, if their word comes within the wait.
FirstCause == IsPunctual => \A j \in Job : Reasons(j) \subseteq harmed[j]

\* Nothing of a job is on any host once the launcher has forgotten it, nor, if the hosts answer, once its client is told.
NothingLeft ==
    \A h \in Host : \A w \in DOMAIN parts[h] :
        Plan[w].job \in DOMAIN head.jobs /\ w \in DOMAIN head.worlds /\ (IsPunctual => Told(Plan[w].job, "finish") = {})

JobsEnd == <>[](DOMAIN head.jobs = {} /\ DOMAIN head.worlds = {} /\ \A j \in Job : Told(j, "finish") # {})

\* Witnesses, meant to be violated.
NeverOvertaken == \A j \in DOMAIN head.jobs : \A a, b \in All(head.jobs[j].causes) :
                      ~(a.reason = "abort" /\ b.reason = "exit" /\ a.order < b.order)
NeverSparesNeighbour == ~\E a, b \in Job : Reasons(a) = {"lost"} /\ \E e \in Told(b, "finish") : e.status = 0
NeverEndsBeforeClean == \A j \in DOMAIN head.jobs : head.jobs[j].phase # "ended"
=============================================================================
