package io.espalier.node.runtime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.espalier.node.net.Poller;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Runs a node's callbacks one at a time, in order. If one only ends a thread's wait and none is before it, that thread
 * runs it. Between callbacks, this thread reads the sockets itself. So a round needs no thread switch. An overdue completion goes next, and gets a spare thread
 * if the callback before it does not return. No error ends the thread, as it would one of the JDK's pools.
 */
final class CallbackThread implements UserExecutor {
    /** A callback that has run for this long counts as blocked. */
    private static final long BLOCKED_NANOS = MILLISECONDS.toNanos(50);

    /** The longest that an overdue completion waits for those before it. */
    private static final long OVERDUE_NANOS = MILLISECONDS.toNanos(250);

    /** Spare threads start at most this often, and only while those before them are stuck. */
    private static final long SPARE_NANOS = MILLISECONDS.toNanos(1);

    private static final long LOG_WAIT_MILLIS = 1000;

    private record Overdue(Runnable completion, long since) {}

    private final Function<Runnable, Thread> threads;
    private final Poller poller;
    private final LogThread log;
    private final Queue<Runnable> queue = new ArrayDeque<>();
    private final Queue<Overdue> overdue = new ArrayDeque<>();
    private @Nullable Thread worker;

    /** The worker's, from the end of a callback until the next. */
    private @Nullable Wait wait;

    /** Whether the worker, or a waiting thread in its place, has a callback. */
    private boolean isBusy;

    private long busySince;
    private long sparesLastTook = System.nanoTime();
    private boolean hasSpare;
    private boolean isShutDown;

    CallbackThread(Function<Runnable, Thread> threads, Poller poller, Level logLevel) {
        this.poller = poller;
        this.threads = threads;
        this.log = new LogThread(logLevel);
    }

    /** Starts the thread now, as there may be no memory for it when the first call ends. */
    synchronized void start() {
        worker = startThread(() -> work());
    }

    private Thread startThread(Runnable task) {
        Thread thread = threads.apply(task);
        thread.start();
        return thread;
    }

    @Override
    public <T> NodeFuture<T> newFuture(@Nullable Runnable onAbandon) {
        return new NodeFuture<>(onAbandon, poller);
    }

    @Override
    public synchronized void execute(Runnable task) {
        queue.add(task);
        wake();
    }

    @Override
    public synchronized boolean handOver(Runnable task) {
        if (isBusy
                || !queue.isEmpty()
                || !(task instanceof Completion completion)
                || !completion.future.offerToWaiter(new Lent(completion))) {
            return false;
        }
        isBusy = true;
        busySince = System.nanoTime();
        return true;
    }

    @Override
    public synchronized void overtake(Runnable completion) {
        if (isBusy || queue.size() > 1) {
            overdue.add(new Overdue(completion, System.nanoTime()));
            requireSpare();
        }
    }

    @Override
    public synchronized int waiting() {
        return queue.size();
    }

    @Override
    public void log(Level level, String message) {
        log.log(level, message, null);
    }

    @Override
    public void listenerFailed(Throwable problem) {
        log.log(Level.WARNING, "a listener failed", problem);
    }

    @Override
    public synchronized void shutDown() {
        isShutDown = true;
        wake();
    }

    /** The program may exit next, so the log's last lines are waited for too. */
    @Override
    public void await(CompletableFuture<Void> closed) {
        closed.join();
        try {
            log.written().get(LOG_WAIT_MILLIS, MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            // A logger that fails or blocks must not keep the node from closing.
        }
    }

    private void wake() {
        Thread own = worker;
        if (own != null && !isBusy && (wait == null || !wait.end(null))) {
            LockSupport.unpark(own);
        }
    }

    /** A completion that a waiting thread runs in the worker's place. */
    private final class Lent implements Runnable {
        private final Completion completion;

        Lent(Completion completion) {
            this.completion = completion;
        }

        @Override
        public void run() {
            try {
                CallbackThread.run(completion);
            } finally {
                onLentDone();
            }
        }
    }

    private synchronized void onLentDone() {
        isBusy = false;
        if (!queue.isEmpty() || isShutDown) {
            wake();
        }
    }

    private void work() {
        for (boolean hadTask = false; ; ) {
            Runnable task;
            Wait begun;
            synchronized (this) {
                isBusy &= !hadTask;
                task = isBusy
                        ? null
                        : overdue.isEmpty() ? queue.poll() : overdue.remove().completion();
                if (task == null && !isBusy && isShutDown) {
                    return;
                }
                begun = hadTask && task == null ? newWait() : null;
                wait = begun;
                hadTask = task != null;
                if (hadTask) {
                    isBusy = true;
                    busySince = System.nanoTime();
                }
            }
            Thread.interrupted(); // One callback's interrupt is not for the next.
            if (task != null) {
                run(task);
            } else if (begun != null) {
                var unused = begun.await(Wait.LONGEST_NANOS);
            } else {
                LockSupport.park();
            }
        }
    }

    private @Nullable Wait newWait() {
        try {
            return new Wait(poller);
        } catch (OutOfMemoryError e) {
            return null; // It only saves time.
        }
    }

    private void requireSpare() {
        try {
            if (!hasSpare) {
                var unused = startThread(() -> standBy());
                hasSpare = true;
            }
        } catch (OutOfMemoryError noThread) {
            // The completion still goes next, and the next overdue one tries again.
        }
    }

    /** An action that depends on an overdue call may block as well, so each spare thread first calls up the next. */
    private void standBy() {
        while (!leavesStandby()) {
            LockSupport.parkNanos(SPARE_NANOS);
        }
        for (Runnable task = nextForSpare(); task != null; task = nextForSpare()) {
            run(task);
        }
    }

    private synchronized boolean leavesStandby() {
        hasSpare = !overdue.isEmpty() && !(needsSpare() && System.nanoTime() - sparesLastTook >= SPARE_NANOS);
        return !hasSpare;
    }

    private synchronized @Nullable Runnable nextForSpare() {
        Runnable task = needsSpare() ? overdue.remove().completion() : null;
        sparesLastTook = System.nanoTime();
        if (!overdue.isEmpty()) {
            requireSpare();
        }
        return task;
    }

    private boolean needsSpare() {
        Overdue first = overdue.peek();
        long now = System.nanoTime();
        return first != null && ((isBusy && now - busySince >= BLOCKED_NANOS) || now - first.since() >= OVERDUE_NANOS);
    }

    private static void run(Runnable task) {
        while (true) {
            try {
                task.run();
                return;
            } catch (OutOfMemoryError e) {
                if (!(task instanceof Completion)) {
                    return; // A listener has failed, and there was no room to log it.
                }
                MemoryReserve.pause();
            } catch (RuntimeException | Error e) {
                if (task instanceof Completion completion) {
                    completion.future.fail(e);
                }
                return;
            }
        }
    }
}
