package io.espalier.kit.driver;

import io.espalier.core.Shape;
import io.espalier.kit.BadInputException;
import io.espalier.kit.history.ServiceSpecs;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Shrinker;
import io.espalier.kit.sim.Simulator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/** A seed's runs on a program, up to the first that fails. */
public final class Trial {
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

    /** Counted in inputs and not in time, so that every machine gets the same result. */
    private static final long SHRINKING_INPUTS = 150_000;

    /**
     * What to try.
     *
     * @param shape the one shape to use, if not all
     * @param faults the faults to inject, if not the declared ones
     * @param only the one guarantee to stop at, if not any
     * @param mixed whether Espalier's core plays some of the nodes
     */
    public record Plan(
            long seed,
            long runs,
            Optional<Shape> shape,
            Optional<Set<Fault>> faults,
            Optional<String> only,
            boolean mixed) {}

    private final ServiceSpecs specs;
    private final Fleet fleet;
    private final Plan plan;
    private final Declaration declaration;
    private final Set<Fault> allowed;

    private final Map<Fault, Long> struck = new EnumMap<>(Fault.class);
    private final Set<String> tested = new HashSet<>();
    private long runs;
    private long deliveries;
    private long passedOver;
    private Optional<Run> failure = Optional.empty();
    private boolean repeats = true;
    private boolean brokeWhileShrinking;

    private Trial(ServiceSpecs specs, Fleet fleet, Plan plan) {
        this.specs = specs;
        this.fleet = fleet;
        this.plan = plan;
        this.declaration = fleet.declaration();
        this.allowed = plan.faults().orElse(declaration.faults());
    }

    /** Tells {@code progress} of each run that has passed. Throws {@link Breakdown} if there is no declaration. */
    public static Trial run(Fleet fleet, Plan plan, LongConsumer progress) {
        plan.only().ifPresent(name -> {
            if (!name.equals("NoSelfKill")
                    && GUARANTEES.stream().noneMatch(row -> row.get(0).equals(name))) {
                throw new BadInputException("there is no guarantee '" + name + "'");
            }
        });
        var unused = fleet.declaration(); // Before the specs, which take a second to load.
        try (ServiceSpecs specs = new ServiceSpecs()) {
            Trial trial = new Trial(specs, fleet, plan);
            while (trial.runs < plan.runs() && trial.next()) {
                progress.accept(trial.runs);
            }
            return trial;
        }
    }

    private boolean next() {
        Improviser improviser = new Improviser(plan, runs++, declaration, allowed);
        Run run = Run.of(specs, fleet, improviser.setup, improviser.scene, allowed, improviser::play);
        deliveries += run.deliveries();
        tested.addAll(run.tested());
        run.struck().forEach(fault -> struck.merge(fault, 1L, Long::sum));
        if (run.breakdown().isPresent()) {
            failure = Optional.of(run);
        } else if (run.violation().isPresent()) {
            String property = run.violation().orElseThrow().property();
            if (plan.only().orElse(property).equals(property)) {
                failure = Optional.of(shortest(run, property));
            } else {
                passedOver++;
            }
        }
        return failure.isEmpty();
    }

    /** The result is tried on new processes, as a replay will be, in case it rests on what earlier runs left behind. */
    private Run shortest(Run first, String property) {
        Script shrunk = Shrinker.shrink(asResult(first), this::attempt, SHRINKING_INPUTS)
                .script();
        fleet.dismiss();
        Run again = Run.of(specs, fleet, shrunk, allowed);
        repeats = again.violates(property);
        return repeats ? again : first;
    }

    /** A program that hangs would cost its whole timeout at each try, so the first breakdown ends the shrinking. */
    private Simulator.Result attempt(Script script) {
        Shape shape = script.setup().shape();
        if (brokeWhileShrinking || !plan.shape().orElse(shape).equals(shape)) {
            return new Simulator.Result(script, Optional.empty(), 0, Set.of());
        }
        Run run = Run.of(specs, fleet, script, allowed);
        brokeWhileShrinking = run.breakdown().isPresent();
        return asResult(run);
    }

    private static Simulator.Result asResult(Run run) {
        return new Simulator.Result(run.script(), run.violation(), run.inputs(), Set.of());
    }

    public long runs() {
        return runs;
    }

    public long deliveries() {
        return deliveries;
    }

    /** Returns the run that broke down, or the shrunk one that broke a guarantee. */
    public Optional<Run> failure() {
        return failure;
    }

    /** Returns whether new processes fail on that run's schedule too. */
    public boolean repeats() {
        return repeats;
    }

    /** Returns how many runs broke a guarantee other than the one asked for. */
    public long passedOver() {
        return passedOver;
    }

    /** Returns in how many runs each fault struck, if in any. */
    public Map<Fault, Long> struck() {
        return struck;
    }

    public List<String> checked() {
        Stream<String> names = GUARANTEES.stream().map(row -> row.get(0)).filter(name -> tested.contains(name));
        return Stream.concat(names, Stream.of("NoSelfKill")).toList();
    }

    /** Returns the guarantees that no run has put to the test, each with the reason. */
    public Map<String, String> unchecked() {
        Map<String, String> unchecked = new LinkedHashMap<>();
        for (List<String> row : GUARANTEES) {
            if (!tested.contains(row.get(0))) {
                unchecked.put(row.get(0), declaration.has(row.get(1)) ? whyUntested(row.get(0)) : notDeclared(row));
            }
        }
        return unchecked;
    }

    private static String notDeclared(List<String> row) {
        return "the program does not declare '" + row.get(1) + "'";
    }

    private static String whyUntested(String guarantee) {
        return switch (guarantee) {
            case "EveryCallReturns" -> "no deadline passed";
            case "OneOutcome", "Recovery" -> "every round completed";
            case "Blame" -> "no abort blamed anyone";
            default -> "no run came to it";
        };
    }
}
