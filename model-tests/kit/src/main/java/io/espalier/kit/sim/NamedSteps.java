package io.espalier.kit.sim;

import io.espalier.kit.sim.Action.Verb;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** The moves that a {@link ScheduleGenerator} has in a named tree, besides those on single messages and links. */
final class NamedSteps {
    private static final int GROUPS = 2;
    private static final List<Integer> WAITS = List.of(250, 250, 250, 500, 1_000, 1_750, 2_000, 2_250, 3_000);

    private final Simulator simulator;
    private final Cluster cluster;
    private final Random random;
    private final int nodes;
    private final List<Runnable> moves = new ArrayList<>();

    /** A careful run strikes only a node that the tree can spare. Otherwise most would soon have no tree left. */
    private final boolean isCareful;

    NamedSteps(Simulator simulator, Random random) {
        this.simulator = simulator;
        this.cluster = simulator.cluster();
        this.random = random;
        this.nodes = simulator.topology.nodes();
        this.isCareful = random.nextInt(3) > 0;
    }

    List<Runnable> moves(Set<Fault> faults) {
        add(4 + random.nextInt(10), () -> take(Verb.WAIT, WAITS.get(random.nextInt(WAITS.size()))));
        add(random.nextInt(4), () -> regroup());
        add(3, () -> open());
        add(random.nextInt(3) == 0 ? 1 : 0, () -> take(Verb.RELEASE, node(), 1 + random.nextInt(GROUPS)));
        add(8, () -> take(Verb.ENTER, node(), group(), 0));
        add(random.nextInt(8), () -> enterAll());
        add(random.nextInt(8), () -> take(Verb.SEND, node(), node()));
        add(random.nextInt(12), () -> take(Verb.BROADCAST, node()));
        for (Fault fault : faults) {
            switch (fault) {
                case CRASH -> add(2, () -> strike(Verb.CRASH));
                case RESTART -> add(4, () -> strike(Verb.RESTART));
                case LEAVE -> add(2, () -> strike(Verb.LEAVE));
                case FREEZE -> add(4, () -> freezeOrThaw());
                case PARTITION -> add(4, () -> partitionOrHeal());
                case TIMEOUT -> add(3, () -> take(Verb.FIRE, node()));
                case CANCEL -> add(2, () -> take(Verb.CANCEL, node(), group(), 0));
                default -> {}
            }
        }
        return moves;
    }

    /** Returns whether {@link #moves} has those of this fault. */
    static boolean covers(Fault fault) {
        return switch (fault) {
            case CRASH, RESTART, LEAVE, FREEZE, PARTITION, TIMEOUT, CANCEL -> true;
            default -> false;
        };
    }

    private void regroup() {
        int max = random.nextInt(4) == 0 ? 1 + random.nextInt(nodes) : nodes;
        boolean all = random.nextBoolean();
        for (int node = 0; node < nodes; node++) {
            if (all || random.nextBoolean()) {
                take(Verb.REGROUP, node, 1 + random.nextInt(Math.min(2, max)), max);
            }
        }
    }

    /** The homes follow from the group, so that its nodes can agree on them. Group 1 leaves the first root out. */
    private void open() {
        int group = 1 + random.nextInt(GROUPS);
        List<Integer> homes = group == 1 ? List.of(nodes - 1, nodes / 2) : List.of(0, nodes - 1);
        for (int home : homes) {
            simulator.take(Action.ofGroup(
                    Verb.OPEN, home, group, homes.stream().distinct().toList()));
        }
    }

    private void enterAll() {
        int group = group();
        for (int node = 0; node < nodes; node++) {
            take(Verb.ENTER, node, group, 0);
        }
    }

    private void strike(Verb verb) {
        int node = random.nextBoolean() ? cluster.root() : node();
        if (cluster.canSpare(node) || (!isCareful && random.nextInt(4) == 0)) {
            take(verb, node);
        }
    }

    private void freezeOrThaw() {
        if (simulator.frozen.isEmpty() || random.nextInt(4) == 0) {
            strike(Verb.FREEZE);
        } else {
            take(Verb.THAW, simulator.frozen.nextSetBit(0));
        }
    }

    private void partitionOrHeal() {
        if (simulator.network.isImpaired() && random.nextInt(4) > 0) {
            take(Verb.HEAL);
        } else if (isCareful || random.nextBoolean()) {
            strike(Verb.PARTITION);
        } else {
            take(Verb.PARTITION, cluster.root(), node());
        }
    }

    private void add(int weight, Runnable move) {
        moves.addAll(Collections.nCopies(weight, move));
    }

    private void take(Verb verb, Integer... numbers) {
        simulator.take(Action.of(verb, numbers));
    }

    private int node() {
        return random.nextInt(nodes);
    }

    private int group() {
        return random.nextInt(GROUPS + 1);
    }
}
