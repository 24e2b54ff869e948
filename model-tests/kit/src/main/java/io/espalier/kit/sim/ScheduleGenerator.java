package io.espalier.kit.sim;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.machine.Operation;
import io.espalier.kit.sim.Action.Verb;
import io.espalier.kit.sim.Network.Packet;
import io.espalier.kit.sim.Recipe.Callers;
import io.espalier.node.wire.Wire;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/** Makes up a run's steps one at a time, looking at what is in flight and who is waiting. */
final class ScheduleGenerator {
    private static final int STEPS_PER_LOSS = 40;
    private static final int SMALL_BYTES = 6;
    private static final List<Integer> PAUSES = List.of(0, 0, 100, 250, 500, 900, 1_000, 2_000, 4_000);
    private static final List<Integer> TIMEOUTS = List.of(1_000, 2_000, 3_000);
    private static final List<Integer> LATENCIES = List.of(10, 100, 300, 1_000);
    private static final List<Integer> SILENCES = List.of(5_000, 10_000, 10_000, 12_000, 15_000);
    private static final int LONGEST_WAIT = 4_000;
    private static final List<Integer> IDLE_TIMES = List.of(250, 250, 1_000, 4_000, 0);

    /** After this no more time passes, so that a patient call never meets its deadline before its time to recover. */
    private static final long LAST_PAUSE_MILLIS = 30_000;

    private final Recipe recipe;
    private final Simulator simulator;
    private final Network network;
    private final Cluster cluster;
    private final Random random;
    private final int nodes;
    private final boolean hasPrograms;
    private final boolean reduces;

    /** Each move as often as its weight. */
    private final List<Runnable> moves = new ArrayList<>();

    /** Messages to this node tend to stay in flight, as copies do, so that they arrive in a later round. */
    private int slowNode;

    private long lastPause = LAST_PAUSE_MILLIS;
    private int paused = -1;
    private int step;

    ScheduleGenerator(Recipe recipe, Simulator simulator) {
        this.recipe = recipe;
        this.simulator = simulator;
        this.network = simulator.network;
        this.cluster = simulator.cluster();
        this.random = Recipe.random(recipe.seed(), 0);
        this.nodes = simulator.topology.nodes();
        this.hasPrograms = recipe.callers() == Callers.USERS_PROGRAMS;
        this.reduces = recipe.callers() == Callers.ON_NODES && recipe.seed() % 3 == 0;
    }

    void run() {
        if (recipe.callers() == Callers.ON_DRIVEN_PROGRAMS) {
            recipe.opening().accept(new Moves(simulator, Recipe.random(recipe.seed(), 1)));
            lastPause += cluster.calls().waiting().isEmpty() ? simulator.now() : 0;
        }
        slowNode = random.nextInt(2 * nodes);
        for (Work work : recipe.work()) {
            addWork(work);
        }
        boolean isNamed = recipe.callers() == Callers.ON_NAMED_NODES;
        if (isNamed) {
            moves.addAll(new NamedSteps(simulator, random).moves(recipe.faults()));
        }
        for (Fault fault : recipe.faults()) {
            if (!isNamed || !NamedSteps.covers(fault)) {
                addFault(fault);
            }
        }
        if (hasPrograms) {
            schedulePrograms();
        } else {
            scheduleCalls();
        }
    }

    private void scheduleCalls() {
        boolean onNodes = recipe.callers() == Callers.ON_NODES;
        add(onNodes ? 3 : 0, () -> take(Verb.TICK, node()));
        add(onNodes && !has(Fault.TIMEOUT) ? (oneIn(4) ? 2 : 0) : 1 + random.nextInt(10), () -> pause(Verb.WAIT));
        // A short timeout may end a call that would hang, so some runs have only the deadlines that steps bring about.
        if (has(Fault.TIMEOUT) && !simulator.topology.setup().isNamed() && (!onNodes || random.nextBoolean())) {
            add(2, () -> take(Verb.TIMEOUT, any(TIMEOUTS)));
            take(Verb.TIMEOUT, any(TIMEOUTS));
        }
        int eagerness = onNodes || random.nextBoolean() ? 7 : 5;
        int last = recipe.length();
        for (step = 0; step < last; step++) {
            if (network.size() > 0 && random.nextInt(10) < eagerness + (network.size() > nodes ? 2 : 0)) {
                deliver(oneIn(6));
            } else {
                any(moves).run();
            }
            // Little is left to test once the root is gone.
            if (step % STEPS_PER_LOSS == 0 && cluster.failed().contains(Tree.ROOT)) {
                last = Math.min(last, step + STEPS_PER_LOSS);
            }
        }
    }

