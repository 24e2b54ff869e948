package io.espalier.node.runtime;

/** Who waits for the end of a call or request, which is a {@code T}. */
public interface Caller<T> {
    NodeFuture<?> future();

    /** Completes the future, and does nothing else. */
    void complete(T end);
}
