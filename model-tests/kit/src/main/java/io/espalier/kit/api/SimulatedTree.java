package io.espalier.kit.api;

import io.espalier.kit.check.Violation;
import io.espalier.kit.program.ProgramCluster;
import io.espalier.kit.program.ProgramTarget;
import io.espalier.kit.program.ScriptedRun;
import io.espalier.kit.report.Page;
import io.espalier.kit.report.Timeline;
import io.espalier.kit.sim.Action;
import io.espalier.kit.sim.Action.Verb;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.sim.Transcript;
import io.espalier.node.Node;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Objects;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/**
 * Real nodes in virtual time, for a test that tells one story step by step. It comes from {@link Simulation#start}.
 *
 * <p>Nothing happens by itself. Messages arrive and callbacks run in {@link #settle} and {@link #pass}, and while the
 * test waits for a node's future, which lets as much virtual time pass as that needs. Those throw an {@link
 * AssertionError} if a guarantee breaks or a callback throws. A node that does not exist is an {@link
 * IndexOutOfBoundsException}. Use it from one thread.
 */
public final class SimulatedTree implements AutoCloseable {
    private final Simulator simulator;
    private final ProgramCluster cluster;
    private final ScriptedRun run;
    private final Transcript transcript;
    private final Script scene;

    @SuppressWarnings("nullness:method.invocation") // All fields are set by then.
    SimulatedTree(ProgramTarget target, long seed) {
        this.scene = target.recipe(seed, 0).scene();
        this.transcript = new Transcript(scene);
        this.simulator = new Simulator(target, scene, EnumSet.allOf(Fault.class), transcript);
        this.cluster = (ProgramCluster) simulator.cluster();
        this.run = cluster.scripted();
        run.reportBy(problem -> report(problem));
        run.guard(() -> cluster.start());
    }

    /** Returns the node with this id. In a named tree, these numbers are those of the names, and this is the latest to join. */
    public Node node(int id) {
        return run.node(checked(id));
    }

    /** Keeps all that one node sends straight to the other in flight, until {@link #release}. */
    public void hold(int from, int to) {
        simulator.observer.say(Timeline.NONE, "the network holds all from " + from + " to " + to);
        simulator.setHeld(checked(from), checked(to), true);
    }

    /** Lets what was held arrive, in its order, and settles. */
    public void release(int from, int to) {
        simulator.observer.say(Timeline.NONE, "the network releases all from " + from + " to " + to);
        simulator.setHeld(checked(from), checked(to), false);
        settle();
    }

    /** Loses all that one node sends straight to the other, until {@link #heal}. */
    public void cut(int from, int to) {
        take(Verb.CUT, checked(from), checked(to));
    }

    /** Ends every {@link #hold} and {@link #cut}. */
    public void heal() {
        take(Verb.HEAL);
    }

    /** Stops the node for good, without a word to the others. Its futures never complete. */
    public void crash(int id) {
        thaw(id);
        take(Verb.CRASH, id);
    }

    /**
     * Kills the node's process, and starts another under its name. That joins as time {@linkplain #pass passes}.
     *
     * @throws IllegalStateException unless the tree is named
     */
    public void restart(int id) {
        if (!scene.setup().isNamed()) {
            throw new IllegalStateException("only a named tree takes a restarted process: use Simulation.namedNodes");
        }
        thaw(id);
        take(Verb.RESTART, id);
    }

    /** Stops the node, its timers and its program, until {@link #thaw}. */
    public void freeze(int id) {
        take(Verb.FREEZE, checked(id));
    }

    /** Lets a frozen node go on. */
    public void thaw(int id) {
        take(Verb.THAW, checked(id));
    }

    /** Delivers messages and runs callbacks and programs until none is left, with no time passing. */
    public void settle() {
        pass(Duration.ZERO);
    }

    /**
     * Lets this much virtual time pass, and settles at each moment of it.
     *
     * @throws IllegalArgumentException if it is negative
     */
    public void pass(Duration time) {
        if (time.isNegative()) {
            throw new IllegalArgumentException("time cannot go back by " + time.negated());
        }
        run.pass(time);
    }

    /** Returns the virtual time since the start. */
    public Duration now() {
        return Duration.ofMillis(simulator.now());
    }

    /** Returns the picture of all that has happened, as one HTML page. */
    public String html() {
        return Page.of(transcript.finish("A scripted run", scene, "", false));
    }

    /** Returns the end of the story so far. */
    @Override
    @SuppressWarnings("lock") // No lock guards a simulation.
    public String toString(@GuardSatisfied SimulatedTree this) {
        return transcript.finish("", scene, "", false).text();
    }

    /**
     * Ends the simulation's threads.
     *
     * @throws AssertionError if an action on a future threw, and the test never looked at that future
     */
    @Override
    @SuppressWarnings("lock:method.invocation") // No lock guards a simulation.
    public void close(@GuardSatisfied SimulatedTree this) {
        try {
            run.guard(() -> cluster.finish());
        } finally {
            cluster.stop();
        }
    }

    private void take(Verb verb, Integer... numbers) {
        run.guard(() -> simulator.take(Action.of(verb, numbers)));
    }

    private int checked(int id) {
        return Objects.checkIndex(id, scene.topology().nodes());
    }

    private void report(RuntimeException problem) {
        if (problem instanceof Violation violation) {
            throw Simulation.failure(
                    violation,
                    "The story:\n" + transcript.finish("", scene, "", true).text());
        }
        throw new IllegalStateException(problem.getMessage());
    }
}