    /** Faults are rare enough for the programs to get on, and time passes only when nothing else can happen. */
    private void schedulePrograms() {
        int stepsPerFault = any(List.of(5, 15, 50));
        int programsShare = 1 + random.nextInt(9);
        for (step = 0; step < recipe.length(); step++) {
            List<Action> ready = cluster.readySteps();
            boolean canDeliver = firstDeliverable(0, packet -> true) >= 0;
            if (!moves.isEmpty() && oneIn(stepsPerFault)) {
                any(moves).run();
            } else if (!ready.isEmpty() && (!canDeliver || random.nextInt(10) < programsShare)) {
                Action chosen = any(ready);
                simulator.take(chosen.at(0) == slowNode && !oneIn(6) ? any(ready) : chosen);
            } else if (canDeliver) {
                deliver(oneIn(20) || (ready.isEmpty() && firstDeliverable(0, packet -> !isSlow(packet)) < 0));
            } else if (paused >= 0) {
                take(Verb.IDLE, any(LATENCIES));
                pauseOrResume();
            } else if (cluster.owed().isEmpty() || simulator.next(true) == VirtualClock.NEVER) {
                return;
            } else {
                take(Verb.IDLE, moves.isEmpty() ? 0 : any(IDLE_TIMES));
            }
        }
    }

    private void addWork(Work work) {
        switch (work) {
            case FENCE -> add(10 + random.nextInt(30), () -> call(Verb.ENTER));
            case JOBS, GROUPS -> {
                add(20, () -> call(Verb.ENTER));
                add(recipe.groups().isEmpty() ? 0 : 4, () -> open(work == Work.JOBS ? Verb.LAUNCH : Verb.OPEN));
            }
            case RELEASE -> add(1, () -> take(Verb.RELEASE, node(), groupNumber()));
            case MESSAGES, FAMILIES -> add(8, () -> send());
            case BROADCASTS -> add(5, () -> take(Verb.BROADCAST, node()));
            case GROWTH -> add(3, () -> take(Verb.GROW, node() + 1));
            case ABORTING -> add(1, () -> take(Verb.USE_DIRECT_BROADCASTS));
        }
    }

    private void addFault(Fault fault) {
        switch (fault) {
            case REORDER -> add(3, () -> onMessage(Verb.DELAY));
            case DUPLICATE -> add(8, () -> onMessage(Verb.DUPLICATE));
            case DROP -> add(6, () -> onMessage(Verb.DROP));
            case DELAY -> {
                add(3, () -> slowNode = random.nextInt(2 * nodes));
                add(hasPrograms ? 0 : recipe.callers() == Callers.ON_DRIVEN_PROGRAMS ? 6 : 1, () -> pause(Verb.STALL));
            }
            case PARTITION -> add(4, () -> partition());
            case ONE_WAY -> {
                add(2, () -> impairLink(Verb.CUT));
                add(recipe.callers() == Callers.ON_NODES ? 1 : 0, () -> deafen());
            }
            case SLOW_LINK -> add(2, () -> impairLink(Verb.SLOW));
            case FREEZE -> {
                add(4, () -> freezeOrThaw());
                add(hasPrograms ? 0 : 1, () -> suspect());
            }
            case SLOW_RECEIVER -> add(2, () -> pauseOrResume());
            case CRASH -> {
                add(2, () -> lose(Verb.CRASH));
                add(hasPrograms ? 0 : 4, () -> suspect());
            }
            case LEAVE -> {
                add(2, () -> lose(Verb.LEAVE));
                add(oneIn(3) ? 10 : 0, () -> closeAfterDecision());
            }
            case RESTART -> add(2, () -> lose(Verb.RESTART));
            case SUSPECT -> add(3, () -> suspect());
            case TIMEOUT -> addTimeouts();
            case CANCEL -> add(2, () -> call(Verb.CANCEL));
            case OVERFLOW -> {} // It decides the payloads' sizes.
        }
    }

