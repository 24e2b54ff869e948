package io.espalier.kit.sim;

import io.espalier.core.membership.Membership;
import io.espalier.core.node.NodeConfig;
import io.espalier.core.node.NumberedCore;
import io.espalier.core.node.NumberedProtocols;
import io.espalier.core.node.Protocols;
import io.espalier.core.term.Reply;
import io.espalier.kit.check.NodeChecker;
import io.espalier.kit.check.RunChecker;
import io.espalier.node.Node;
import io.espalier.node.runtime.NodeAccess;
import io.espalier.node.runtime.NodeRuntime;
import io.espalier.node.runtime.Platform;
import java.util.ArrayDeque;
import java.util.Queue;
import org.checkerframework.checker.nullness.qual.MonotonicNonNull;
import org.checkerframework.checker.nullness.qual.Nullable;

/** One process: the real {@link Node}, on a platform that does only what the simulator tells it to. */
public final class SimulatedNode {
    public final int index;
    public final VirtualClock clock;
    public final Queue<Runnable> callbacks = new ArrayDeque<>();

    /** The completions that go ahead of the callbacks, and that no slow receiver holds up. */
    public final Queue<Runnable> overtaking = new ArrayDeque<>();

    final SimulatedTransport transport;
    final NodeRuntime runtime;

    /** A process that takes a crashed one's place is promised nothing, so it has no checker. */
    final @Nullable NodeChecker checker;

    /** Whether a slow receiver is holding the callbacks up. */
    boolean isPaused;

    private @MonotonicNonNull Node node;

    @SuppressWarnings({"nullness:argument", "nullness:method.invocation"}) // Nothing runs until it is started.
    SimulatedNode(
            NodeCluster cluster,
            NodeConfig config,
            long life,
            Reply.@Nullable Welcome welcome,
            SimulatedTransport transport,
            @Nullable RunChecker checkers) {
        this.index = transport.index;
        this.transport = transport;
        this.clock = new VirtualClock(() -> cluster.simulator.now());
        Platform platform = new Platform(
                transport, clock, cluster.executorOf(this), outputs -> cluster.record(this, outputs), life);
        this.runtime = welcome == null ? new NodeRuntime(config, platform) : new NodeRuntime(config, platform, welcome);
        this.checker = checkers == null ? null : checkers.add(config, (NumberedCore) runtime.core(), transport);
    }

    void start() {
        node = NodeAccess.get().start(runtime);
    }

    public Node node() {
        if (node == null) {
            throw new IllegalStateException("node " + index + " has not been started");
        }
        return node;
    }

    /** Lets what a listener has thrown end the run. A listener can throw nothing checked. */
    public static void rethrow(Throwable problem) {
        if (problem instanceof Error error) {
            throw error;
        }
        throw (RuntimeException) problem;
    }

    /** For questions only. */
    public Protocols protocols() {
        return runtime.core().protocols();
    }

    /** Only the node of a numbered tree has one. */
    public Membership membership() {
        return ((NumberedProtocols) protocols()).membership();
    }

    public int id() {
        return transport.self.node();
    }

    /** Returns the index of the process that this one knows by that id, or -1. */
    public int indexOf(int id) {
        return transport.indexOf(id);
    }

    /** Returns whether it has neither crashed nor ended. */
    public boolean isInTree() {
        return !transport.isClosed();
    }

    public boolean hasCallbacks() {
        return !overtaking.isEmpty() || !callbacks.isEmpty();
    }

    public boolean hasCallbackToRun() {
        return !overtaking.isEmpty() || (!isPaused && !callbacks.isEmpty());
    }

    /** There must be one to run. */
    public Runnable nextCallback() {
        return overtaking.isEmpty() ? callbacks.remove() : overtaking.remove();
    }
}
