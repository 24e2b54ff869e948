package io.espalier.kit.program;

import io.espalier.kit.check.Violation;
import io.espalier.kit.sim.Breakdown;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.sim.VirtualClock;
import io.espalier.node.Node;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Runs a {@link ProgramCluster} from the thread of a test that scripts its own steps. */
public final class ScriptedRun {
    private final ProgramCluster cluster;
    private final Simulator simulator;
    private final Duration stepTimeout;
    private volatile Thread owner = Thread.currentThread();
    private Consumer<RuntimeException> reporter = problem -> {};
    private Optional<Thread> watchdog = Optional.empty();
    private boolean wantsEveryHeartbeat;

    ScriptedRun(ProgramCluster cluster, Simulator simulator, Duration stepTimeout) {
        this.cluster = cluster;
        this.simulator = simulator;
        this.stepTimeout = stepTimeout;
    }

    boolean isOwner(Thread thread) {
        return thread.equals(owner);
    }

    /** Returns whether a test takes the steps, and not a schedule. */
    boolean isInUse() {
        return watchdog.isPresent();
    }

    boolean wantsEveryHeartbeat() {
        return wantsEveryHeartbeat;
    }

    /** Sets what throws a violation or a breakdown in the form that the test is to see. */
    public void reportBy(Consumer<RuntimeException> thrower) {
        reporter = thrower;
        watchdog = Optional.of(ScriptWatchdog.start(
                () -> owner,
                stepTimeout.dividedBy(UserThread.WAITS_PER_TIMEOUT),
                () -> cluster.failUnfinished(new IllegalStateException(
                        "the test waits for a future that is not a node's, as from allOf, and so nothing runs the simulation:"
                                + " call settle or pass first"))));
    }

    void stop() {
        watchdog.ifPresent(thread -> thread.interrupt());
    }

    public void guard(Runnable steps) {
        try {
            steps.run();
        } catch (Violation | Breakdown e) {
            reporter.accept(e);
            throw e;
        }
    }

    public Node node(int id) {
        owner = Thread.currentThread();
        return cluster.node(id);
    }

    /** Lets that much time pass, with every heartbeat in it. */
    public void pass(Duration time) {
        owner = Thread.currentThread();
        wantsEveryHeartbeat = true;
        try {
            guard(() -> runUntil(() -> false, TimeUnit.NANOSECONDS.convert(time)));
        } finally {
            wantsEveryHeartbeat = false;
        }
    }

    /** Returns whether the future is done, after at most that much virtual time. */
    boolean await(CompletableFuture<?> future, long nanos) {
        guard(() -> runUntil(() -> future.isDone(), future.isDone() ? 0 : nanos));
        return future.isDone();
    }

    /** Runs all in one fixed order, until the condition holds or that much virtual time has passed. */
    private void runUntil(BooleanSupplier condition, long nanos) {
        long end = simulator.now() + VirtualClock.millis(nanos);
        while (true) {
            cluster.wakeOthers();
            do {
                simulator.settle();
            } while (cluster.progress());
            if (condition.getAsBoolean() || simulator.now() >= end) {
                return;
            }
            long next = Math.min(simulator.next(true), end);
            if (next - simulator.now() > ProgramCluster.HORIZON_MILLIS) {
                throw Violation.stuck("Deadlock", "the test waits for a future that nothing will complete");
            }
            simulator.advanceTo(next, true);
        }
    }
}
