package io.espalier.node.wire;

import io.espalier.core.machine.Payload;
import io.espalier.core.membership.Identity;
import io.espalier.core.node.Envelope;
import io.espalier.node.net.PeerInfo;

/** What travels on a connection after the handshake. */
public sealed interface Frame {
    /**
     * Each end's first frame.
     *
     * @param purpose why the dialler came. The acceptor repeats it.
     * @param info what the sender offers
     */
    record Intro(Identity identity, Purpose purpose, PeerInfo info, String setup) implements Frame {}

    /** Why a connection was dialled. */
    enum Purpose {
        /** To join or to look a node up, or without knowing the other node's offer. */
        JOIN,
        /** To carry messages, by the way that the dialler picked from both offers. */
        CHOSEN,
        /** Only to find out whether the other node's process is still there. */
        WATCH
    }

    /** Why the sender is about to close the connection. */
    record Refusal(String reason) implements Frame {}

    /** Asks the root what a node offers. The answer comes when that node has joined. */
    record Lookup(int node) implements Frame {}

    /** The root's answer. */
    record Location(int node, PeerInfo info) implements Frame {}

    /** In place of an intro, from a process that has no id: it asks to join a named tree. */
    record Apply(String setup, Payload card) implements Frame {}

    /** The seed's answer. */
    record Reply(io.espalier.core.term.Reply reply) implements Frame {}

    /** A message of the protocols. */
    record Post(Envelope envelope) implements Frame {}
}
