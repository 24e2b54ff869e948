package io.espalier.kit.sim;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.node.Setup;
import io.espalier.core.routing.Routing;
import io.espalier.kit.BadInputException;
import io.espalier.kit.named.NamedCluster;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Espalier's own nodes, with the calls that a schedule makes. */
public record NodeTarget(Set<Fault> faults) implements Target {
    public static final int MOST_NODES = 64;

    /** Allows the faults that Espalier tolerates. */
    public static final NodeTarget USUAL = new NodeTarget(Fault.tolerated());

    private static final int RUNS_PER_STAGE = 2_000;
    private static final int LAST_STAGE = 6;
    private static final int SMALL_RUNS = 3_000;
    private static final int FEW_NODES = 4;

    /** Room for three of a schedule's messages. */
    private static final int SMALL_INBOX = 300;

    /** The data of three of them. */
    private static final int SMALL_WINDOW_BYTES = 12;

    @Override
    public Recipe recipe(long seed, long run) {
        return recipe(seed, run, MOST_NODES);
    }

    @Override
    public Stream<Recipe> smallRecipes(long seed) {
        return IntStream.range(0, SMALL_RUNS).<Recipe>mapToObj(run -> recipe(~seed, run, FEW_NODES));
    }

    public Recipe recipe(long seed, long run, int mostNodes) {
        Random random = Recipe.random(seed, run);
        // Most bugs need few nodes, and small runs are quick and easy to read. So those come first.
        int stage = (int) Math.min(LAST_STAGE, run / RUNS_PER_STAGE);
        int nodes = 1 + random.nextInt(Math.min(mostNodes, random.nextInt(16) == 0 ? MOST_NODES : 7 + stage));
        Shape shape = switch (random.nextInt(8)) {
            case 0 -> Shape.flat();
            case 1 -> Shape.binomial();
            case 2 -> Shape.slurm(1 + random.nextInt(4));
            case 3, 4 -> Shape.radix(1);
            default -> Shape.radix(1 + random.nextInt(3));
        };
        List<List<Integer>> groups = new ArrayList<>();
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            groups.add(random.ints(1 + random.nextInt(4))
                    .map(any -> Math.floorMod(any, nodes))
                    .boxed()
                    .toList());
        }
        Set<Work> work = EnumSet.allOf(Work.class);
        work.removeIf(kind -> random.nextInt(kind == Work.GROUPS || kind == Work.FAMILIES ? 4 : 2) > 0);
        Set<Fault> chosen = EnumSet.allOf(Fault.class);
        chosen.removeIf(fault ->
                random.nextInt(fault.compareTo(Fault.DROP) <= 0 ? 2 : 4) > 0 || !faults.contains(fault));
        int length = 10 + random.nextInt((1 + stage / 2) * (100 + 30 * nodes));
        return recipe(shape, nodes, groups, work, chosen, length, random.nextLong());
    }

    /** Picks the other settings by the seed. */
    public static Recipe recipe(
            Shape shape,
            int nodes,
            List<List<Integer>> groups,
            Set<Work> work,
            Set<Fault> faults,
            int length,
            long seed) {
        Random random = Recipe.random(seed, 1);
        Routing routing = Script.ROUTINGS.getOrDefault(
                List.of("off", "head", "daemons", "tree").get(Math.min(3, random.nextInt(8))), Routing.TREE);
        Setup setup = Topology.setup(
                work.contains(Work.GROWTH) ? 1 + random.nextInt(nodes) : nodes,
                nodes,
                shape,
                random.nextBoolean() ? Release.TREE : Release.DIRECT,
                routing,
                new Topology.Limits(
                        random.nextBoolean() ? Setup.WINDOW : 1 + random.nextInt(2),
                        random.nextInt(4) == 0 ? 1 + random.nextInt(SMALL_WINDOW_BYTES) : Setup.WINDOW_BYTES,
                        random.nextInt(4) == 0 ? 300 : Setup.HOLD_LIMIT));
        Topology topology = new Topology(
                setup,
                work.contains(Work.FAMILIES) ? 2 + random.nextInt(2) : 1,
                faults.contains(Fault.SLOW_RECEIVER) ? 1 + random.nextInt(SMALL_INBOX) : Topology.INBOX_LIMIT);
        return new Recipe(Script.of(topology, List.of()), Recipe.Callers.ON_NODES, groups, work, faults, length, seed);
    }

    @Override
    public Cluster cluster(Simulator simulator, Script steps) {
        if (steps.programSeed().isPresent()) {
            throw new BadInputException("this schedule is for a Java program of yours: give it to Simulation.replay");
        }
        return steps.setup().isNamed() ? new NamedCluster(simulator) : new ScheduledCluster(simulator);
    }

    @Override
    public long shrinkingBudget() {
        return 10_000_000;
    }

    @Override
    public boolean isRepeatable() {
        return true;
    }
}
