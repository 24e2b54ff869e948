package io.espalier.kit.driver;

import io.espalier.core.Shape;
import io.espalier.kit.BadInputException;
import io.espalier.kit.history.ServiceSpecs;
import io.espalier.kit.sim.Cluster;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.Recipe;
import io.espalier.kit.sim.Run;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.sim.Target;
import io.espalier.kit.sim.Topology;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import org.checkerframework.checker.nullness.qual.MonotonicNonNull;

/** A program behind the driver protocol, with a process for each node. */
public final class DrivenTarget implements Target, AutoCloseable {
    /** Each guarantee with the protocol that it is about. */
    private static final List<List<String>> GUARANTEES = List.of(
            List.of("Barrier", Declaration.FENCE),
            List.of("ExactData", Declaration.FENCE),
            List.of("OneOutcome", Declaration.FENCE),
            List.of("EveryCallReturns", Declaration.FENCE),
            List.of("Recovery", Declaration.FENCE),
            List.of("NoNeedlessAbort", Declaration.FENCE),
            List.of("Blame", Declaration.FENCE),
            List.of("Independence", Declaration.GROUPS),
            List.of("OnceInOrder", Declaration.MESSAGES),
            List.of("AllOrLost", Declaration.BROADCASTS),
            List.of("OneOrder", Declaration.BROADCASTS));

    /**
     * What to try.
     *
     * @param shape the one shape to use, if not all
     * @param faults the faults to inject, if not the declared ones
     * @param mixed whether Espalier's core plays some of the nodes
     */
    public record Options(Optional<Shape> shape, Optional<Set<Fault>> faults, boolean mixed, Bounds bounds) {
        public static final Options AS_DECLARED = new Options(Optional.empty(), Optional.empty(), false, Bounds.USUAL);
    }

    private final ProcessPool pool;
    private final Options options;
    private final Reach reach = new Reach();
    private @MonotonicNonNull ServiceSpecs specs;
    private @MonotonicNonNull RunPlan plan;

    /** No program is started yet. Any other method throws {@link Breakdown} if the program gives no declaration. */
    public DrivenTarget(Supplier<Program> starter, Options options) {
        this.pool = new ProcessPool(starter);
        this.options = options;
    }

    /** Throws {@link BadInputException} unless a driven program can break it. */
    public static void requireGuarantee(String name) {
        if (!name.equals("NoSelfKill")
                && GUARANTEES.stream().noneMatch(row -> row.get(0).equals(name))) {
            throw new BadInputException("there is no guarantee '" + name + "'");
        }
    }

    @Override
    public Recipe recipe(long seed, long run) {
        if (plan == null) {
            plan = new RunPlan(this, pool.declaration(), options);
        }
        return plan.recipe(seed, run);
    }

    @Override
    public Cluster cluster(Simulator simulator, Script steps) {
        var unused = pool.declaration(); // Before the specs, which take a second to load.
        if (specs == null) {
            specs = new ServiceSpecs();
        }
        int mostRounds = options.bounds().askedRounds().orElse(Integer.MAX_VALUE);
        return new DrivenCluster(simulator, steps, pool, specs, reach, mostRounds);
    }

    @Override
    public Set<Fault> faults() {
        return options.faults().orElseGet(() -> pool.declaration().faults());
    }

    @Override
    public long shrinkingBudget() {
        return 250_000;
    }

    @Override
    public boolean shrinksAmounts() {
        return true;
    }

    @Override
    public void ran(Run run) {
        reach.noteOutages(run.script().actions());
    }

    @Override
    public boolean mayShrinkTo(Topology topology) {
        return options.shape().stream()
                .allMatch(shape -> shape.equals(topology.setup().shape()));
    }

    @Override
    public void reset() {
        pool.stopAll();
    }

    public Reach reach() {
        return reach;
    }

    public Needs needs() {
        return pool.declaration().needs();
    }

    /** Returns the guarantees that the runs so far have put to the test. */
    public List<String> checked() {
        Stream<String> names = GUARANTEES.stream().map(row -> row.get(0)).filter(name -> reach.tested.contains(name));
        return Stream.concat(names, Stream.of("NoSelfKill")).toList();
    }

    /** Returns the other guarantees, each with the reason. */
    public Map<String, String> unchecked() {
        Map<String, String> unchecked = new LinkedHashMap<>();
        for (List<String> row : GUARANTEES) {
            if (!reach.tested.contains(row.get(0))) {
                unchecked.put(
                        row.get(0),
                        pool.declaration().has(row.get(1))
                                ? whyUntested(row.get(0))
                                : "the program does not declare '" + row.get(1) + "'");
            }
        }
        return unchecked;
    }

    private static String whyUntested(String guarantee) {
        return switch (guarantee) {
            case "EveryCallReturns" -> "no deadline passed";
            case "OneOutcome", "Recovery" -> "every round completed";
            case "Blame" -> "no abort blamed anyone";
            default -> "no run came to it";
        };
    }

    @Override
    @SuppressWarnings("lock:method.invocation") // No lock guards a target.
    public void close(@GuardSatisfied DrivenTarget this) {
        pool.stopAll();
        if (specs != null) {
            specs.close();
        }
    }
}
