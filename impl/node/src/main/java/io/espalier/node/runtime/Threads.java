package io.espalier.node.runtime;

import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ThreadFactory;

/** The library's threads. They are daemons, so a node that was not closed does not keep the JVM alive. */
public final class Threads {
    private Threads() {}

    public static ThreadFactory named(String name) {
        return task -> create(name, task);
    }

    static Thread create(String name, Runnable task) {
        Thread thread = new Own(task, name);
        thread.setDaemon(true);
        return thread;
    }

    /** Returns whether the calling thread is one that fences need in order to end. */
    static boolean isOwn() {
        return Thread.currentThread() instanceof Own;
    }

    /** Returns false for a thread whose scheduler must know when it blocks, to run other tasks meanwhile. */
    static boolean mayBlockUnseen() {
        Thread current = Thread.currentThread();
        // JDK 17 has no isVirtual.
        return !(current instanceof ForkJoinWorkerThread)
                && !current.getClass().getName().equals("java.lang.VirtualThread");
    }

    private static final class Own extends Thread {
        Own(Runnable task, String name) {
            super(task, name);
        }
    }
}
