package io.espalier.kit.sim;

import static io.espalier.core.Tree.ROOT;

import io.espalier.kit.sim.Action.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Brings one round of a driven program to a moment near its deadline or its decision, and strikes then. Random steps
 * seldom meet those moments, and they are where a design splits a decision or blames the wrong node.
 */
public final class AimedRound {
    private static final List<Integer> TIMEOUTS = List.of(1_000, 2_000, 3_000);

    /** A call with this timeout outlasts one with any of those. */
    private static final int LONG_TIMEOUT = 20_000;

    /** How long a fault lasts if no deadline is near. */
    private static final int BRIEF_MILLIS = 1_500;

    /** No more rounds begin after this, so that a patient call keeps its time to recover. */
    private static final int LAST_START_MILLIS = 20_000;

    private static final int MOST_ROUNDS = 3;

    /** Where the round stands when the fault strikes. */
    enum Moment {
        /** All have entered, and some have their outcome. */
        DECIDED,
        /** Some members are absent, and all that the others sent has arrived. */
        GATHERING,
        /** All have entered, and their messages are on the way. */
        LAST_ENTRY,
        /** The last members have entered within a millisecond of another's deadline, or in its grace period. */
        AT_DEADLINE,
        /** A deadline has passed without them, and word of that is on the way. */
        PAST_DEADLINE
    }

    /** What then happens. */
    enum Strike {
        /** A member or a relay crashes, and word of it overtakes the messages in flight. */
        CRASH,
        /** A waiting member hears nothing until its call must have ended. */
        SILENCE,
        CANCEL,
        /** Time passes on a sound network. */
        NONE,
        CRASH_ROOT,
        /** One or two nodes crash, and nobody is told for now. */
        UNNOTICED_CRASH,
        SUSPECT,
        DROP,
        /** The messages in flight are copied, and the copies arrive in a later round. */
        COPY;

        boolean isPossible(Set<Fault> faults) {
            return switch (this) {
                case CRASH, CRASH_ROOT, UNNOTICED_CRASH -> faults.contains(Fault.CRASH);
                case SILENCE -> !Silence.among(faults).isEmpty();
                case CANCEL -> faults.contains(Fault.CANCEL);
                case NONE -> true;
                case SUSPECT -> faults.contains(Fault.SUSPECT);
                case DROP -> faults.contains(Fault.DROP);
                case COPY -> faults.contains(Fault.DUPLICATE);
            };
        }
    }

    private record Aim(Moment moment, Strike strike) {}

    private final Moves moves;
    private final Set<Fault> faults;
    private final List<Caller> members;
    private final List<Caller> late = new ArrayList<>();

    private AimedRound(Moves moves, Set<Fault> faults, List<Caller> members) {
        this.moves = moves;
        this.faults = faults;
        this.members = members;
    }

    /** Plays up to three rounds. Successive turns go through every pair of a moment and a strike in the first. */
    public static void play(Moves moves, Set<Fault> faults, long turn) {
        List<Aim> aims = new ArrayList<>();
        for (Moment moment : Moment.values()) {
            for (Strike strike : Strike.values()) {
                boolean needsDeadline = moment == Moment.AT_DEADLINE || moment == Moment.PAST_DEADLINE;
                if (strike.isPossible(faults) && (!needsDeadline || faults.contains(Fault.TIMEOUT))) {
                    aims.add(new Aim(moment, strike));
                }
            }
        }
        Caller.Group group = moves.any(moves.cluster.calls().groups());
        long lastStart = moves.simulator.now() + LAST_START_MILLIS;
        Aim aim = aims.get((int) (turn % aims.size()));
        for (int round = 0; round < MOST_ROUNDS && moves.simulator.now() <= lastStart; round++) {
            new AimedRound(moves, faults, group.members()).play(aim);
            if (moves.cluster.failed().contains(ROOT) || group.hasMemberOn(moves.cluster.failed())) {
                return;
            }
            aim = moves.any(aims);
        }
    }

    private void play(Aim aim) {
        Moment moment = aim.moment();
        List<Caller> order = moves.shuffled(members);
        boolean hasLate = moment != Moment.DECIDED && moment != Moment.LAST_ENTRY && order.size() > 1;
        int lateCount = !hasLate ? 0 : moves.oneIn(2) ? 1 : 1 + moves.random.nextInt(order.size() - 1);
        late.addAll(order.subList(0, lateCount));
        if (faults.contains(Fault.TIMEOUT)) {
            moves.take(Verb.TIMEOUT, moves.any(TIMEOUTS));
        }
        for (Caller caller : order.subList(lateCount, order.size())) {
            enter(caller);
            if (faults.contains(Fault.TIMEOUT) && moves.oneIn(2 * order.size())) {
                moves.take(Verb.TIMEOUT, moves.oneIn(2) ? LONG_TIMEOUT : moves.any(TIMEOUTS));
            }
        }
        reach(moment);
        strike(aim.strike());
        if (moves.oneIn(4)) {
            Strike second = moves.any(List.of(Strike.values()));
            strike(second.isPossible(faults) ? second : Strike.NONE);
        }
        finish();
    }

    private void enter(Caller caller) {
        moves.enter(caller, moves.oneIn(6) ? 0 : Moves.SMALL_BYTES);
    }

