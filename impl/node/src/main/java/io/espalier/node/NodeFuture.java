package io.espalier.node;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A future that its node completes. It tells the node if the user ends it first, and refuses to be waited for on the
 * thread that would have to complete it, which would otherwise hang silently.
 */
final class NodeFuture<T> extends CompletableFuture<T> {
    private final Runnable onAbandon;

    NodeFuture() {
        this(() -> {});
    }

    /** {@code onAbandon} runs before any dependent action, so that one of those may enter the next round. */
    NodeFuture(Runnable onAbandon) {
        this.onAbandon = onAbandon;
    }

    void succeed(T value) {
        super.complete(value);
    }

    void fail(RuntimeException problem) {
        super.completeExceptionally(problem);
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        onAbandon.run();
        return super.cancel(mayInterruptIfRunning);
    }

    @Override
    public boolean complete(T value) {
        onAbandon.run();
        return super.complete(value);
    }

    @Override
    public boolean completeExceptionally(Throwable problem) {
        onAbandon.run();
        return super.completeExceptionally(problem);
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new NodeFuture<>();
    }

    @Override
    public T join() {
        refuseToDeadlock();
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        refuseToDeadlock();
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        refuseToDeadlock();
        return super.get(timeout, unit);
    }

    private void refuseToDeadlock() {
        if (!isDone() && Threads.isOwn()) {
            throw new IllegalStateException("a node's callback must not wait for a node's future: use thenCompose");
        }
    }
}
