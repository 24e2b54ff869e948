package io.espalier.node;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.espalier.node.time.RunningTime;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** Where a node's timers and callbacks run. Tests put virtual time in its place. */
interface Scheduler {
    Future<?> schedule(Duration delay, Runnable task);

    /** Runs the task after all earlier ones, and never before this returns. */
    void callBack(Runnable task);

    /** Drops the timers. Callbacks that are queued still run. */
    void shutDown();

    static Scheduler onThreads(int id) {
        ScheduledThreadPoolExecutor timers =
                new ScheduledThreadPoolExecutor(1, Threads.named("espalier-" + id + "-timers"));
        timers.setRemoveOnCancelPolicy(true);
        ExecutorService thread = Executors.newSingleThreadExecutor(Threads.named("espalier-" + id + "-callbacks"));
        Callbacks callbacks = new Callbacks(thread);
        return new Scheduler() {
            @Override
            public Future<?> schedule(Duration delay, Runnable task) {
                // This conversion saturates, so "for ever" is a fine timeout.
                long nanos = NANOSECONDS.convert(delay);
                long start = RunningTime.nanos();
                return timers.schedule(
                        () -> runWhenDue(nanos - (RunningTime.nanos() - start), task), nanos, NANOSECONDS);
            }

            /** A timer that is put off can no longer be cancelled. The driver ignores one that has lost its call. */
            private void runWhenDue(long nanosLeft, Runnable task) {
                if (nanosLeft > 0) {
                    var unused = schedule(Duration.ofNanos(nanosLeft), task);
                } else {
                    task.run();
                }
            }

            @Override
            public void callBack(Runnable task) {
                callbacks.execute(task);
            }

            @Override
            public void shutDown() {
                timers.shutdownNow();
                thread.shutdown();
            }
        };
    }
}
