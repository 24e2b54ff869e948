package io.espalier.core.job;

import io.espalier.core.machine.Effect;
import io.espalier.core.machine.StoredName;

/** What the {@link Supervisor} has the launcher do. */
public sealed interface JobEffect extends Effect {
    /** Have the world's hosts start its ranks. */
    @StoredName("launch")
    record Launch(int world) implements JobEffect {}

    /** The world does not start: it does not fit, or its job is failing. */
    @StoredName("decline")
    record Decline(int world) implements JobEffect {}

    /** Have the world's hosts end its ranks. */
    @StoredName("stop")
    record Stop(int world) implements JobEffect {}

    /** Have the world's hosts remove all that is left of it. */
    @StoredName("clean")
    record Clean(int world) implements JobEffect {}

    /** Release the world's fences. Its slots are free. */
    @StoredName("free")
    record Free(int world) implements JobEffect {}

    /** Give {@link JobInput.Elapse} after this phase's time, in place of any earlier wait of the job's. */
    @StoredName("wait")
    record Wait(int job, Supervisor.Phase phase) implements JobEffect {}

    /** Tell the client why its job fails. */
    @StoredName("say")
    record Say(int job, Cause cause) implements JobEffect {}

    /** Tell the client that its job has ended. */
    @StoredName("finish")
    record Finish(int job, int status) implements JobEffect {}

    /** Nothing of the job is left. */
    @StoredName("forget")
    record Forget(int job) implements JobEffect {}
}
