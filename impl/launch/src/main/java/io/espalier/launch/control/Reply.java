package io.espalier.launch.control;

import java.util.List;

/** The launcher's answer to a {@link Call}. */
public sealed interface Reply {
    record Done() implements Reply {}

    record Found(List<Call.Entry> entries) implements Reply {}

    /** The world that was asked about, or that was spawned. */
    record World(WorldInfo info) implements Reply {}

    record Missing() implements Reply {}

    /** The job has published that name already. */
    record Taken() implements Reply {}

    record TimedOut() implements Reply {}

    /** The user has been told why, or the job is ending. */
    record Refused() implements Reply {}
}
