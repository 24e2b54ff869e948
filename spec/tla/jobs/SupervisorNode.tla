--------------------------- MODULE SupervisorNode ---------------------------
(* The launcher's rules for the lives of its jobs. Java has the same rules   *)
(* under the same names, in class Supervisor.                                *)
(*                                                                           *)
(* A job has one world, and one more for each spawn. A world takes its slots *)
(* at its start. It is "running" until each of its hosts has drained, which  *)
(* is to have no rank and no output left, and then "cleaning" until each has *)
(* removed all that it left. Only then are its slots free.                   *)
(*                                                                           *)
(* A job is "open" until it has a cause. It is then "settling", so that an   *)
(* earlier cause can be heard, and "stopping" with its cause fixed. It is    *)
(* "ended" once its client is told, and forgotten once it has no world.      *)
EXTENDS Causes

CONSTANT Turns  \* how many more waits a rank gets that finalized before the cause came about

NewNode(n) == [slots |-> Nothing, worlds |-> Nothing, jobs |-> Nothing, effects |-> {}]

\* A sole job has the daemons to itself, and depends on all of them.
NewJob(isSole) ==
    [phase |-> "open", isSole |-> isSole, hasStarted |-> FALSE, isInterrupted |-> FALSE, isSaid |-> FALSE, turns |-> 0,
     causes |-> NoCauses]

WorldsOf(s, j) == {w \in DOMAIN s.worlds : s.worlds[w].job = j}
Running(s, j) == {w \in WorldsOf(s, j) : s.worlds[w].stage = "running"}
HasCause(s, j) == All(s.jobs[j].causes) # {}

RECURSIVE Taken(_, _, _)
Taken(s, worlds, host) ==
    IF worlds = {} THEN 0 ELSE Get(s.worlds[Least(worlds)].need, host, 0) + Taken(s, worlds \ {Least(worlds)}, host)
Free(s, host) == Max(0, s.slots[host] - Taken(s, DOMAIN s.worlds, host))

\* Applies Do for each key, the lowest first.
Each(Do(_, _), s, keys) ==
    LET after[done \in SUBSET keys] ==
            IF done = {} THEN s ELSE LET last == CHOOSE a \in done : \A b \in done : a >= b IN Do(after[done \ {last}], last)
    IN after[keys]

Order(s, kind, w) == Emit(s, {[kind |-> kind, world |-> w]})
Wait(s, j) == Emit(s, {[kind |-> "wait", job |-> j, phase |-> s.jobs[j].phase]})

OnStart(s, input) ==
    IF /\ input.job \in DOMAIN s.jobs /\ s.jobs[input.job].phase = "open"
       /\ \A host \in DOMAIN input.need : host \in DOMAIN s.slots /\ (input.isForced \/ input.need[host] <= Free(s, host))
    THEN Order([s EXCEPT !.jobs[input.job].hasStarted = TRUE,
                         !.worlds = Put(@, input.world, [job |-> input.job, need |-> input.need, stage |-> "running",
                                                         awaited |-> DOMAIN input.need])], "launch", input.world)
    ELSE Order(s, "decline", input.world)

Clean(s, w) == Order([s EXCEPT !.worlds[w].stage = "cleaning", !.worlds[w].awaited = DOMAIN s.worlds[w].need], "clean", w)

Advance(s, w) ==
    LET next == IF s.worlds[w].stage = "running" /\ s.worlds[w].awaited = {} THEN Clean(s, w) ELSE s IN
    IF next.worlds[w].awaited = {} THEN Order([next EXCEPT !.worlds = Without(@, w)], "free", w) ELSE next

OnDone(s, w, host, stage) ==
    IF w \in DOMAIN s.worlds /\ s.worlds[w].stage = stage THEN Advance([s EXCEPT !.worlds[w].awaited = @ \ {host}], w) ELSE s

Say(s, j) ==
    IF s.jobs[j].isSaid \/ ~HasCause(s, j) THEN s
    ELSE Emit([s EXCEPT !.jobs[j].isSaid = TRUE], {[kind |-> "say", job |-> j, cause |-> First(s.jobs[j].causes)]})

End(s, j) ==
    Emit([Say(s, j) EXCEPT !.jobs[j].phase = "ended"],
         {[kind |-> "finish", job |-> j, status |-> IF HasCause(s, j) THEN Status(First(s.jobs[j].causes)) ELSE 0]})

Stop(s, j) == Wait(Emit([s EXCEPT !.jobs[j].phase = "stopping"], {[kind |-> "stop", world |-> w] : w \in Running(s, j)}), j)

\* Follows every input that concerns the job.
Review(s, j) ==
    LET job == s.jobs[j] IN
    IF WorldsOf(s, j) = {} THEN
        IF job.hasStarted \/ HasCause(s, j)
        THEN Emit([(IF job.phase = "ended" THEN s ELSE End(s, j)) EXCEPT !.jobs = Without(@, j)], {[kind |-> "forget", job |-> j]})
        ELSE s
    ELSE IF job.phase \in {"open", "settling"} /\ job.isInterrupted THEN Stop(s, j)
    ELSE IF job.phase = "open" /\ HasCause(s, j) THEN Wait([s EXCEPT !.jobs[j].phase = "settling"], j)
    ELSE s

\* A silent host does not keep the client waiting, but a slow reader does, or output would be lost.
OnElapse(s, j, isBusy) ==
    LET job == s.jobs[j] IN
    CASE job.phase = "settling" -> IF MayBeOvertaken(job.causes) /\ job.turns < Turns
                                   THEN Wait([s EXCEPT !.jobs[j].turns = @ + 1], j) ELSE Stop(s, j)
      [] job.phase = "stopping" -> IF isBusy /\ ~job.isInterrupted THEN Wait(Say(s, j), j)
                                   ELSE End(Each(Clean, s, Running(s, j)), j)
      [] OTHER                  -> s

\* What becomes of the ranks after the order to stop is not the cause.
Note(s, j, causes) == IF s.jobs[j].phase \in {"open", "settling"} THEN [s EXCEPT !.jobs[j].causes = causes] ELSE s

Depends(s, j, host) ==
    \/ \E w \in Running(s, j) : host \in DOMAIN s.worlds[w].need
    \/ s.jobs[j].isSole /\ (~s.jobs[j].hasStarted \/ Running(s, j) # {})

OnLose(s, host, text) ==
    LET Hit(t, j) == IF Depends(t, j, host) THEN Note(t, j, OnLoss(t.jobs[j].causes, host, text)) ELSE t
        Drop(t, w) == Advance([t EXCEPT !.worlds[w].need = Without(@, host), !.worlds[w].awaited = @ \ {host}], w)
        hit == Each(Hit, [s EXCEPT !.slots = Without(@, host)], DOMAIN s.jobs)
    IN Each(Review, Each(Drop, hit, DOMAIN s.worlds), DOMAIN s.jobs)

OnJob(s, j, input) ==
    CASE input.kind = "rank"      -> Note(s, j, OnRank(s.jobs[j].causes, input))
      [] input.kind = "fail"      -> Note(s, j, OnFail(s.jobs[j].causes, input.reason, input.status, input.text))
      [] input.kind = "interrupt" -> [Note(s, j, OnFail(s.jobs[j].causes, "launcher", 130, input.text)) EXCEPT !.jobs[j].isInterrupted = TRUE]
      [] input.kind = "elapse"    -> OnElapse(s, j, input.isBusy)
      [] input.kind = "done"      -> OnDone(s, input.world, input.host, input.stage)

Handle(s, input) ==
    CASE input.kind = "offer"  -> [s EXCEPT !.slots = Put(@, input.host, input.slots)]
      [] input.kind = "lose"   -> OnLose(s, input.host, input.text)
      [] input.kind = "submit" -> [s EXCEPT !.jobs = Put(@, input.job, NewJob(input.isSole))]
      [] input.kind = "start"  -> OnStart(s, input)
      [] OTHER                 -> IF input.job \in DOMAIN s.jobs THEN Review(OnJob(s, input.job, input), input.job) ELSE s

React(s, input) == Finish(Handle(s, input))
=============================================================================