    private void addTimeouts() {
        if (hasPrograms) {
            add(2, () -> take(Verb.FIRE, node()));
        } else if (recipe.callers() == Callers.ON_NODES) {
            add(3, () -> call(Verb.DEADLINE));
            add(3, () -> call(Verb.EXPIRE));
            add(3, () -> take(Verb.CONCLUDE, random.nextInt(recipe.groups().size() + 1)));
        }
    }

    private void add(int weight, Runnable move) {
        moves.addAll(Collections.nCopies(weight, move));
    }

    // The network

    private boolean isSlow(Packet packet) {
        return packet.isCopy() || packet.to() == slowNode;
    }

    private void deliver(boolean evenSlow) {
        int start = has(Fault.REORDER) || !oneIn(3) ? random.nextInt(network.size()) : 0;
        int index = firstDeliverable(start, packet -> evenSlow || !isSlow(packet));
        if (index >= 0) {
            Packet packet = network.get(index);
            simulator.take(network.name(
                    Verb.DELIVER,
                    has(Fault.REORDER)
                            ? index
                            : firstDeliverable(0, other -> other.is(Action.ANY, packet.from(), packet.to()))));
        }
    }

    /** Goes round from the start, and returns -1 if there is none. */
    private int firstDeliverable(int start, Predicate<Packet> test) {
        for (int offset = 0; offset < network.size(); offset++) {
            int index = (start + offset) % network.size();
            if (test.test(network.get(index)) && simulator.isDeliverable(network.get(index))) {
                return index;
            }
        }
        return -1;
    }

    private void onMessage(Verb verb) {
        if (network.size() > 0) {
            simulator.take(network.name(verb, random.nextInt(network.size())));
        }
    }

    private void partition() {
        if (random.nextBoolean()) {
            impair(Verb.PARTITION, node());
        } else {
            impair(Verb.PARTITION, node(), node());
        }
    }

    /** A link that is in use is the one worth breaking. */
    private void impairLink(Verb verb) {
        if (network.size() > 0) {
            Packet packet = network.get(random.nextInt(network.size()));
            if (verb == Verb.CUT) {
                impair(verb, packet.from(), packet.to());
            } else {
                impair(verb, packet.from(), packet.to(), any(LATENCIES));
            }
        }
    }

    /** Cuts all links to a node, or some, for about as long as it takes to doubt, to suspect or to give up. */
    private void deafen() {
        if (simulator.now() >= lastPause || !mayLose()) {
            return;
        }
        int deaf = node();
        boolean fully = random.nextBoolean();
        for (int from = 0; from < nodes; from++) {
            if (from != deaf && (fully || oneIn(3))) {
                take(Verb.CUT, from, deaf);
            }
        }
        for (int left = any(SILENCES) + 250 * (random.nextInt(5) - 2); left > 0; left -= LONGEST_WAIT) {
            take(Verb.WAIT, Math.min(left, LONGEST_WAIT));
        }
        if (!oneIn(4)) {
            take(Verb.HEAL);
        }
    }

    private void impair(Verb verb, Integer... numbers) {
        simulator.take(network.isImpaired() && !oneIn(4) ? Action.of(Verb.HEAL) : Action.of(verb, numbers));
    }

    private void pause(Verb verb) {
        if (simulator.now() < lastPause) {
            take(verb, any(PAUSES));
        }
    }

    // Nodes

    private void freezeOrThaw() {
        if (simulator.frozen.isEmpty() || oneIn(4)) {
            take(Verb.FREEZE, node());
        } else {
            take(Verb.THAW, simulator.frozen.nextSetBit(0));
        }
    }

    private void pauseOrResume() {
        int resumed = paused;
        paused = resumed < 0 ? node() : -1;
        take(resumed < 0 ? Verb.PAUSE : Verb.RESUME, Math.max(paused, resumed));
    }

