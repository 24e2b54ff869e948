package io.espalier.kit.sim;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.kit.check.Violation;
import io.espalier.kit.sim.Action.Verb;
import java.util.Optional;

/**
 * The end of every run. The faults stop, late members catch up, and time runs on until nothing is owed. Then the
 * survivors get some last work, so that no run checks nothing.
 */
final class Healing {
    private static final int PAYLOAD_BYTES = Integer.BYTES;

    private final Simulator simulator;
    private final Cluster cluster;

    Healing(Simulator simulator) {
        this.simulator = simulator;
        this.cluster = simulator.cluster();
    }

    void run() {
        simulator.heal();
        finishAll(false);
        startLastWork();
        finishAll(true);
    }

    private void finishAll(boolean isLastRound) {
        while (true) {
            do {
                simulator.settle();
            } while (cluster.progress() || catchUp());
            Optional<Cluster.Obligation> owed = cluster.owed();
            if (owed.isEmpty()) {
                return;
            }
            if (cluster.mustNeedNoTimer(isLastRound)) {
                requireNoneWaits();
            }
            long next = Math.min(simulator.next(true), owed.get().due());
            if (simulator.now() >= owed.get().due() || next == VirtualClock.NEVER) {
                throw owed.get().failure().get();
            }
            simulator.advanceTo(next, true);
        }
    }

    private void requireNoneWaits() {
        for (Caller caller : cluster.calls().waiting()) {
            if (!caller.overdue) {
                throw Violation.stuck(
                        "NoNeedlessAbort",
                        caller.describeWait()
                                + ", though all have entered and every message has arrived, with no fault");
            }
        }
    }

    /** Returns whether some late member has entered a round that others had. */
    private boolean catchUp() {
        boolean entered = false;
        for (Caller.Group group : cluster.calls().groups()) {
            long last = group.lastRound();
            for (Caller caller : group.members()) {
                entered |= caller.round < last && enter(caller);
            }
        }
        return entered;
    }

    private boolean enter(Caller caller) {
        boolean enters = !caller.waiting && cluster.mayEnter(caller);
        if (enters) {
            cluster.enter(caller, PAYLOAD_BYTES, cluster.patientTimeout());
        }
        return enters;
    }

    private void startLastWork() {
        Ranks failed = cluster.failed();
        if (failed.contains(Tree.ROOT) || simulator.topology.setup().isNamed()) {
            return;
        }
        for (Caller.Group group : cluster.calls().groups()) {
            if (!group.hasMemberOn(failed)) {
                group.members().forEach(caller -> enter(caller));
            }
        }
        int last = Ranks.range(0, simulator.topology.setup().size()).minus(failed).stream()
                .max()
                .orElseThrow();
        simulator.take(Action.of(Verb.SEND, Tree.ROOT, last));
        simulator.take(Action.of(Verb.BROADCAST, last));
    }
}
