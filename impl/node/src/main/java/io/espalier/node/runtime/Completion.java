package io.espalier.node.runtime;

/** The callback that completes one future, and does nothing else. It may be queued twice, and has its effect once. */
abstract class Completion implements Runnable {
    final NodeFuture<?> future;

    private boolean isTaken;

    Completion(NodeFuture<?> future) {
        this.future = future;
    }

    abstract void complete();

    @Override
    public final void run() {
        if (!setTaken(true)) {
            try {
                complete();
            } catch (OutOfMemoryError e) {
                setTaken(false); // So that it can be tried again.
                throw e;
            }
        }
    }

    /** Returns whether it was taken before. */
    private synchronized boolean setTaken(boolean taken) {
        boolean was = isTaken;
        isTaken = taken;
        return was;
    }
}
