package io.espalier.kit.sim;

import io.espalier.core.daemon.Step;

/** Watches a run, to trace or draw it. */
public interface Observer {
    Observer NONE = new Observer() {};

    /** Called before a step of the schedule that is not skipped. */
    default void action(Action action) {}

    /** Called when the schedule is over and the faults stop. */
    default void healing() {}

    /** Called after each round of ticks in the healing. */
    default void heartbeat() {}

    default void step(Step step) {}
}
