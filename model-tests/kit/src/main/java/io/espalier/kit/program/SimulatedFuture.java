package io.espalier.kit.program;

import io.espalier.node.runtime.NodeFuture;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.checkerframework.checker.nullness.qual.Nullable;

/** A node's future, or one that depends on it, whose waits, timeouts and asynchronous actions are all simulated. */
final class SimulatedFuture<T> extends NodeFuture<T> {
    private final ProgramCluster cluster;
    private final int node;

    /** Whether the user has done anything that would bring a failure to light. */
    private volatile boolean observed;

    SimulatedFuture(ProgramCluster cluster, int node, @Nullable Runnable onAbandon) {
        super(onAbandon);
        this.cluster = cluster;
        this.node = node;
    }

    int node() {
        return node;
    }

    boolean isObserved() {
        return observed || getNumberOfDependents() > 0;
    }

    /** Returns why it has failed, if it has. This does not count as observing it. */
    Optional<Throwable> failure() {
        try {
            var unused = isDone() ? super.join() : null;
            return Optional.empty();
        } catch (CompletionException | CancellationException e) {
            return Optional.of(e);
        }
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        observed = true;
        return cluster.<U>newDependent(node);
    }

    /** This is how {@code thenCompose} and its like take a future in. */
    @Override
    public CompletableFuture<T> toCompletableFuture() {
        observed = true;
        return this;
    }

    @Override
    public Executor defaultExecutor() {
        return task -> cluster.callBack(node, task);
    }

    @Override
    public T join() {
        var unused = await(Long.MAX_VALUE);
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        var unused = await(Long.MAX_VALUE);
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        if (!await(unit.toNanos(timeout))) {
            throw new TimeoutException();
        }
        return super.get();
    }

    private boolean await(long nanos) {
        observed = true;
        return cluster.await(this, nanos);
    }

    @Override
    public CompletableFuture<T> orTimeout(long timeout, TimeUnit unit) {
        cluster.setAlarm(this, unit.toNanos(timeout), () -> completeExceptionally(new TimeoutException()));
        return this;
    }

    @Override
    public CompletableFuture<T> completeOnTimeout(T value, long timeout, TimeUnit unit) {
        cluster.setAlarm(this, unit.toNanos(timeout), () -> complete(value));
        return this;
    }

    // Ending a call's future is an input to its node.

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        cluster.beforeCall();
        return super.cancel(mayInterruptIfRunning);
    }

    @Override
    public boolean complete(T value) {
        cluster.beforeCall();
        return super.complete(value);
    }

    @Override
    public boolean completeExceptionally(Throwable problem) {
        cluster.beforeCall();
        return super.completeExceptionally(problem);
    }
}
