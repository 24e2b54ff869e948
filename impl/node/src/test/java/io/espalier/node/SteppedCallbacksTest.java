package io.espalier.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class SteppedCallbacksTest {
    private final Queue<Runnable> ownThread = new ArrayDeque<>();
    private final Callbacks callbacks = new Callbacks(ownThread::add);
    private final NodeFuture<String> future = new NodeFuture<>(() -> {});

    /** Returns once a thread is blocked in join. */
    private CompletableFuture<String> waiter() {
        CompletableFuture<String> seen = new CompletableFuture<>();
        Thread thread = new Thread(
                () -> {
                    try {
                        seen.complete(future.join());
                    } catch (CancellationException e) {
                        seen.complete("cancelled");
                    }
                },
                "waiter");
        thread.start();
        while (thread.getState() != Thread.State.WAITING) {
            LockSupport.parkNanos(1_000_000);
        }
        return seen;
    }

    private void complete() {
        callbacks.execute(new Callbacks.Completion(
                future, () -> future.succeed("by " + Thread.currentThread().getName())));
    }

    @Test
    void aLoneWaiterCompletesItsOwnFutureBeforeAnyLaterCallbackRuns() {
        CompletableFuture<String> seen = waiter();
        complete();
        assertThat(ownThread).isEmpty();
        callbacks.execute(() -> assertThat(future).isCompletedWithValue("by waiter"));
        ownThread.remove().run();
        assertThat(seen.join()).isEqualTo("by waiter");
    }

    @Test
    void aCompletionDoesNotOvertakeAnEarlierCallback() {
        CompletableFuture<String> seen = waiter();
        callbacks.execute(() -> assertThat(future).isNotDone());
        complete();
        assertThat(ownThread).hasSize(2).allSatisfy(Runnable::run);
        assertThat(seen.join()).isNotEqualTo("by waiter");
    }

    @Test
    void aFutureWithDependentActionsCompletesOnTheNodesThread() {
        CompletableFuture<String> dependent = future.thenApply(value -> value);
        CompletableFuture<String> seen = waiter();
        complete();
        ownThread.remove().run();
        assertThat(seen.join()).isEqualTo(dependent.join()).isNotEqualTo("by waiter");
    }

    @Test
    void aCancelEndsTheWait() {
        CompletableFuture<String> seen = waiter();
        future.cancel(false);
        assertThat(seen.join()).isEqualTo("cancelled");
    }
}
