package io.espalier.node;

import io.espalier.core.Ranks;
import io.espalier.core.fence.Progress;
import java.util.Locale;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/**
 * How far the open round had come at one node. It covers the members at or below that node, so the root's covers all.
 * Word of a subtree that is only partly in reaches the root within a few heartbeats.
 */
public final class FenceStatus {
    private final long round;
    private final String phase;
    private final Ranks done;
    private final Ranks awaited;

    FenceStatus(Progress progress) {
        this.round = progress.round();
        this.phase = progress.phase().name().toLowerCase(Locale.ROOT).replace('_', ' ');
        this.done = progress.done();
        this.awaited = progress.awaited();
    }

    /** Returns the first round that this node does not know to be decided. */
    public long round() {
        return round;
    }

    /**
     * Returns {@code "idle"}, {@code "gathering"}, {@code "awaiting decision"}, {@code "aborting"} or {@code "ended"},
     * after which no round can complete. More phases may be added.
     */
    public String phase() {
        return phase;
    }

    /** Returns the members known to have entered the round. */
    public Ranks done() {
        return done;
    }

    /** Returns the other members. */
    public Ranks awaited() {
        return awaited;
    }

    @Override
    public String toString(@GuardSatisfied FenceStatus this) {
        return "round " + round + ", " + phase + ": done " + done + ", awaited " + awaited;
    }
}
