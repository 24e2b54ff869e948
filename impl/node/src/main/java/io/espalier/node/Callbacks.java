package io.espalier.node;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Runs a node's callbacks one at a time, in order. If one only ends a thread's wait and none is before it, that thread
 * runs it, which saves a fence one of its three thread switches. Only one thread may submit at a time.
 */
final class Callbacks implements Executor {
    private final Executor thread;
    private final AtomicInteger unfinished = new AtomicInteger();
    private CompletableFuture<Boolean> lent = CompletableFuture.completedFuture(true);

    /** A callback that completes this future, and does nothing else. */
    record Completion(NodeFuture<?> future, Runnable action) implements Runnable {
        @Override
        public void run() {
            action.run();
        }
    }

    Callbacks(Executor thread) {
        this.thread = thread;
    }

    @Override
    public void execute(Runnable task) {
        if (unfinished.getAndIncrement() == 0 && task instanceof Completion completion) {
            CompletableFuture<Boolean> done = new CompletableFuture<>();
            if (completion.future().offerToWaiter(() -> {
                run(task);
                done.complete(true);
            })) {
                lent = done;
                return;
            }
        }
        CompletableFuture<Boolean> earlier = lent;
        thread.execute(() -> {
            earlier.join();
            run(task);
        });
    }

    private void run(Runnable task) {
        try {
            task.run();
        } finally {
            unfinished.decrementAndGet();
        }
    }
}
