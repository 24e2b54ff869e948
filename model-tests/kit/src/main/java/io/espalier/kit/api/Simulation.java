package io.espalier.kit.api;

import io.espalier.core.node.NodeConfig;
import io.espalier.kit.check.Violation;
import io.espalier.kit.program.ProgramSettings;
import io.espalier.kit.program.ProgramTarget;
import io.espalier.kit.program.UserFailures;
import io.espalier.kit.program.UserThread;
import io.espalier.kit.sim.Campaign;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.Run;
import io.espalier.kit.sim.SavedFailure;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Simulator;
import io.espalier.node.Node;
import io.espalier.node.NodeBuilder;
import io.espalier.node.runtime.NodeAccess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Runs your own program on each node of a simulated tree, many times, each time in another order of messages, faults and
 * steps. The nodes are real {@link Node}s, time is virtual, and the same seed gives the same runs.
 *
 * <pre>{@code
 * Simulation.nodes(4).seed(1).runs(300).faults("reorder", "delay", "duplicate")
 *         .program(node -> node.barrier(timeout).join())
 *         .assertHolds(Path.of("target/failures"));
 * }</pre>
 *
 * <p>A run fails if a program or a callback throws, if the programs deadlock, or if a guarantee breaks.
 * docs/simulation.md says what a program may do. Each setter changes and returns this object, which is not thread-safe.
 */
public final class Simulation {
    private final int size;
    private final boolean isNamed;
    private long seed = 1;
    private int runs = 100;
    private Set<Fault> faults = EnumSet.of(Fault.REORDER, Fault.DELAY, Fault.DUPLICATE);
    private Consumer<NodeBuilder> settings = builder -> {};
    private @Nullable Program program;
    private Runnable before = () -> {};
    private Runnable after = () -> {};
    private Duration stepTimeout = Duration.ofSeconds(10);

    /** What each node runs. It may wait for any {@code CompletableFuture}, and in {@link Simulation#sleep}. */
    @FunctionalInterface
    public interface Program {
        /** The node stays open when this returns, and its callbacks still run. */
        void run(Node node) throws Exception;
    }

    private Simulation(int size, boolean isNamed) {
        this.isNamed = isNamed;
        this.size = size;
    }

    /**
     * Returns a simulation of a tree that starts with this many nodes.
     *
     * @throws IllegalArgumentException unless that is from 1 to 256
     */
    public static Simulation nodes(int size) {
        return new Simulation(requireSize(size), false);
    }

    /**
     * Returns a simulation of a {@linkplain Node#builder(String) named tree}, which the processes {@code node-0}, {@code
     * node-1} and so on have joined in that order. {@link #configure} can give it standbys.
     *
     * @throws IllegalArgumentException unless there are from 1 to 256
     */
    public static Simulation namedNodes(int size) {
        return new Simulation(requireSize(size), true);
    }

    /** Sets what all random choices come from. The default is 1. */
    public Simulation seed(long value) {
        this.seed = value;
        return this;
    }

    /**
     * Sets how many runs {@link #assertHolds} tries. The default is 100.
     *
     * @throws IllegalArgumentException if that is less than 1
     */
    public Simulation runs(int count) {
        if (count < 1) {
            throw new IllegalArgumentException("the number of runs must be at least 1, not " + count);
        }
        this.runs = count;
        return this;
    }

    /**
     * Sets the only faults that may happen. The default is {@code reorder}, {@code delay} and {@code duplicate}, which pass
     * no deadline and get nobody lost. The others are {@code drop}, {@code partition}, {@code one-way}, {@code slow-link},
     * {@code slow-receiver}, {@code freeze}, {@code crash}, {@code suspect} and {@code timeout}. A named tree also has {@code
     * restart}, which kills a process, and runs the program anew in one that joins under the same name.
     *
     * @throws IllegalArgumentException for any other name
     */
    public Simulation faults(String... names) {
        return faults(List.of(names));
    }

    /**
     * As {@link #faults(String...)}.
     *
     * @throws IllegalArgumentException for a name that is no fault
     */
    public Simulation faults(Collection<String> names) {
        Set<Fault> parsed = EnumSet.noneOf(Fault.class);
        Set<Fault> possible = Fault.ofPrograms();
        if (isNamed) {
            possible.add(Fault.RESTART);
            possible.remove(Fault.SUSPECT);
        }
        names.forEach(name -> parsed.add(Fault.parse(name, possible)));
        this.faults = parsed;
        return this;
    }

    /**
     * Has this change each node's builder, to set a shape or a limit. Settings of sockets and traces have no effect. With
     * a {@linkplain NodeBuilder#maxSize max size}, the newcomers are started too, and run the program.
     */
    public Simulation configure(Consumer<NodeBuilder> change) {
        this.settings = Objects.requireNonNull(change);
        return this;
    }

    /** Sets what each node runs. */
    public Simulation program(Program code) {
        this.program = Objects.requireNonNull(code);
        return this;
    }

    /** Sets what comes before each run, to reset what the programs share with the test. */
    public Simulation beforeEachRun(Runnable action) {
        this.before = Objects.requireNonNull(action);
        return this;
    }

    /** Sets what comes after each run that has not failed, to check what spans nodes. If it throws, the run fails. */
    public Simulation afterEachRun(Runnable check) {
        this.after = Objects.requireNonNull(check);
        return this;
    }

