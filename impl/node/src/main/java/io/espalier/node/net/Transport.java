package io.espalier.node.net;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.Identity;
import io.espalier.core.node.Envelope;
import io.espalier.core.node.LinkStatus;
import io.espalier.core.term.Card;
import io.espalier.core.term.Reply;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Carries messages between nodes, on a best-effort basis: the protocols repair loss themselves. Every method is
 * thread-safe, returns at once, and calls no listener before it returns, so that a node may call it under its lock.
 *
 * <p>A peer is a node of this family by its id, or a foreign head by a negative number, as in {@code Address}.
 */
public interface Transport extends LinkStatus {
    /** Begins to deliver. */
    void start(Listener listener);

    /** A peer that cannot be reached yet gets the message when it can, within limits. */
    void send(List<Integer> peers, Envelope envelope);

    /** Returns where those of these nodes are that have joined this one, for another transport to {@link #learn}. */
    Payload contacts(Ranks nodes);

    /** Takes effect before any later {@link #send}. */
    void learn(Payload contacts);

    /** In a named tree: learns where these peers listen, and may forget all that are not {@code kept}. */
    default void setPeers(Map<Integer, Payload> contacts, Ranks kept) {}

    /** Drops the connections to a peer that has gone quiet, in case they are what died. */
    void reset(int peer);

    /** Returns which transport leads to a peer, and why. */
    Choice choice(int peer);

    /** Returns where the root listens, unless this transport has no sockets. */
    default Optional<InetSocketAddress> rootAddress() {
        return Optional.empty();
    }

    /** Returns the first address at which this node takes TCP connections, if it has one. */
    default Optional<InetSocketAddress> address() {
        return Optional.empty();
    }

    /** Returns how threads wait for the node. */
    default Poller poller() {
        return Poller.PARKING;
    }

    /** Returns how many messages wait for a peer to be reached, or to read. */
    default int queued() {
        return 0;
    }

    /** Lets peers read what was sent, for at most {@code patience}, and frees everything. May be called again. */
    CompletableFuture<Void> close(Duration patience);

    /** Called from one thread at a time for each peer. */
    interface Listener {
        /** Returns what this node says of itself to that peer. */
        Identity identity(int peer);

        /**
         * Returns why a process may not speak as the peer, or nothing if it may. A refusal is logged, and changes nothing.
         *
         * @param isAnswer whether this node has dialled, so that the peer has already admitted it. A node joins its tree
         *     by admitting the root's answer, and admits nobody before that.
         */
        Optional<String> admit(int peer, Identity theirs, boolean isAnswer);

        /** Returns what to answer a process that asks to join. Only a named tree's node is asked. */
        default Reply apply(Card card) {
            return new Reply.Wait();
        }

        /** The peer has refused a connection that this node dialled. It is logged, and the root's refusal ends the node. */
        void onRefused(int peer, String reason);

        /** A connection was closed before it got as far as {@link #admit}. Each text is logged once, within a limit. */
        void onRefusal(String text);

        /** Logs a warning, without waiting for the logger. */
        void onWarning(String text);

        /** The same for a line that only helps to debug. */
        default void onDetail(String text) {}

        /** One of the transport's threads has met an error, such as a lack of memory. It ends the node. */
        void onError(Throwable problem);

        void onMessage(int from, Envelope envelope);

        /** Part of a message has come. A peer that is sending a large one is not silent. */
        void onBytes(int from);
    }
}