    /** Losing the root ends all that there is to test, so it is rare, and users' programs are spared it. */
    private void lose(Verb verb) {
        int node = node();
        if (simulator.topology.setup().isNamed()) {
            take(verb, oneIn(3) ? cluster.root() : node); // The cluster skips what the tree would not outlast.
        } else if (mayLose() && (node > 0 || (!hasPrograms && random.nextInt(recipe.length()) < STEPS_PER_LOSS))) {
            take(verb, node);
        }
    }

    /** As a program does whose last call is a fence. */
    private void closeAfterDecision() {
        if (firstDeliverable(0, packet -> packet.kind().equals("decision")) >= 0) {
            take(Verb.LEAVE, Tree.ROOT);
        }
    }

    /** Two losses may come at once, and more only as the run goes on, or a long run would soon have no nodes left. */
    private boolean mayLose() {
        return cluster.failed().size() < 2 + 2 * step / Math.max(STEPS_PER_LOSS, recipe.length());
    }

    private void suspect() {
        int node = oneIn(3) ? Tree.ROOT : node();
        Ranks failed = cluster.failed();
        Ranks suspects = cluster.suspectable(node)
                .filter(peer -> failed.contains(peer)
                        || (peer > 0 && mayLose() && (simulator.frozen.get(peer) || has(Fault.SUSPECT))));
        if (!suspects.isEmpty()) {
            take(Verb.SUSPECT, node, suspects.stream().toArray()[random.nextInt(suspects.size())]);
        }
    }

    // Calls

    /** Half go the same way, so that a stream has several messages in flight. */
    private void send() {
        int size = simulator.topology.setup().size();
        boolean usual = random.nextBoolean();
        take(Verb.SEND, usual ? size - 1 : node(), usual ? size / 3 : node());
    }

    private void open(Verb verb) {
        int index = random.nextInt(recipe.groups().size());
        List<Integer> homes = recipe.groups().get(index);
        simulator.take(Action.ofGroup(
                verb,
                node(),
                index + 1,
                verb == Verb.OPEN ? homes.stream().distinct().toList() : homes));
    }

    private int groupNumber() {
        return 1 + random.nextInt(recipe.groups().size() + 1);
    }

    private void call(Verb verb) {
        List<Caller.Group> groups = cluster.calls().groups();
        int first = recipe.work().contains(Work.FENCE) || groups.size() == 1 ? 0 : 1;
        List<Caller> members =
                groups.get(first + random.nextInt(groups.size() - first)).members();
        int member = random.nextInt(members.size());
        // The next member for whom the step means something, if there is one.
        for (int left = members.size(); left > 0 && members.get(member).waiting == (verb == Verb.ENTER); left--) {
            member = (member + 1) % members.size();
        }
        Caller caller = members.get(member);
        int last = verb == Verb.ENTER ? payloadBytes() : oneIn(8) ? 1 : 0;
        if (verb != Verb.ENTER || !reduces || !reduce(caller)) {
            take(verb, caller.node, caller.group.number(), member, last);
        }
    }

    /** Returns whether the call is a reduction. A round's members agree on that, and on its form, but for a rare one. */
    private boolean reduce(Caller caller) {
        long round = recipe.seed() + 1000L * caller.group.number() + caller.round;
        SplittableRandom choice = new SplittableRandom(oneIn(24) ? random.nextLong() : round);
        if (choice.nextInt(4) == 0) {
            return false;
        }
        int operation = choice.nextBoolean()
                ? Wire.OPERATIONS.indexOf(Operation.DOUBLE_SUM)
                : choice.nextInt(Wire.OPERATIONS.size());
        take(Verb.REDUCE, caller.node, caller.group.number(), caller.member, choice.nextInt(4), operation);
        return true;
    }

    private int payloadBytes() {
        return has(Fault.OVERFLOW) && oneIn(3) ? Topology.LARGE_BYTES : oneIn(4) ? 0 : SMALL_BYTES;
    }

    private void take(Verb verb, Integer... numbers) {
        simulator.take(Action.of(verb, numbers));
    }

    private boolean has(Fault fault) {
        return recipe.faults().contains(fault);
    }

    private int node() {
        return random.nextInt(nodes);
    }

    private boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
