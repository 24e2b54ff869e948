package io.espalier.kit.sim;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.kit.sim.Action.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;

/**
 * Steps that take a driven program to where a word, a table or a buffer of real code ends, or into a well-known trap.
 * Each keeps every other quantity small. A step for a protocol or a fault that the program does not declare is skipped.
 */
public final class Openings {
    /** Long enough for a message to be missed and repeated. */
    private static final int BRIEF_MILLIS = 600;

    private static final int TIMEOUT_MILLIS = 1_000;

    /** Ten hours, so that no deadline ends an outage. */
    private static final int PATIENCE_MILLIS = 36_000_000;

    private static final List<Integer> OUTAGE_SECONDS = List.of(10, 35, 70, 140, 320, 1_000, 4_000);

    /** An outage grows while it takes no more inputs than this, or ten times as many up to the usual length. */
    private static final int OUTAGE_INPUTS = 12_000;

    private static final int USUAL_OUTAGE_SECONDS = 140;
    private static final int MOST_IN_FLIGHT = 4_000;
    private static final List<Integer> ROUND_STAGES = List.of(260, 1_030, 4_100, 8_200, 16_400, 32_800);
    private static final int MOST_COPIES = 8;

    /** What befalls some nodes in a round that all others enter. */
    public enum Fate {
        LATE,
        COPIED,
        SILENCED,
        ABSENT,
        CANCELS,
        CRASHES,
        /** They crash, and a deadline passes before anybody is told. */
        VANISHES;

        public boolean isPossible(Set<Fault> faults) {
            return switch (this) {
                case LATE -> true;
                case COPIED -> faults.contains(Fault.DUPLICATE);
                case SILENCED -> !Silence.among(faults).isEmpty();
                case ABSENT -> faults.contains(Fault.TIMEOUT);
                case CANCELS -> faults.contains(Fault.CANCEL);
                case CRASHES -> faults.contains(Fault.CRASH);
                case VANISHES -> faults.contains(Fault.CRASH) && faults.contains(Fault.TIMEOUT);
            };
        }
    }

    private final Moves moves;
    private final Set<Fault> faults;
    private final List<Caller> world;
    private final Caller last;

    public Openings(Moves moves, Set<Fault> faults) {
        this.moves = moves;
        this.faults = faults;
        this.world = moves.world();
        this.last = world.get(world.size() - 1);
    }

    // Nodes

    /** Node 1 is lost while the last node waits in a group that it relays for. */
    public void lostRelay() {
        List<Caller> members = moves.cluster.calls().members(1);
        if (!members.isEmpty()) {
            moves.enter(members.get(members.size() - 1), Moves.SMALL_BYTES);
            moves.settle();
            moves.take(Verb.CRASH, 1);
            moves.take(Verb.SUSPECT, ROOT, 1);
        }
    }

    /** Only the last node can be {@code SILENCED}. */
    public void befall(Fate fate, Ranks victims) {
        List<Caller> struck = new ArrayList<>(world);
        struck.removeIf(caller -> !victims.contains(caller.node));
        // One other member stays away, or the round would be over before the fault matters.
        Ranks bystander = Ranks.of(last.node / 2);
        switch (fate) {
            case LATE -> enterAllBut(victims);
            case COPIED -> {
                struck.forEach(caller -> moves.enter(caller, Moves.SMALL_BYTES));
                for (int index = moves.network.size() - 1; index >= 0; index--) {
                    moves.onMessage(Verb.DUPLICATE, index);
                }
                enterAllBut(bystander);
            }
            case SILENCED -> silenceBothWays(Moves.SMALL_BYTES);
            case ABSENT, VANISHES -> {
                moves.take(Verb.TIMEOUT, TIMEOUT_MILLIS);
                enterAllBut(victims);
                if (fate == Fate.VANISHES) {
                    victims.forEach(node -> moves.take(Verb.CRASH, node));
                }
                awaitTimeout();
            }
            case CANCELS -> {
                enterAllBut(bystander);
                struck.forEach(caller -> moves.cancel(caller));
            }
            case CRASHES -> {
                enterAllBut(victims);
                victims.forEach(node -> moves.take(Verb.CRASH, node));
            }
        }
        moves.settle();
    }

    /** Then delivers what they have sent. */
    private void enterAllBut(Ranks nodes) {
        for (Caller caller : world) {
            if (!nodes.contains(caller.node)) {
                moves.enter(caller, Moves.SMALL_BYTES);
            }
        }
        moves.settle();
    }

    private void awaitTimeout() {
        moves.take(Verb.WAIT, TIMEOUT_MILLIS + (int) moves.cluster.calls().graceMillis());
    }

    /** Two rounds, in which the last node's data, and then its result, must be sent again. */
    private void silenceBothWays(int bytes) {
        List<Silence> silences = Silence.among(faults);
        for (int round = 0; round < 2 && !silences.isEmpty(); round++) {
            beginRound(round > 0, bytes);
            silences.get(0).impose(moves, last.node, BRIEF_MILLIS);
            moves.take(Verb.WAIT, BRIEF_MILLIS);
        }
    }

    /** All enter and the last node posts. What it sends is left in flight, or else what the root then sends. */
    private void beginRound(boolean upToDecision, int bytes) {
        for (Caller caller : world.subList(1, world.size())) {
            moves.enter(caller, caller.node == last.node ? bytes : Moves.SMALL_BYTES);
        }
        if (upToDecision) {
            moves.settle();
        }
        moves.enter(world.get(ROOT), world.size() == 1 ? bytes : Moves.SMALL_BYTES);
        post(upToDecision ? ROOT : last.node, bytes > Moves.SMALL_BYTES ? bytes : 0, 0);
    }

