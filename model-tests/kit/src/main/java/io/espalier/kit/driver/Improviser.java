package io.espalier.kit.driver;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.daemon.Setup;
import io.espalier.kit.driver.Callers.Seat;
import io.espalier.kit.driver.Links.Packet;
import io.espalier.kit.sim.Action;
import io.espalier.kit.sim.Action.Verb;
import io.espalier.kit.sim.Script;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Makes up one run for driven programs, step by step. Each run has its own few kinds of work and of fault. */
final class Improviser {
    private static final int MOST_NODES = 7;
    private static final List<Shape> SHAPES =
            List.of(Shape.radix(1), Shape.radix(2), Shape.radix(3), Shape.binomial(), Shape.slurm(2), Shape.flat());
    private static final List<Integer> PAUSES = List.of(0, 0, 100, 250, 500, 900, 1_000, 2_000, 4_000);
    private static final List<Integer> TIMEOUTS = List.of(1_000, 2_000, 3_000);

    /** After this no more time passes, so that a patient call never meets its deadline before its time to recover. */
    private static final long LAST_PAUSE_MILLIS = 30_000;

    final Setup setup;

    /** The steps that set the scene. */
    final List<Action> scene = new ArrayList<>();

    private final Random random;
    private final Set<Fault> faults = EnumSet.noneOf(Fault.class);
    private final List<String> work = new ArrayList<>();
    private final int rounds;
    private final int slowNode;

    Improviser(Trial.Plan plan, long run, Declaration declaration, Set<Fault> allowed) {
        Random dice = new Random(new SplittableRandom(plan.seed() * 1_000_003 + run).nextLong());
        // The first runs are the smallest, so the first failure usually is small too.
        int most = (int) Math.min(MOST_NODES, 3 + run / 100);
        int size = run % 50 == 10 && !plan.mixed() ? 1 : 2 + dice.nextInt(most - 1);
        Shape shape = SHAPES.get(dice.nextInt(SHAPES.size()));
        this.random = dice;
        this.setup =
                Script.setup(size, plan.shape().orElse(shape), dice.nextInt(3) == 0 ? Release.DIRECT : Release.TREE);
        this.rounds = 2 + dice.nextInt(3);
        this.slowNode = dice.nextInt(2 * size);
        int odds = run < 5 ? 0 : List.of(0, 15, 30, 30, 50, 50, 100).get(dice.nextInt(7));
        for (Fault fault : Fault.values()) {
            if (dice.nextInt(100) < odds && allowed.contains(fault)) {
                faults.add(fault);
            }
        }
        for (String protocol : declaration.protocols()) {
            if (declaration.protocols().size() == 1 || dice.nextInt(3) > (protocol.equals(Declaration.FENCE) ? 0 : 1)) {
                work.add(protocol);
            }
        }
        if (plan.mixed()) {
            List<Integer> nodes = someNodes(dice, size, 1 + dice.nextInt(size - 1));
            nodes.stream().sorted().forEachOrdered(node -> scene.add(Action.of(Verb.BUILTIN, node)));
        }
        for (int job = 1; work.contains(Declaration.GROUPS) && job <= 2; job++) {
            List<Integer> numbers = new ArrayList<>(List.of(0, job));
            numbers.addAll(someNodes(dice, size, 1 + dice.nextInt(size)));
            scene.add(new Action(Verb.LAUNCH, "", numbers));
        }
    }

    private static List<Integer> someNodes(Random dice, int size, int count) {
        List<Integer> nodes = new ArrayList<>(IntStream.range(0, size).boxed().toList());
        Collections.shuffle(nodes, dice);
        return nodes.subList(0, count);
    }

