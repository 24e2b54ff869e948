package io.espalier.kit.sim;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.daemon.Setup;
import io.espalier.core.routing.Routing;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * All that decides a random run.
 *
 * @param groups for each job that the run may launch, the node of each of its ranks
 * @param features what is switched on. A run with few gets deeper into each than one with all.
 * @param length how many steps are tried
 */
public record Recipe(Shape shape, int nodes, List<List<Integer>> groups, Set<Feature> features, int length, long seed) {
    public static final int MOST_NODES = 64;

    private static final int RUNS_PER_STAGE = 2_000;
    private static final int LAST_STAGE = 6;

    /** A kind of work, or a kind of fault. */
    public enum Feature {
        FENCE,
        JOBS,
        RELEASE,
        MESSAGES,
        BROADCASTS,
        GROWTH,
        ABORTING,
        REORDER,
        DROP,
        DUPLICATE,
        DELAY,
        PARTITION,
        CRASH,
        FREEZE,
        LEAVE,
        SUSPECT,
        TIMEOUT,
        CANCEL,
        OVERFLOW
    }

    /** Returns one run of a seed's series. {@link Random} is used because its numbers are specified. */
    public static Recipe of(long seed, long run, int mostNodes) {
        Random random = new Random(scramble(scramble(seed) + run));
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
            List<Integer> homes = new ArrayList<>();
            for (int members = 1 + random.nextInt(4); members > 0; members--) {
                homes.add(random.nextInt(nodes));
            }
            groups.add(homes);
        }
        Set<Feature> features = EnumSet.noneOf(Feature.class);
        for (Feature feature : Feature.values()) {
            if (random.nextInt(feature.compareTo(Feature.DUPLICATE) <= 0 ? 2 : 4) == 0) {
                features.add(feature);
            }
        }
        return new Recipe(
                shape,
                nodes,
                groups,
                features,
                10 + random.nextInt((1 + stage / 2) * (100 + 30 * nodes)),
                random.nextLong());
    }

    /** Neighbouring seeds would give {@link Random} alike first numbers. */
    private static long scramble(long seed) {
        long mixed = (seed + 1) * 0x9E3779B97F4A7C15L;
        return mixed ^ (mixed >>> 29);
    }

    public Simulator.Result run(Observer observer) {
        Random random = new Random(scramble(seed));
        int founders = features.contains(Feature.GROWTH) ? 1 + random.nextInt(nodes) : nodes;
        Routing routing = Script.ROUTINGS.getOrDefault(
                List.of("off", "head", "daemons", "tree").get(Math.min(3, random.nextInt(8))), Routing.TREE);
        Setup setup = Script.setup(
                founders,
                nodes,
                shape,
                random.nextBoolean() ? Release.TREE : Release.DIRECT,
                routing,
                random.nextBoolean() ? Setup.WINDOW : 1 + random.nextInt(2),
                random.nextInt(4) == 0 ? 300 : Setup.HOLD_LIMIT);
        return Simulator.run(setup, observer, simulator -> new Chooser(this, simulator, random).run());
    }
}
