package io.espalier.node.runtime;

import io.espalier.node.net.Poller;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * A future that its node completes. It tells the node if the user ends it first, and refuses to be waited for on the
 * thread that would have to complete it, which would otherwise hang silently.
 */
public class NodeFuture<T> extends CompletableFuture<T> {
    private final @Nullable Runnable onAbandon;

    /** It is null unless a thread that waits may do the node's work. */
    private final @Nullable Poller poller;

    private volatile @Nullable Wait wait;

    /** {@code onAbandon} runs before any dependent action, so that one of those may enter the next round. */
    protected NodeFuture(@Nullable Runnable onAbandon) {
        this(onAbandon, null);
    }

    NodeFuture(@Nullable Runnable onAbandon, @Nullable Poller poller) {
        this.onAbandon = onAbandon;
        this.poller = poller;
    }

    public final void succeed(T value) {
        endWait(super.complete(value));
    }

    public final void fail(Throwable problem) {
        endWait(super.completeExceptionally(problem));
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        abandon();
        return endWait(super.cancel(mayInterruptIfRunning));
    }

    @Override
    public boolean complete(T value) {
        abandon();
        return endWait(super.complete(value));
    }

    @Override
    public boolean completeExceptionally(Throwable problem) {
        abandon();
        return endWait(super.completeExceptionally(problem));
    }

    private void abandon() {
        if (onAbandon != null) {
            onAbandon.run();
        }
    }

    private boolean endWait(boolean result) {
        Wait current = wait;
        if (current != null) {
            current.end(null);
        }
        return result;
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new NodeFuture<>(null);
    }

    @Override
    public T join() {
        awaitActively(Wait.LONGEST_NANOS);
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        awaitActively(Wait.LONGEST_NANOS);
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        long start = System.nanoTime();
        long nanos = Math.max(0, unit.toNanos(timeout));
        awaitActively(Math.min(nanos, Wait.LONGEST_NANOS));
        return super.get(nanos - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
    }

    private void awaitActively(long nanos) {
        if (isDone()) {
            return;
        } else if (Threads.isOwn()) {
            throw new IllegalStateException("a node's callback must not wait for a node's future: use thenCompose");
        }
        Poller own = poller;
        if (own == null || getNumberOfDependents() > 0 || !Threads.mayBlockUnseen()) {
            return;
        }
        Wait begun = new Wait(own);
        Runnable completion = claim(begun) ? begun.await(isDone() ? 0 : nanos) : null;
        if (completion != null) {
            completion.run();
        }
    }

    /** Only the first thread waits in this way. */
    private synchronized boolean claim(Wait begun) {
        boolean isFirst = wait == null;
        if (isFirst) {
            wait = begun;
        }
        return isFirst;
    }

    /** Returns whether a thread that waits for this future, and is all that depends on it, takes the task. */
    boolean offerToWaiter(Runnable completion) {
        Wait current = wait;
        return current != null && getNumberOfDependents() == 0 && current.end(completion);
    }
}
