package io.espalier.node.time;

/** A clock that stands still while the process has suspended itself, so that no deadline passes meanwhile. */
public final class RunningTime {
    private static volatile State state = new State(0, false, 0);

    private record State(long skipped, boolean stopped, long stoppedAt) {}

    private RunningTime() {}

    /** Like {@link System#nanoTime}, only differences have a meaning. */
    public static long nanos() {
        while (true) {
            State seen = state;
            long now = System.nanoTime();
            State still = state;
            // A suspension may have come between the readings.
            if (seen.skipped == still.skipped && seen.stopped == still.stopped) {
                return (seen.stopped ? seen.stoppedAt : now) - seen.skipped;
            }
        }
    }

    /** Runs the action, whose time does not count. */
    public static synchronized void without(Runnable suspension) {
        State stopped = new State(state.skipped, true, System.nanoTime());
        state = stopped;
        try {
            suspension.run();
        } finally {
            state = new State(stopped.skipped + System.nanoTime() - stopped.stoppedAt, false, 0);
        }
    }
}
