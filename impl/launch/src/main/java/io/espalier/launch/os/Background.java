package io.espalier.launch.os;

import java.util.concurrent.CompletableFuture;

/** Threads for blocking work. They do not keep the JVM alive, and what they throw goes to its default handler. */
public final class Background {
    /** Work that may fail. */
    public interface Task {
        void run() throws Exception;
    }

    private Background() {}

    public static void start(String name, Task task) {
        var unused = run(name, task);
    }

    /** Returns a future that completes when the task has ended, in whichever way. */
    public static CompletableFuture<Boolean> run(String name, Task task) {
        CompletableFuture<Boolean> ended = new CompletableFuture<>();
        Thread thread = new Thread(
                () -> {
                    try {
                        loudly(task);
                    } finally {
                        ended.complete(true);
                    }
                },
                "espalier-" + name);
        thread.setDaemon(true);
        thread.start();
        return ended;
    }

    /** Runs the task here. A listener or a future would swallow its failure, and the job would hang. */
    public static void loudly(Task task) {
        try {
            task.run();
        } catch (Exception e) {
            Thread thread = Thread.currentThread();
            Thread.UncaughtExceptionHandler handler = thread.getUncaughtExceptionHandler();
            if (handler != null) {
                handler.uncaughtException(thread, e);
            }
        }
    }
}
