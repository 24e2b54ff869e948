package io.espalier.node;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.espalier.core.daemon.Envelope;
import io.espalier.core.machine.Payload;
import io.espalier.node.transport.Transport;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import org.checkerframework.checker.lock.qual.GuardedBy;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * One process's place in a tree of nodes that synchronise by fences.
 *
 * <p>A node's n-th call of {@link #barrier} or {@link #allgather} enters round n, whatever became of the calls before.
 * A call ends by its timeout plus the {@linkplain NodeBuilder#grace grace period}: with a result, a {@link
 * FenceAbortedException} or a {@link FenceUnknownException}. Cancelling its future asks the root to abort the round,
 * which may be too late to stop the others from completing it.
 *
 * <p>All methods are thread-safe. Futures complete in order on one thread of the node's, with no lock held. An action
 * that blocks there holds up later futures, but not the protocol.
 */
public final class Node implements AutoCloseable {
    private final Settings settings;
    private final Transport transport;
    private final ScheduledThreadPoolExecutor timers;
    private final ExecutorService callbacks;

    private final Object lock = new Object();
    private final @GuardedBy("lock") State state;

    /** The Lock Checker guards the reading of a field, so every way to the driver is checked. */
    private static final class State {
        final Driver driver;

        State(Driver driver) {
            this.driver = driver;
        }
    }

    Node(Settings settings, Transport transport, @Nullable TraceFile trace) {
        String name = "espalier-" + settings.id();
        this.settings = settings;
        this.transport = transport;
        this.timers = new ScheduledThreadPoolExecutor(1, Threads.named(name + "-timers"));
        this.timers.setRemoveOnCancelPolicy(true);
        this.callbacks = Executors.newSingleThreadExecutor(Threads.named(name + "-callbacks"));
        this.state = new State(new Driver(settings, transport, callbacks, trace));
    }

    /** Returns a builder for node {@code id} of {@code size}. Ids count from 0, and node 0 is the root. */
    public static NodeBuilder builder(int id, int size) {
        return new NodeBuilder(id, size);
    }

    /** Returns this node's id, which is also its position in results. */
    public int id() {
        return settings.id();
    }

    /** Returns the number of nodes. */
    public int size() {
        return settings.setup().size();
    }

    /**
     * Enters the next round. The future completes once every node has entered it.
     *
     * @throws IllegalStateException if an earlier call has not ended, or the node is closed
     */
    public CompletableFuture<Void> barrier(Duration timeout) {
        return enter(Payload.EMPTY, timeout, gathered -> null);
    }

    /**
     * Enters the next round with a copy of {@code payload}. The future completes with every node's payload.
     *
     * @throws IllegalArgumentException if the payload is over the limit; the round is then not entered
     * @throws IllegalStateException if an earlier call has not ended, or the node is closed
     */
    public CompletableFuture<Gathered> allgather(byte[] payload, Duration timeout) {
        if (payload.length > settings.payloadLimit()) {
            throw new IllegalArgumentException("a payload of " + payload.length + " bytes is over the payload limit of "
                    + settings.payloadLimit());
        }
        return enter(Payload.copyOf(payload), timeout, gathered -> gathered);
    }

    private <T> CompletableFuture<T> enter(Payload payload, Duration timeout, Function<Gathered, T> result) {
        if (timeout.isNegative()) {
            throw new IllegalArgumentException("the timeout is negative: " + timeout);
        }
        synchronized (lock) {
            long round = state.driver.nextRound();
            CompletableFuture<T> future = new FenceFuture<>(() -> withDriver(locked -> locked.cancel(round)));
            state.driver.enter(payload, timeout, future, result);
            return future;
        }
    }

    /** Returns how far the open round has come, and who is awaited. */
    public FenceStatus status() {
        synchronized (lock) {
            return state.driver.status();
        }
    }

    /**
     * Leaves the tree for good, which aborts the others' undecided rounds; closing the root ends the tree. A waiting
     * call ends as unknown. Returns when the peers have read what was sent to them, or after the {@linkplain
     * NodeBuilder#closeTimeout close timeout}.
     */
    @Override
    public void close(@GuardSatisfied Node this) {
        synchronized (lock) {
            state.driver.close();
        }
        timers.shutdownNow();
        callbacks.shutdown();
        transport.close(settings.closeTimeout()).join();
    }

    void start() {
        synchronized (lock) {
            state.driver.setTimers(this::schedule);
        }
        transport.start(new Transport.Listener() {
            @Override
            public void onMessage(int from, Envelope envelope) {
                withDriver(locked -> locked.receive(from, envelope));
            }

            @Override
            public void onBytes(int from) {
                withDriver(locked -> locked.heard(from));
            }
        });
        withDriver(Driver::tick);
    }

    private Future<?> schedule(Duration delay, Consumer<Driver> task) {
        // This conversion saturates, so "for ever" is a fine timeout.
        return timers.schedule(() -> withDriver(task), NANOSECONDS.convert(delay), NANOSECONDS);
    }

    private void withDriver(Consumer<Driver> task) {
        synchronized (lock) {
            state.driver.run(task);
        }
    }
}
