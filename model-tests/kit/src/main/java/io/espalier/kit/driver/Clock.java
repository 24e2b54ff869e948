package io.espalier.kit.driver;

import static io.espalier.kit.driver.Arena.NEVER;

import io.espalier.kit.driver.Callers.Seat;

/** Lets time pass in an {@link Arena}, from one timer or deadline to the next. */
record Clock(Arena arena) {
    /** Delivers all that is in flight, oldest first, and what comes of that. Messages for frozen nodes wait. */
    void settle() {
        for (int index = deliverable(); index >= 0; index = deliverable()) {
            arena.deliver(index);
        }
    }

    private int deliverable() {
        return arena.links.oldestTo(node -> !arena.frozen.get(node));
    }

    /** If {@code prompt}, every message arrives before any more time passes. Otherwise none does. */
    void runUntil(long end, boolean prompt) {
        if (prompt) {
            settle();
        }
        while (next() <= end) {
            advanceTo(next(), prompt);
        }
        arena.now = end;
    }

    /** Returns the time of the next thing that is due. */
    long next() {
        long next = NEVER;
        for (int node = 0; node < arena.size; node++) {
            next = Math.min(next, arena.isRunning(node) ? arena.wakes[node] : NEVER);
        }
        for (Seat seat : arena.callers.waiting()) {
            next = Math.min(next, !seat.overdue ? seat.deadline : arena.isRunning(seat.node) ? seat.mustEnd : NEVER);
        }
        return next;
    }

    /** Nothing may be due before this time. */
    void advanceTo(long time, boolean prompt) {
        arena.now = time;
        for (Seat seat : arena.callers.waiting()) {
            if (!seat.overdue && seat.deadline <= time) {
                arena.passDeadline(seat);
            }
        }
        for (int node = 0; node < arena.size; node++) {
            if (arena.isRunning(node) && arena.wakes[node] <= time) {
                arena.tick(node);
            }
        }
        if (prompt) {
            settle();
        }
        for (Seat seat : arena.callers.waiting()) {
            if (arena.isRunning(seat.node)) {
                arena.callers.requireEnded(seat, time);
            }
        }
        arena.transcript.endChapter();
    }
}
