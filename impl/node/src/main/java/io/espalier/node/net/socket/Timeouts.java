package io.espalier.node.net.socket;

import java.util.NavigableSet;
import java.util.TreeSet;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/** An {@link EventLoop}'s tasks that are due later. Only {@link #nanosToNext} may be called from outside the loop. */
final class Timeouts {
    /** Keeps the sum of a time and a delay from overflowing. */
    private static final long NEVER = Long.MAX_VALUE / 2;

    private final long origin = System.nanoTime();
    private final NavigableSet<Entry> byTime = new TreeSet<>();
    private long count;
    private volatile long nextDue = NEVER;

    /** Running it cancels it. */
    private final class Entry implements Runnable, Comparable<Entry> {
        final Runnable task;
        final long due;
        final long order;

        Entry(Runnable task, long due, long order) {
            this.task = task;
            this.due = due;
            this.order = order;
        }

        @Override
        public void run() {
            byTime.remove(this);
            noteNext();
        }

        @Override
        public int compareTo(@GuardSatisfied Entry this, Entry other) {
            return due != other.due ? Long.compare(due, other.due) : Long.compare(order, other.order);
        }
    }

    /** Returns what cancels it. */
    Runnable add(Runnable task, long nanos) {
        Entry entry = new Entry(task, System.nanoTime() - origin + Math.min(nanos, NEVER), count++);
        byTime.add(entry);
        noteNext();
        return entry;
    }

    long nanosToNext() {
        return nextDue - (System.nanoTime() - origin);
    }

    void runDue() {
        while (nanosToNext() <= 0) {
            Entry first = byTime.first();
            first.run();
            first.task.run();
        }
    }

    private void noteNext() {
        nextDue = byTime.isEmpty() ? NEVER : byTime.first().due;
    }
}
