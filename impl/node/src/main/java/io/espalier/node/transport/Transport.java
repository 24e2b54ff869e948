package io.espalier.node.transport;

import io.espalier.core.daemon.Envelope;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Carries messages between nodes, on a best-effort basis: the protocols repair loss themselves. Every method is
 * thread-safe, returns at once, and calls no listener before it returns, so that a node may call it under its lock.
 */
public interface Transport {
    /** Begins to deliver. */
    void start(Listener listener);

    /** A peer that cannot be reached yet gets the message when it can, within limits. */
    void send(int to, Envelope envelope);

    /** Drops the connections to a peer that has gone quiet, in case they are what died. */
    void reset(int peer);

    /** Returns what last went wrong in reaching a peer, unless it has been reached since. */
    Optional<String> trouble(int peer);

    /** Lets peers read what was sent, for at most {@code patience}, and frees everything. May be called again. */
    CompletableFuture<Void> close(Duration patience);

    /** Called from one thread at a time. */
    interface Listener {
        void onMessage(int from, Envelope envelope);

        /** Part of a message has come. A peer that is sending a large one is not silent. */
        void onBytes(int from);
    }
}
