package io.espalier.node.runtime;

import io.espalier.core.node.Timer;
import io.espalier.node.time.RunningTime;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import org.checkerframework.checker.nullness.qual.MonotonicNonNull;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Timers in real time, on a thread of their own. The time for which the process suspends itself does not count. The
 * JDK's scheduler would not do: it allocates while it waits, and a full heap ends its thread for good.
 */
final class ThreadClock implements Clock {
    /** Keeps the sum of a time and a delay from overflowing. */
    private static final long LONGEST_NANOS = Long.MAX_VALUE / 2;

    private static final class Entry implements Comparable<Entry> {
        final Timer timer;
        final long due;
        final long order;

        Entry(Timer timer, long due, long order) {
            this.timer = timer;
            this.due = due;
            this.order = order;
        }

        @Override
        public int compareTo(@GuardSatisfied Entry this, Entry other) {
            return due != other.due ? Long.compare(due, other.due) : Long.compare(order, other.order);
        }
    }

    private final int id;
    private final long memoryWaitNanos;
    private final long origin = RunningTime.nanos();

    /** Set since the thread last woke. Most are cancelled before it next does, and so are never sorted. */
    private final Map<Timer, Entry> fresh = new HashMap<>();

    private final Map<Timer, Entry> sorted = new HashMap<>();
    private final NavigableSet<Entry> byTime = new TreeSet<>();
    private long count;
    private volatile Consumer<Throwable> onError = problem -> {};
    private long wakesAt;
    private volatile @MonotonicNonNull Thread thread;
    private volatile boolean isStopped;

    /** While the heap is full, timers are put off for at most {@code memoryWaitNanos}. */
    ThreadClock(int id, long memoryWaitNanos) {
        this.id = id;
        this.memoryWaitNanos = memoryWaitNanos;
    }

    @Override
    public void start(Consumer<Timer> onFired) {
        MemoryReserve.await(0); // Its class cannot be loaded when it is needed.
        Thread own = Threads.create("espalier-" + id + "-timers", () -> run(onFired));
        thread = own;
        own.start();
    }

    @Override
    public void reportErrorsTo(Consumer<Throwable> handler) {
        onError = handler;
    }

    @Override
    public synchronized void set(Timer timer, long nanos) {
        Entry entry = new Entry(timer, now() + Math.min(nanos, LONGEST_NANOS), count++);
        unsort(timer);
        fresh.put(timer, entry);
        if (entry.due < wakesAt) {
            wakesAt = entry.due;
            wake();
        }
    }

    @Override
    public synchronized void cancel(Timer timer) {
        fresh.remove(timer);
        unsort(timer);
    }

    private void unsort(Timer timer) {
        Entry entry = sorted.remove(timer);
        if (entry != null) {
            byTime.remove(entry);
        }
    }

    @Override
    public void stop() {
        isStopped = true;
        wake();
    }

    private void wake() {
        Thread own = thread;
        if (own != null) {
            LockSupport.unpark(own);
        }
    }

    private long now() {
        return RunningTime.nanos() - origin;
    }

    private void run(Consumer<Timer> onFired) {
        Timer due = null;
        while (!isStopped) {
            try {
                due = due == null ? awaitDue() : due;
                if (due != null) {
                    MemoryReserve.await(memoryWaitNanos);
                    onFired.accept(due);
                    due = null;
                }
            } catch (OutOfMemoryError e) {
                MemoryReserve.pause(); // The node has failed, and could not even say so. The same timer tries again.
            } catch (RuntimeException | Error e) {
                due = null;
                onError.accept(e);
            }
        }
    }

    /** Returns null if it has only waited. */
    private @Nullable Timer awaitDue() {
        long wait;
        synchronized (this) {
            // If memory runs out half way, doing it again does no harm.
            for (Entry entry : fresh.values()) {
                sorted.put(entry.timer, entry);
                byTime.add(entry);
            }
            fresh.clear();
            wakesAt = byTime.isEmpty() ? Long.MAX_VALUE : byTime.first().due;
            wait = wakesAt - now();
            if (wait <= 0) {
                Timer timer = byTime.first().timer;
                cancel(timer);
                return timer;
            }
        }
        Thread.interrupted(); // Or parking would return at once, for ever.
        LockSupport.parkNanos(wait);
        return null;
    }
}
