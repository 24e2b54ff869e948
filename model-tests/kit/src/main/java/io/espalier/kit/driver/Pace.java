package io.espalier.kit.driver;

import java.time.Duration;
import java.util.function.IntPredicate;

/**
 * Says whether the longest run may go on to a round. Rounds cannot be skipped, so those past 16 bits take real time,
 * and hours if each costs a program more than the last. This is the one place where the driver reads a real clock, and
 * it does not if the rounds were asked for.
 */
final class Pace implements IntPredicate {
    private static final Duration ALLOWANCE = Duration.ofSeconds(60);

    /** Every program gets this far, and by then the pace is known. */
    private static final int CERTAIN_ROUNDS = 1_030;

    /** Before this a slow start may mislead, so only the next stage has to fit. */
    private static final int WARM_ROUNDS = 16_400;

    private final Bounds bounds;
    private final Reach reach;
    private long start;
    private long stageStart;
    private int roundsBeforeStage;
    private int rounds;

    Pace(Bounds bounds, Reach reach) {
        this.bounds = bounds;
        this.reach = reach;
    }

    @Override
    public boolean test(int next) {
        if (bounds.askedRounds().isPresent()) {
            return true;
        } else if (reach.doMessagesGrow()) {
            return false;
        }
        long now = System.nanoTime();
        start = rounds == 0 ? now : start;
        if (next > CERTAIN_ROUNDS) {
            long nanosPerRound = (now - stageStart) / (rounds - roundsBeforeStage);
            int goal = next > WARM_ROUNDS ? bounds.rounds() : next;
            if (now - start + nanosPerRound * (goal - rounds) > ALLOWANCE.toNanos()) {
                reach.noteSlowness();
                return false;
            }
        }
        stageStart = now;
        roundsBeforeStage = rounds;
        rounds = next;
        return true;
    }
}
