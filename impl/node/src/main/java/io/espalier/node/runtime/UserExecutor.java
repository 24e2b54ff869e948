package io.espalier.node.runtime;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.checkerframework.checker.nullness.qual.Nullable;

/** Decides when the user's code runs: a node's callbacks, and the threads that call the node or wait for it. */
public interface UserExecutor extends Executor {
    /** Runs the callback after all earlier ones, and never before this returns. */
    @Override
    void execute(Runnable callback);

    /** Returns whether a thread that waits for this completion has taken it, and will run it next. */
    default boolean handOver(Runnable completion) {
        return false;
    }

    /** Runs a completion that is already queued ahead of the other callbacks, even if one of them blocks. */
    void overtake(Runnable completion);

    /** Returns how many callbacks are queued. */
    default int waiting() {
        return 0;
    }

    /** Waits for the node to close, with no lock held. A simulator does not, as nothing would run meanwhile. */
    default void await(CompletableFuture<Void> closed) {}

    /** A logger is the user's code too, so it never runs before this returns. */
    void log(System.Logger.Level level, String message);

    /** Is called by the callback in which a receiver or listener has thrown. */
    void listenerFailed(Throwable problem);

    /** Callbacks that are queued still run. */
    void shutDown();

    /** {@code onAbandon} runs if the user ends the future before the node does. */
    default <T> NodeFuture<T> newFuture(@Nullable Runnable onAbandon) {
        return new NodeFuture<>(onAbandon);
    }

    /** Comes before each of the user's calls, with no lock held. A simulator may let others go first. */
    default void beforeCall() {}
}
