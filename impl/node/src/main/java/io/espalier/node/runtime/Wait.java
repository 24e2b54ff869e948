package io.espalier.node.runtime;

import io.espalier.node.net.Poller;
import org.checkerframework.checker.nullness.qual.Nullable;

/** A thread's wait for its node, during which it reads the node's sockets. Whoever ends it can hand it a task. */
final class Wait implements Poller.Waiter {
    /** Beside a longer wait, a thread switch costs nothing. The thread then leaves the work to the node's own. */
    static final long LONGEST_NANOS = 50_000_000;

    private final Poller poller;
    private final Thread thread = Thread.currentThread();
    private volatile boolean isOver;
    private @Nullable Runnable task;

    Wait(Poller poller) {
        this.poller = poller;
    }

    @Override
    public boolean isOver() {
        return isOver;
    }

    /** Returns the task that the thread must run, if it was handed one. An interrupt ends the wait, and stays set. */
    @Nullable
    Runnable await(long nanos) {
        long end = System.nanoTime() + nanos;
        try {
            for (long left = nanos; left > 0 && !isOver && !thread.isInterrupted(); left = end - System.nanoTime()) {
                poller.await(this, left);
            }
        } catch (OutOfMemoryError | StackOverflowError e) {
            // The node's own threads go on, and a task that was handed over and not run would hold up all callbacks.
        }
        synchronized (this) {
            isOver = true;
            return task;
        }
    }

    /** Returns false if it was over already. */
    @SuppressWarnings("ReferenceEquality") // A thread is equal only to itself.
    boolean end(@Nullable Runnable handed) {
        synchronized (this) {
            if (isOver) {
                return false;
            }
            task = handed;
            isOver = true;
        }
        if (thread != Thread.currentThread()) {
            poller.wake(thread);
        }
        return true;
    }
}
