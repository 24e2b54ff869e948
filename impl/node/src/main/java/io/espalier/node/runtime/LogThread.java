package io.espalier.node.runtime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Writes one node's log. A logger is the user's code, and is slow to start, so it runs under no lock and holds up no
 * callback. All nodes share one thread, which goes away when there is nothing to write.
 */
final class LogThread {
    private static final String LOGGER = "io.espalier.node.Node";

    /** A logger that blocks costs lines, not memory. */
    private static final int MOST_LINES = 1 << 16;

    private static final Executor THREAD = new ThreadPoolExecutor(
            0,
            1,
            20,
            MILLISECONDS,
            new LinkedBlockingQueue<>(MOST_LINES),
            Threads.named("espalier-log"),
            new ThreadPoolExecutor.DiscardPolicy());

    /** It is null until it has started, on the log's thread. */
    private static volatile System.@Nullable Logger logger;

    private final Level least;
    private volatile CompletableFuture<Boolean> last = CompletableFuture.completedFuture(true);

    LogThread(Level least) {
        this.least = least;
    }

    void log(Level level, String message, @Nullable Throwable problem) {
        if (level.getSeverity() >= least.getSeverity() && !isUnwantedDetail(level)) {
            try {
                last = CompletableFuture.supplyAsync(() -> write(level, message, problem), THREAD);
            } catch (OutOfMemoryError noThread) {
                // A line of the log must not end a node. If it is queued, it goes out with the next.
            }
        }
    }

    /** A link that keeps breaking must not keep a thread busy with lines that nobody reads. */
    private static boolean isUnwantedDetail(Level level) {
        System.Logger started = logger;
        return level == Level.DEBUG && started != null && !started.isLoggable(level);
    }

    private static boolean write(Level level, String message, @Nullable Throwable problem) {
        System.Logger started = System.getLogger(LOGGER);
        logger = started;
        if (problem == null) {
            started.log(level, message);
        } else {
            started.log(level, message, problem);
        }
        return true;
    }

    /** Returns what completes when all lines so far are written. */
    CompletableFuture<Boolean> written() {
        return last;
    }
}