    /**
     * Sets how much real time a program may compute before it next calls its node or waits. It may block on a lock for a
     * tenth of that. The default is 10 s; raise it when you stop in a debugger.
     *
     * @throws IllegalArgumentException unless it is positive
     */
    public Simulation stepTimeout(Duration time) {
        if (time.isNegative() || time.isZero()) {
            throw new IllegalArgumentException("the step timeout must be positive, not " + time);
        }
        this.stepTimeout = time;
        return this;
    }

    /**
     * Tries the runs. The first that fails is shrunk, and saved in the folder with its picture.
     *
     * @throws AssertionError with the program's own message, the run's story, and the file to {@link #replay}
     * @throws IllegalStateException if no program is set, or it does what cannot be simulated, such as blocking on a lock
     */
    public void assertHolds(Path folder) {
        Campaign campaign = Campaign.run(target(requireProgram()), seed, runs, Optional.empty(), done -> {});
        campaign.failure().ifPresent(run -> {
            Violation violation = violationOf(run);
            SavedFailure saved = SavedFailure.in(folder, run, List.of());
            throw failure(
                    violation,
                    "Run " + campaign.runs() + " of seed " + seed + " failed. Its story:\n"
                            + saved.timeline().text()
                            + (campaign.repeats()
                                    ? ""
                                    : "\nThis failure did not repeat, so it is not shrunk. The program may read"
                                            + " a real clock or random numbers, or keep state between runs.")
                            + "\nPicture: " + saved.picture() + "\nTo replay it, give Simulation.replay the file "
                            + saved.schedule());
        });
    }

    /**
     * Runs once, as a file that {@link #assertHolds} has saved says. The seed and the faults do not matter.
     *
     * @throws AssertionError if the run fails
     * @throws IllegalArgumentException if the file cannot be read, or is for another tree
     * @throws IllegalStateException as {@link #assertHolds} does
     */
    public void replay(Path file) {
        Script script = Script.read(file);
        Run run = Simulator.replay(target(requireProgram()), script);
        if (run.violation().isPresent() || run.breakdown().isPresent()) {
            throw failure(
                    violationOf(run),
                    "The story of " + file + ":\n" + run.timeline("", script).text());
        }
    }

    /** Starts the nodes for a test that scripts each step itself. It needs no program, and has no random fault. */
    public SimulatedTree start() {
        Program code = program;
        return new SimulatedTree(target(code != null ? code : node -> {}), seed);
    }

    @Override
    public String toString(@GuardSatisfied Simulation this) {
        return size + " nodes, " + runs + " runs of seed " + seed + ", faults " + faults;
    }

    // For programs and their callbacks

    /**
     * Lets this much virtual time pass for the calling program.
     *
     * @throws IllegalStateException outside a simulated program
     */
    public static void sleep(Duration time) {
        UserThread.current("Simulation.sleep").sleep(time);
    }

    /**
     * Returns the calling node's own random numbers, which a replay repeats.
     *
     * @throws IllegalStateException outside a simulated program or callback
     */
    public static Random random() {
        return UserThread.current("Simulation.random").random();
    }

    /**
     * Returns the virtual time since the start of the run.
     *
     * @throws IllegalStateException outside a simulated program or callback
     */
    public static Duration now() {
        return UserThread.current("Simulation.now").now();
    }

    /**
     * Adds a line to the run's story and picture.
     *
     * @throws IllegalStateException outside a simulated program or callback
     */
    public static void note(String text) {
        UserThread.current("Simulation.note").note(text);
    }

    private Program requireProgram() {
        if (program == null) {
            throw new IllegalStateException("set the program that each node is to run");
        }
        return program;
    }

    private ProgramTarget target(Program code) {
        List<NodeConfig> configs = new ArrayList<>(List.of(configOf(0)));
        for (int id = 1;
                id < requireSize(isNamed ? size : configs.get(0).setup().maxSize());
                id++) {
            configs.add(configOf(id));
        }
        return new ProgramTarget(
                new ProgramSettings(configs, node -> code.run(node), before, after, faults, stepTimeout));
    }

    private NodeConfig configOf(int id) {
        NodeBuilder builder = isNamed ? Node.builder("node-" + id) : Node.builder(id, size);
        settings.accept(builder);
        NodeConfig config = NodeAccess.get().configOf(builder);
        if (config.setup().family() != 0 || !config.routes().isEmpty()) {
            throw new IllegalArgumentException("a simulation has only family 0, with no route to another");
        }
        return config;
    }

    private static int requireSize(int nodes) {
        if (nodes < 1 || nodes > Script.MOST_NODES) {
            throw new IllegalArgumentException("a simulation has 1 to " + Script.MOST_NODES + " nodes, not " + nodes);
        }
        return nodes;
    }

    private static Violation violationOf(Run run) {
        return run.violation()
                .orElseThrow(() ->
                        new IllegalStateException(run.breakdown().orElseThrow().what()));
    }

    /** The program's own message comes first, and as it was written. */
    static AssertionError failure(Violation violation, String story) {
        Throwable thrown = violation.getCause();
        if (thrown == null) {
            return new AssertionError(violation.getMessage() + "\n\n" + story);
        }
        Throwable cause = UserFailures.causeOf(thrown);
        return new AssertionError(
                (cause instanceof AssertionError ? cause.getMessage() : cause) + "\n\n" + story, thrown);
    }
}