    private void reach(Moment moment) {
        switch (moment) {
            case DECIDED -> deliverUntilOutcome();
            case GATHERING -> moves.settle();
            case LAST_ENTRY -> deliverSome(members.size());
            case AT_DEADLINE -> {
                int grace = (int) moves.cluster.calls().graceMillis();
                int offset = moves.any(List.of(-1, -1, 0, 1, grace / 2, grace - 1));
                moves.take(Verb.WAIT, Math.max(0, untilDeadline() + offset));
                enterLate();
                deliverSome(2);
                // The timer fires while the last contribution, or the result, is in flight.
                moves.take(Verb.STALL, 1);
                if (moves.oneIn(2)) {
                    deliverUntilOutcome();
                }
            }
            case PAST_DEADLINE -> {
                moves.take(Verb.WAIT, Math.max(0, untilDeadline() - 1));
                moves.take(faults.contains(Fault.DELAY) ? Verb.STALL : Verb.WAIT, 1);
                if (moves.oneIn(2)) {
                    deliverUntilOutcome();
                } else {
                    deliverSome(2 * members.size());
                }
                if (moves.oneIn(2)) {
                    enterLate();
                }
            }
        }
    }

    private void strike(Strike strike) {
        List<Caller> waiting = waiting();
        // The root usually decides, so it is the others that can be left in the dark.
        Caller victim = moves.any(waiting.isEmpty() ? members : waiting);
        for (Caller other : waiting) {
            victim = victim.node == ROOT && !moves.oneIn(4) ? other : victim;
        }
        switch (strike) {
            case CRASH, SUSPECT -> {
                int node = culprit(victim);
                if (strike == Strike.CRASH) {
                    moves.take(Verb.CRASH, node);
                }
                moves.take(Verb.SUSPECT, ROOT, node);
                announce(node);
            }
            case CRASH_ROOT -> {
                moves.take(Verb.CRASH, ROOT);
                announce(ROOT);
            }
            case UNNOTICED_CRASH -> {
                for (int count = 1 + moves.random.nextInt(2); count > 0; count--) {
                    moves.take(Verb.CRASH, culprit(victim));
                }
                if (moves.oneIn(2)) {
                    moves.take(Verb.WAIT, untilEnd(victim));
                }
            }
            case SILENCE -> moves.any(Silence.among(faults)).impose(moves, victim.node, untilEnd(victim));
            case CANCEL -> moves.cancel(victim);
            case NONE -> moves.take(Verb.WAIT, untilEnd(victim));
            case DROP, COPY -> {
                for (int index = moves.network.size() - 1; index >= 0; index--) {
                    if (!moves.oneIn(4)) {
                        moves.onMessage(strike == Strike.DROP ? Verb.DROP : Verb.DUPLICATE, index);
                    }
                }
            }
        }
    }

    /** Returns a node to lose: not the root, and if possible not the victim, who is to see what comes of it. */
    private int culprit(Caller victim) {
        List<Integer> others = new ArrayList<>();
        for (int node = 1; node < moves.nodes(); node++) {
            if (node != victim.node && moves.simulator.isRunning(node)) {
                others.add(node);
            }
        }
        return others.isEmpty() ? moves.nodes() - 1 : moves.any(others);
    }

    /** Tells most nodes of the loss. What the lost node had sent may never have left its host. */
    private void announce(int lost) {
        for (int node = 1; node < moves.nodes(); node++) {
            if (node != lost && !moves.oneIn(5)) {
                moves.take(Verb.SUSPECT, node, lost);
            }
        }
        boolean losesLastWords = faults.contains(Fault.DROP) && moves.oneIn(3);
        for (int index = moves.network.size() - 1; losesLastWords && index >= 0; index--) {
            if (moves.network.get(index).from() == lost) {
                moves.onMessage(Verb.DROP, index);
            }
        }
    }

    /** Late members sometimes stay away, and waiting ones are sometimes left, so that the next round overtakes them. */
    private void finish() {
        if (!moves.oneIn(3)) {
            enterLate();
        }
        boolean keepsCopies = faults.contains(Fault.REORDER) && moves.simulator.struck.contains(Fault.DUPLICATE);
        if (keepsCopies || moves.oneIn(2)) {
            moves.deliverUntil(() -> keepsCopies && waiting().isEmpty(), keepsCopies);
        } else {
            moves.settle();
        }
        if (!waiting().isEmpty() && !moves.oneIn(4)) {
            moves.take(Verb.WAIT, untilEnd(waiting().get(0)));
        }
    }

    private void enterLate() {
        late.forEach(caller -> enter(caller));
        late.clear();
    }

    private void deliverUntilOutcome() {
        int before = waiting().size();
        moves.deliverUntil(() -> waiting().size() < before, false);
    }

    private void deliverSome(int below) {
        int[] left = {moves.random.nextInt(below)};
        moves.deliverUntil(() -> left[0]-- == 0, false);
    }

    private List<Caller> waiting() {
        List<Caller> waiting = new ArrayList<>(members);
        waiting.removeIf(caller -> !caller.waiting);
        return waiting;
    }

    private int untilDeadline() {
        long first = moves.simulator.now() + LONG_TIMEOUT;
        for (Caller caller : waiting()) {
            first = Math.min(first, caller.deadline);
        }
        return waiting().isEmpty() ? 0 : (int) (first - moves.simulator.now());
    }

    /** Returns the time until the call must have ended, unless that is far off. */
    private int untilEnd(Caller caller) {
        long now = moves.simulator.now();
        boolean isNear = caller.waiting && caller.deadline - now <= TIMEOUTS.get(TIMEOUTS.size() - 1);
        return isNear ? (int) Math.max(1, caller.mustEnd - now) : BRIEF_MILLIS;
    }
}
