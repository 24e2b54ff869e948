package io.espalier.node.net.socket;

import io.espalier.node.net.Poller;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Takes an {@link EventLoop}'s turns, unless a thread that waits for the node does. Waking a thread costs as much as a
 * message, so this one stands back for as long as waiters follow each other closely. A message that comes after
 * the last of them waits until this thread looks again. That is after 1 ms, or a sixteenth of the time for which it has
 * stood back, and after 10 ms at most. If the short wait is often met, waiters are not given the loop.
 */
final class IoThread implements Poller, Runnable {
    private static final long SHORTEST_PAUSE_NANOS = 1_000_000;
    private static final long LONGEST_PAUSE_NANOS = 10_000_000;
    private static final int PAUSE_DIVISOR = 16;

    /** A waiter that has left the loop for less than this is taken to be on its way back. */
    private static final long RETURN_NANOS = SHORTEST_PAUSE_NANOS / 2;

    /** After a delayed message, it takes this many waits to earn the credit back. */
    private static final int COST_OF_DELAY = 256;

    private static final int MOST_CREDIT = 4 * COST_OF_DELAY;

    private final EventLoop loop;
    private final Runnable afterLastTurn;
    private final Thread own;

    /** The thread that takes the turns. It is null between two waiters. */
    private final AtomicReference<@Nullable Thread> driver = new AtomicReference<>();

    /** How many waiters depend on another thread's turns. The loop must not stand still for those. */
    private final AtomicInteger parked = new AtomicInteger();

    /** One of them, which would like to take the turns itself. */
    private volatile @Nullable Thread applicant;

    private volatile long leftAt;
    private long lentAt;

    /** A race can only lose a little of it. */
    private int credit = MOST_CREDIT;

    @SuppressWarnings({"nullness:argument", "nullness:assignment"}) // It starts the thread only after the constructor.
    IoThread(EventLoop loop, String node, Runnable afterLastTurn) {
        this.loop = loop;
        this.afterLastTurn = afterLastTurn;
        this.own = new Thread(this, "espalier-" + node + "-io");
        own.setDaemon(true);
        driver.set(own);
    }

    /** A lobby may have started it already. */
    void start() {
        if (own.getState() == Thread.State.NEW) {
            own.start();
        }
    }

    // For waiters

    @Override
    public void await(Waiter waiter, long nanos) {
        Thread current = Thread.currentThread();
        if (credit < MOST_CREDIT) {
            credit++;
        }
        boolean mayDrive = credit > 0 && !loop.isStopped();
        if (mayDrive && driver.compareAndSet(null, current)) {
            drive(current, waiter, nanos);
            return;
        }
        // The turn that is under way has to end first, and most likely ends this wait too.
        applicant = mayDrive ? current : null;
        parked.incrementAndGet();
        try {
            resume();
            LockSupport.parkNanos(nanos);
        } finally {
            parked.decrementAndGet();
            applicant = null;
        }
    }

    /** Has this thread take the turns, if nobody does. */
    private void resume() {
        if (driver.compareAndSet(null, own)) {
            LockSupport.unpark(own);
        }
    }

    private void drive(Thread current, Waiter waiter, long nanos) {
        long start = System.nanoTime();
        long now = start;
        try {
            while (!waiter.isOver() && now - start < nanos && !loop.isStopped() && !current.isInterrupted()) {
                loop.turn(nanos - (now - start));
                now = System.nanoTime();
            }
        } finally {
            leftAt = now;
            driver.set(null);
            if (!waiter.isOver() || parked.get() > 0) {
                resume();
            }
        }
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A thread is equal only to itself.
    public void wake(Thread thread) {
        LockSupport.unpark(thread);
        if (driver.get() == thread) {
            loop.selector.wakeup();
        }
    }

    // The thread itself

    @Override
    @SuppressWarnings("ReferenceEquality") // A thread is equal only to itself.
    public void run() {
        try {
            while (!loop.isStopped() || driver.get() != own) {
                try {
                    step();
                } catch (OutOfMemoryError e) {
                    // The node could not even be told. The application may yet free some memory.
                    LockSupport.parkNanos(LONGEST_PAUSE_NANOS);
                }
            }
        } finally {
            afterLastTurn.run();
        }
    }

    @SuppressWarnings("ReferenceEquality") // A thread is equal only to itself.
    private void step() {
        Thread.interrupted(); // Or waiting would return at once, for ever.
        if (driver.get() == own) {
            loop.turn(Long.MAX_VALUE);
            Thread waiter = applicant;
            if (waiter != null && parked.get() == 1) {
                lentAt = System.nanoTime();
                leftAt = lentAt;
                driver.set(null);
                LockSupport.unpark(waiter);
            }
            return;
        }
        long pause = (System.nanoTime() - lentAt) / PAUSE_DIVISOR;
        LockSupport.parkNanos(Math.max(SHORTEST_PAUSE_NANOS, Math.min(pause, LONGEST_PAUSE_NANOS)));
        boolean isBack = System.nanoTime() - leftAt > RETURN_NANOS && driver.compareAndSet(null, own);
        if (isBack && loop.turn(0) && pause < SHORTEST_PAUSE_NANOS) {
            credit = Math.max(credit, 0) - COST_OF_DELAY;
        }
    }
}
