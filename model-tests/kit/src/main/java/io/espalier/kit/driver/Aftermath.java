package io.espalier.kit.driver;

import static io.espalier.core.Tree.ROOT;
import static io.espalier.kit.driver.Arena.NEVER;
import static io.espalier.kit.story.Story.NONE;

import io.espalier.core.Ranks;
import io.espalier.kit.driver.Callers.Seat;
import io.espalier.kit.history.Objection;
import io.espalier.kit.sim.Violation;
import java.util.List;
import java.util.Optional;

/** What follows a schedule: the network heals, and all that the guarantees promise must come about. */
final class Aftermath {
    private static final int PAYLOAD_BYTES = 1;

    private final Arena arena;
    private final Clock clock;

    Aftermath(Arena arena) {
        this.arena = arena;
        this.clock = new Clock(arena);
    }

    void run() {
        arena.healed = arena.now;
        arena.transcript.say(NONE, "the schedule is over" + (arena.struck.isEmpty() ? "" : ", and the network heals"));
        if (!arena.links.side.isEmpty() || !arena.frozen.isEmpty()) {
            arena.silencedUntil = arena.now;
        }
        arena.links.side = Ranks.of();
        for (int node : arena.frozen.stream().toArray()) {
            arena.freeze(node, false);
        }
        if (arena.crashed.contains(ROOT)) {
            arena.declare(Ranks.of(ROOT));
        } else if (!arena.crashed.isEmpty()) {
            arena.declare(arena.crashed);
        }
        arena.transcript.endChapter();
        finishAll();
        startLastWork();
        finishAll();
    }

    /** Whatever the schedule was, this shows that the survivors can go on. So no run checks nothing. */
    private void startLastWork() {
        int last = arena.size - 1;
        while (last >= 0 && !arena.isSurvivor(last)) {
            last--;
        }
        if (last < 0) {
            return;
        }
        for (Seat seat : arena.callers.seats) {
            if (arena.declaration.has(Declaration.FENCE) && arena.callers.isIntact(seat.group, arena.failed())) {
                arena.enter(seat, PAYLOAD_BYTES, Stage.PATIENT_MILLIS);
            }
        }
        if (arena.declaration.has(Declaration.MESSAGES)) {
            arena.post(ROOT, last);
        }
        if (arena.declaration.has(Declaration.BROADCASTS)) {
            arena.broadcast(last);
        }
        arena.healed = arena.now;
    }

    private void finishAll() {
        while (true) {
            do {
                tellLosses();
                clock.settle();
            } while (catchUp());
            List<Seat> waiting = arena.callers.waiting();
            Optional<Objection> owed = arena.judge.undelivered(true).findFirst();
            if (waiting.isEmpty() && owed.isEmpty()) {
                return;
            } else if (!waiting.isEmpty() && arena.struck.isEmpty() && !waiting.get(0).overdue) {
                throw arena.callers.needsTimer(waiting.get(0));
            }
            long next = Math.min(clock.next(), owed.isPresent() ? deliveredBy(owed.orElseThrow()) : NEVER);
            for (Seat seat : waiting) {
                next = Math.min(next, endedBy(seat));
            }
            clock.advanceTo(next, true);
        }
    }

    private long deliveredBy(Objection owed) {
        if (arena.now >= arena.healed + Callers.RECOVERY_MILLIS) {
            throw Violation.stuck(owed.property(), Arena.explain(owed));
        }
        return arena.healed + Callers.RECOVERY_MILLIS;
    }

    private long endedBy(Seat seat) {
        long due = arena.isSurvivor(seat.node) ? arena.callers.mustProgress(seat, arena.healed, arena.failed()) : NEVER;
        if (arena.now >= due) {
            throw arena.callers.stuck(seat, arena.failed());
        }
        return due;
    }

    /** A program's own failure detector may still be declaring losses, and each starts the wait anew. */
    private void tellLosses() {
        for (int node = 0; node < arena.size; node++) {
            if (arena.isRunning(node) && arena.isBehind(node)) {
                arena.healed = arena.now;
                arena.tellLosses(node);
            }
        }
    }

    /** Returns whether some late member has entered a round that others had. */
    private boolean catchUp() {
        boolean entered = false;
        for (Seat seat : arena.callers.seats) {
            if (arena.isRunning(seat.node) && !seat.waiting && seat.round < arena.callers.lastRound(seat.group)) {
                arena.enter(seat, PAYLOAD_BYTES, Stage.PATIENT_MILLIS);
                entered = true;
            }
        }
        return entered;
    }
}
