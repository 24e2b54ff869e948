package io.espalier.node;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Refuses to be waited for on the thread that would have to complete it, which would otherwise hang silently. */
final class FenceFuture<T> extends CompletableFuture<T> {
    private final Runnable onCancel;

    /** {@code onCancel} runs before any dependent action, so that one of those may enter the next round. */
    FenceFuture(Runnable onCancel) {
        this.onCancel = onCancel;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        onCancel.run();
        return super.cancel(mayInterruptIfRunning);
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new FenceFuture<>(() -> {});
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
            throw new IllegalStateException("a fence's callback must not wait for another fence: use thenCompose");
        }
    }
}