    private void post(int from, int bytes, int more) {
        moves.take(Verb.SEND, from, from == ROOT ? last.node : ROOT, bytes, more);
        moves.take(Verb.BROADCAST, from, bytes, more);
    }

    // Decisions

    /** The round completes, and the last member hears nothing of it until its call must have ended. */
    public void unheardDecision(Silence silence) {
        moves.take(Verb.TIMEOUT, TIMEOUT_MILLIS);
        beginRound(true, Moves.SMALL_BYTES);
        silence.impose(
                moves, last.node, TIMEOUT_MILLIS + (int) moves.cluster.calls().graceMillis());
    }

    /** The last member misses the result, and first hears of the next round, which the root cancels. */
    public void overtakenDecision(Silence silence) {
        beginRound(true, Moves.SMALL_BYTES);
        silence.impose(moves, last.node, 0);
        moves.enter(world.get(ROOT), Moves.SMALL_BYTES);
        moves.cancel(world.get(ROOT));
        moves.settle();
    }

    // Payloads

    /** A round for each size, in which one member brings that much. */
    public void payloads(List<Integer> sizes) {
        for (int bytes : sizes) {
            int large = moves.any(world).node;
            for (Caller caller : moves.shuffled(world)) {
                moves.enter(caller, caller.node == large ? bytes : Moves.SMALL_BYTES);
            }
            post(large, bytes, 0);
            moves.settle();
        }
    }

    /** What is kept to be sent again often has a buffer of its own. */
    public void repeatedPayload(int bytes) {
        silenceBothWays(bytes);
    }

    /** So many posts and broadcasts at once, of which the first are lost if they may be. */
    public void burst(int count) {
        post(last.node, 0, count - 1);
        if (moves.network.size() > 0 && moves.oneIn(2)) {
            moves.onMessage(Verb.DROP, 0);
        }
        moves.settle();
    }

    // Rounds

    /** Goes in stages, and asks before each whether to go on to that round. */
    public void rounds(int most, IntPredicate mayGoTo) {
        for (int stage = 0; Rounds.lowestRound(world) < most; stage++) {
            int round = stage < ROUND_STAGES.size() ? Math.min(most, ROUND_STAGES.get(stage)) : most;
            if (!mayGoTo.test(round)) {
                return;
            }
            moves.take(Verb.ROUNDS, round);
            if (Rounds.lowestRound(world) < round) {
                return;
            }
        }
    }

    /** Copies of the first round's messages arrive so many rounds later, when all have entered or only the root. */
    public void lateCopies(int rounds, boolean allEnter) {
        world.forEach(caller -> moves.enter(caller, Moves.SMALL_BYTES));
        for (int copies = 0; copies < MOST_COPIES && copies < moves.network.size(); copies++) {
            // Each copy stays behind, so the first message past them is one that has not been copied.
            moves.onMessage(Verb.DUPLICATE, copies);
            moves.onMessage(Verb.DELIVER, copies);
        }
        moves.take(Verb.ROUNDS, rounds);
        world.subList(0, allEnter ? world.size() : 1).forEach(caller -> moves.enter(caller, Moves.SMALL_BYTES));
        moves.settle();
    }

    /** The last member misses so many rounds. It catches up when the network heals. */
    public void lag(int rounds) {
        moves.take(Verb.TIMEOUT, TIMEOUT_MILLIS);
        for (int round = 0; round < rounds; round++) {
            enterAllBut(Ranks.of(last.node));
            if (faults.contains(Fault.TIMEOUT)) {
                awaitTimeout();
            } else {
                moves.cancel(world.get(ROOT));
                moves.settle();
            }
        }
    }

    // Time

    /** A round waits while the clock passes this time, and later ones need their timers beyond it. */
    public void clock(long millis, boolean afterRound) {
        moves.take(Verb.ROUNDS, afterRound ? 1 : 0);
        moves.settle();
        moves.take(Verb.CLOCK, (int) (millis / 1_000));
        enterAllBut(Ranks.of(last.node));
        moves.take(Verb.WAIT, 1_000);
        moves.enter(last, Moves.SMALL_BYTES);
        moves.settle();
        silenceBothWays(Moves.SMALL_BYTES);
    }

    /** The clock stops a few seconds short of this time, for the deadlines of later steps to lie around it. */
    public void clockBefore(long millis) {
        moves.settle();
        moves.take(Verb.CLOCK, (int) (millis / 1_000) - moves.random.nextInt(3));
    }

    /** Later calls outlast any outage. */
    public void patience() {
        moves.take(Verb.PATIENCE, PATIENCE_MILLIS);
    }

    /**
     * The last node is silenced in mid-round, for as long as the program's ticks make affordable.
     *
     * @param inputs counts the inputs that programs are given
     */
    public void outage(Silence silence, boolean afterDecision, int mostSeconds, LongSupplier inputs) {
        beginRound(afterDecision, Moves.SMALL_BYTES);
        silence.begin(moves, last.node);
        long before = inputs.getAsLong();
        int passed = 0;
        for (int seconds : OUTAGE_SECONDS) {
            long affordable = (long) passed * OUTAGE_INPUTS * (seconds <= USUAL_OUTAGE_SECONDS ? 10 : 1);
            boolean isTooDear = (inputs.getAsLong() - before) * seconds > affordable
                    || (long) moves.network.size() * seconds > (long) passed * MOST_IN_FLIGHT;
            if (seconds > mostSeconds || (passed > 0 && isTooDear)) {
                break;
            }
            silence.last(moves, last.node, 1_000 * (seconds - passed));
            passed = seconds;
        }
        silence.end(moves, last.node);
    }
}
