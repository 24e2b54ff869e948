package io.espalier.kit.named;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.node.Setup;
import io.espalier.core.routing.Routing;
import io.espalier.kit.sim.Cluster;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.Recipe;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.sim.Target;
import io.espalier.kit.sim.Topology;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Espalier's own nodes in a named tree, with the calls that a schedule makes. */
public record NamedTarget(int standbys, Set<Fault> faults) implements Target {
    private static final Set<Fault> COMMON = EnumSet.of(Fault.REORDER, Fault.RESTART);

    /** Returns the faults that such a run can have. */
    public static Set<Fault> possibleFaults() {
        return EnumSet.complementOf(EnumSet.of(Fault.SUSPECT, Fault.OVERFLOW));
    }

    @Override
    public Recipe recipe(long seed, long run) {
        Random random = Recipe.random(seed, run);
        int nodes = standbys + 1 + random.nextInt(random.nextInt(16) == 0 ? 8 : 3);
        Shape shape = switch (random.nextInt(5)) {
            case 0 -> Shape.flat();
            case 1 -> Shape.binomial();
            case 2 -> Shape.slurm(2);
            default -> Shape.radix(1 + random.nextInt(2));
        };
        Setup setup = Topology.setup(
                nodes,
                nodes,
                shape,
                random.nextInt(4) == 0 ? Release.DIRECT : Release.TREE,
                random.nextInt(8) == 0 ? Routing.TREE.with(Routing.Option.OFF, true) : Routing.TREE,
                random.nextInt(4) == 0
                        ? new Topology.Limits(1, Setup.WINDOW_BYTES, Setup.HOLD_LIMIT)
                        : Topology.Limits.USUAL);
        Set<Fault> chosen = possibleFaults();
        chosen.removeIf(fault -> random.nextInt(COMMON.contains(fault) ? 2 : 4) > 0 || !faults.contains(fault));
        Topology topology = new Topology(
                setup.withStandbys(standbys), 1, chosen.contains(Fault.SLOW_RECEIVER) ? 200 : Topology.INBOX_LIMIT);
        return new Recipe(
                Script.of(topology, List.of()),
                Recipe.Callers.ON_NAMED_NODES,
                List.of(),
                Set.of(),
                chosen,
                20 + random.nextInt(80 * nodes),
                random.nextLong());
    }

    @Override
    public Cluster cluster(Simulator simulator, Script steps) {
        return new NamedCluster(simulator);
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