    void play(Stage stage) {
        List<Runnable> moves = new ArrayList<>();
        add(moves, 12, () -> onLink(stage, Verb.DELIVER));
        add(moves, random.nextInt(3) + (faults.contains(Fault.TIMEOUT) ? 1 : 0), () -> pause(stage, Verb.WAIT));
        if (work.contains(Declaration.FENCE) || work.contains(Declaration.GROUPS)) {
            add(moves, 2 + random.nextInt(8), () -> enter(stage));
        }
        if (work.contains(Declaration.MESSAGES)) {
            add(moves, 2, () -> stage.take(Action.of(Verb.SEND, node() / 2, node())));
        }
        if (work.contains(Declaration.BROADCASTS)) {
            add(moves, 2, () -> stage.take(Action.of(Verb.BROADCAST, node())));
        }
        for (Fault fault : faults) {
            add(moves, 1 + random.nextInt(2), () -> strike(stage, fault));
        }
        if (faults.contains(Fault.TIMEOUT)) {
            stage.take(Action.of(Verb.TIMEOUT, any(TIMEOUTS)));
        }
        for (int steps = 5 + random.nextInt(25 * setup.size()); steps > 0; steps--) {
            any(moves).run();
        }
    }

    private static void add(List<Runnable> moves, int weight, Runnable move) {
        moves.addAll(Collections.nCopies(weight, move));
    }

    private void strike(Stage stage, Fault fault) {
        Arena arena = stage.arena;
        int node = node();
        switch (fault) {
            case REORDER -> onLink(stage, Verb.DELAY);
            case DUPLICATE -> onLink(stage, Verb.DUPLICATE);
            case DROP -> onLink(stage, Verb.DROP);
            case DELAY -> pause(stage, Verb.STALL);
            case PARTITION ->
                stage.take(arena.links.side.isEmpty() ? Action.of(Verb.PARTITION, node) : Action.of(Verb.HEAL));
            case FREEZE ->
                stage.take(
                        arena.frozen.isEmpty()
                                ? Action.of(Verb.FREEZE, node)
                                : Action.of(Verb.THAW, arena.frozen.nextSetBit(0)));
            case CRASH, SUSPECT -> fail(stage, fault, node);
            case TIMEOUT -> {
                if (oneIn(4)) {
                    stage.take(Action.of(Verb.TIMEOUT, any(TIMEOUTS)));
                }
            }
            case CANCEL -> {
                List<Seat> waiting = arena.callers.waiting();
                if (!waiting.isEmpty() && oneIn(3)) {
                    Seat seat = any(waiting);
                    stage.take(Action.of(Verb.CANCEL, seat.node, stage.jobs.get(seat.group), seat.member));
                }
            }
        }
    }

    /** Losses are few, and the root's is rare, because little can be checked after it. */
    private void fail(Stage stage, Fault fault, int node) {
        List<Integer> failed = stage.arena.failed().stream().boxed().toList();
        if (failed.size() < 2 && oneIn(failed.isEmpty() ? 3 : 12) && (node > 0 || oneIn(3))) {
            stage.take(fault == Fault.CRASH ? Action.of(Verb.CRASH, node) : Action.of(Verb.SUSPECT, 0, node));
        } else if (!failed.isEmpty()) {
            stage.take(Action.of(Verb.SUSPECT, oneIn(3) ? 0 : node, any(failed)));
        }
    }

    private void enter(Stage stage) {
        List<Seat> idle = stage.arena.callers.seats.stream()
                .filter(seat -> !seat.waiting && seat.round < rounds)
                .toList();
        if (!idle.isEmpty()) {
            Seat seat = any(idle);
            int bytes = oneIn(5) ? 0 : 6;
            stage.take(Action.of(Verb.ENTER, seat.node, stage.jobs.get(seat.group), seat.member, bytes));
        }
    }

    /** Copies, and what is for the slow node, tend to stay in flight, so that they arrive in a later round. */
    private void onLink(Stage stage, Verb verb) {
        Links links = stage.arena.links;
        if (links.size() == 0) {
            return;
        }
        int index = random.nextInt(links.size());
        Packet packet = links.get(index);
        if (verb != Verb.DELIVER || !(packet.isCopy() || packet.to() == slowNode) || oneIn(6)) {
            int ahead = verb == Verb.DELIVER && !faults.contains(Fault.REORDER) ? 0 : links.ahead(index);
            stage.take(new Action(verb, Action.ANY, List.of(packet.from(), packet.to(), Math.min(ahead, 255))));
        }
    }

    private void pause(Stage stage, Verb verb) {
        if (stage.arena.now < LAST_PAUSE_MILLIS) {
            stage.take(Action.of(verb, any(PAUSES)));
        }
    }

    private int node() {
        return random.nextInt(setup.size());
    }

    private boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
