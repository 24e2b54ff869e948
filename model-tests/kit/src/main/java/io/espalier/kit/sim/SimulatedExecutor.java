package io.espalier.kit.sim;

import io.espalier.kit.check.Violation;
import io.espalier.node.runtime.UserExecutor;

/** Queues a simulated node's callbacks, so that the schedule says when they run. */
public class SimulatedExecutor implements UserExecutor {
    private final SimulatedNode owner;

    public SimulatedExecutor(SimulatedNode owner) {
        this.owner = owner;
    }

    @Override
    public void execute(Runnable callback) {
        owner.callbacks.add(callback);
    }

    @Override
    public void overtake(Runnable completion) {
        owner.overtaking.add(completion);
    }

    /** The timeline tells more, but of an error, which the node catches to end itself. */
    @Override
    public void log(System.Logger.Level level, String message) {
        if (level == System.Logger.Level.ERROR) {
            throw new Violation("NoException", message);
        }
    }

    @Override
    public final void listenerFailed(Throwable problem) {
        SimulatedNode.rethrow(problem);
    }

    @Override
    public final void shutDown() {
        // The node has no thread of its own.
    }
}
