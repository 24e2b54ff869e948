package io.espalier.node.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.node.net.Poller;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CallbackThreadTest {
    private static final Duration LONG = Duration.ofSeconds(30);

    private final AtomicInteger threads = new AtomicInteger();
    private final AtomicBoolean isPolled = new AtomicBoolean();

    /** It ignores the time, so that a test need not race with the end of a wait. */
    private final Poller poller = new Poller() {
        @Override
        public void await(Waiter waiter, long nanos) {
            isPolled.set(true);
            while (!waiter.isOver() && !Thread.currentThread().isInterrupted()) {
                LockSupport.park();
            }
        }

        @Override
        public void wake(Thread thread) {
            LockSupport.unpark(thread);
        }
    };

    private final CallbackThread callbacks = new CallbackThread(
            task -> Threads.create("thread " + threads.incrementAndGet(), task), poller, System.Logger.Level.OFF);
    private final NodeFuture<String> future = callbacks.newFuture(null);
    private final CompletableFuture<Void> unblocked = new CompletableFuture<>();

    @BeforeEach
    void start() {
        callbacks.start();
    }

    @AfterEach
    void stop() {
        unblocked.complete(null);
        callbacks.shutDown();
    }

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
        Awaitility.await().pollInterval(Duration.ofMillis(1)).until(() -> thread.getState() == Thread.State.WAITING);
        return seen;
    }

    private static Completion completion(NodeFuture<String> which, Runnable action) {
        return new Completion(which) {
            @Override
            void complete() {
                action.run();
            }
        };
    }

    private Completion complete(NodeFuture<String> which) {
        Completion completion = completion(
                which, () -> which.succeed("by " + Thread.currentThread().getName()));
        if (!callbacks.handOver(completion)) {
            callbacks.execute(completion);
        }
        return completion;
    }

    private void block() {
        CompletableFuture<Void> running = new CompletableFuture<>();
        callbacks.execute(() -> {
            running.complete(null);
            unblocked.join();
        });
        assertThat(running).succeedsWithin(LONG);
    }

    @Test
    void aLoneWaiterCompletesItsOwnFutureBeforeAnyLaterCallbackRuns() {
        CompletableFuture<String> seen = waiter();
        CompletableFuture<String> later = new CompletableFuture<>();
        complete(future);
        callbacks.execute(() -> later.complete(future.getNow("not yet")));
        assertThat(List.of(seen, later))
                .allSatisfy(each -> assertThat(each).succeedsWithin(LONG).isEqualTo("by waiter"));
    }

    @Test
    void aCompletionDoesNotOvertakeAnEarlierCallback() {
        CompletableFuture<String> seen = waiter();
        block();
        complete(future);
        assertThat(callbacks.waiting()).isEqualTo(1);
        assertThat(future).isNotDone();
        unblocked.complete(null);
        assertThat(seen).succeedsWithin(LONG).isEqualTo("by thread 1");
    }

    @Test
    void aFutureWithDependentActionsCompletesOnTheNodesThread() {
        CompletableFuture<String> dependent = future.thenApply(value -> value);
        CompletableFuture<String> seen = waiter();
        complete(future);
        assertThat(seen.join()).isEqualTo(dependent.join()).isEqualTo("by thread 1");
    }

    @Test
    void aTimedGetCompletesItsOwnFutureToo() throws Exception {
        var unused = CompletableFuture.runAsync(() -> {
            Awaitility.await().pollInterval(Duration.ofMillis(1)).untilTrue(isPolled);
            complete(future);
        });
        assertThat(future.get(LONG.toSeconds(), TimeUnit.SECONDS))
                .isEqualTo("by " + Thread.currentThread().getName());
    }

    @Test
    void aGetEndsAtItsTimeoutOrAtAnInterrupt() {
        assertThatThrownBy(() -> new NodeFuture<>(null, Poller.PARKING).get(1, TimeUnit.MILLISECONDS))
                .isInstanceOf(TimeoutException.class);
        Thread.currentThread().interrupt();
        assertThatThrownBy(future::get).isInstanceOf(InterruptedException.class);
        complete(future);
        assertThat(future).succeedsWithin(LONG).isEqualTo("by thread 1");
    }

    @Test
    void aWorkerOfAForkJoinPoolLetsItsPoolKnowThatItWaits() {
        ForkJoinPool pool = new ForkJoinPool(1);
        CompletableFuture<String> seen = CompletableFuture.supplyAsync(
                () -> {
                    pool.execute(() -> future.succeed("by the pool"));
                    return future.join();
                },
                pool);
        assertThat(seen).succeedsWithin(LONG).isEqualTo("by the pool");
        assertThat(isPolled).isFalse();
        pool.shutdown();
    }

    @Test
    void betweenCallbacksTheThreadDoesTheTransportsWork() {
        callbacks.execute(() -> {});
        Awaitility.await().pollInterval(Duration.ofMillis(1)).untilTrue(isPolled);
        complete(future);
        assertThat(future.thenApply(value -> value)).succeedsWithin(LONG).isEqualTo("by thread 1");
    }

    @Test
    void aCancelEndsTheWait() {
        CompletableFuture<String> seen = waiter();
        future.cancel(false);
        assertThat(seen.join()).isEqualTo("cancelled");
    }

    @Test
    void anOverdueCompletionGoesAheadOfTheQueueAndRunsOnce() {
        List<String> order = new CopyOnWriteArrayList<>();
        CompletableFuture<Void> drained = new CompletableFuture<>();
        block();
        callbacks.execute(() -> order.add(future.getNow("not yet")));
        Completion completion = completion(future, () -> {
            order.add("completion");
            future.succeed("done");
        });
        callbacks.execute(completion);
        callbacks.execute(() -> drained.complete(null));
        callbacks.overtake(completion);
        assertThat(future).succeedsWithin(LONG);
        unblocked.complete(null);
        assertThat(drained).succeedsWithin(LONG);
        assertThat(order).containsExactly("completion", "done");
    }

    @Test
    void overdueCallsEndThoughTheReceiverAndTheirOwnActionsBlock() {
        block();
        NodeFuture<String> second = new NodeFuture<>(() -> {});
        var unused = future.thenRun(unblocked::join);
        List.of(complete(future), complete(second)).forEach(callbacks::overtake);
        assertThat(second).succeedsWithin(LONG).isNotEqualTo("by thread 1");
    }

    @Test
    void noSpareThreadIsLeftOnceTheOverdueCallsHaveEnded() {
        block();
        callbacks.overtake(complete(future));
        assertThat(future).succeedsWithin(LONG).isEqualTo("by thread 2");
        Awaitility.await()
                .until(() -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().matches("thread [2-9]")));
    }

    @Test
    void aCompletionThatRunsOutOfMemoryIsTriedAgainAndAnotherErrorFailsItsFuture() {
        AtomicInteger tries = new AtomicInteger();
        NodeFuture<String> broken = new NodeFuture<>(() -> {});
        callbacks.execute(completion(broken, () -> {
            throw new LinkageError("planted");
        }));
        callbacks.execute(completion(future, () -> {
            if (tries.incrementAndGet() == 1) {
                throw new OutOfMemoryError("planted");
            }
            future.succeed("at last");
        }));
        assertThat(future).succeedsWithin(LONG).isEqualTo("at last");
        assertThat(broken).failsWithin(LONG).withThrowableThat().withCauseInstanceOf(LinkageError.class);
    }
}
