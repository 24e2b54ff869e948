package io.espalier.kit.named;

import io.espalier.core.Ranks;
import io.espalier.kit.check.TermChecker;
import io.espalier.kit.check.Violation;
import io.espalier.kit.sim.Action;
import io.espalier.kit.sim.VirtualClock;

/**
 * Holds a named tree to what it promises while each fault strikes one node that it can spare: nobody else is lost, and the
 * root is replaced in time. Once a run does more than that, only safety is checked.
 */
final class Survival {
    private static final long TAKEOVER_MILLIS = 2_000;

    private final TermChecker terms;
    private final long lossMillis;

    private boolean isPromised = true;
    private Ranks victims = Ranks.of();

    /** The root that is down or cut off, or -1. */
    private int awaited = -1;

    private long due = VirtualClock.NEVER;

    Survival(TermChecker terms, long lossMillis) {
        this.terms = terms;
        this.lossMillis = lossMillis;
    }

    /** {@code id} is that of the step's first node. */
    void beforeStep(Action action, int id, boolean canSpare, long now) {
        switch (action.verb()) {
            case CRASH, RESTART, LEAVE, FREEZE, PARTITION -> {
                isPromised &= canSpare && action.nodes().size() == 1;
                victims = victims.union(Ranks.of(id));
                if (terms.members().iterator().nextInt() == id) {
                    awaited = id;
                    due = now + lossMillis + TAKEOVER_MILLIS;
                }
            }
            case THAW, HEAL -> onRecovery();
            case DROP, STALL, CUT, SLOW -> isPromised = false;
            default -> {}
        }
    }

    /** A root that was cut off for about the loss timeout may have accused a standby by then. */
    void onRecovery() {
        isPromised &= awaited < 0;
    }

    void onEnd(int id) {
        if (isPromised && !victims.contains(id)) {
            throw new Violation(
                    "NoInnocentLost", "id " + id + " is out of the tree, though only " + victims + " failed");
        }
    }

    void timePassed(long now, boolean isRunning) {
        if (awaited >= 0 && terms.isLost(awaited) && isRunning) {
            awaited = -1;
        } else if (isPromised && awaited >= 0 && now > due) {
            throw Violation.stuck("OneRoot", "no standby has taken over from id " + awaited + " in time");
        }
    }
}
