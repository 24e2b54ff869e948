package io.espalier.core.job;

import io.espalier.core.machine.Input;
import io.espalier.core.machine.StoredName;

/** An input of the {@link Supervisor} that concerns one job. It is ignored once that is forgotten. */
public sealed interface JobInput extends Input {
    int job();

    /** What a rank has done. {@code MISS} says that a fence has waited for it after its exit. */
    enum Event {
        JOIN,
        FINALIZE,
        ABORT,
        MISS,
        EXIT,
        SIGNAL
    }

    /** The ranks of a job's worlds are numbered on from each other. */
    @StoredName("rank")
    record OfRank(int job, int rank, Event event, int code, String text) implements JobInput {}

    /** The job cannot go on, through no fault of a rank's. */
    @StoredName("fail")
    record Fail(int job, Cause.Reason reason, int status, String text) implements JobInput {}

    /** The client wants the job ended now, or is gone. */
    @StoredName("interrupt")
    record Interrupt(int job, String text) implements JobInput {}

    /** The job's latest wait is over. It is busy if output was on its way to the reader meanwhile. */
    @StoredName("elapse")
    record Elapse(int job, boolean isBusy) implements JobInput {}

    /** The host has finished that stage of the world. */
    @StoredName("done")
    record Done(int job, int world, int host, Supervisor.Stage stage) implements JobInput {}
}
