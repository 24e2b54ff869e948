package io.espalier.node.wire;

import io.espalier.core.daemon.Envelope;
import java.net.InetSocketAddress;

/** What travels on a connection after the handshake. */
public sealed interface Frame {
    /**
     * Each end's first frame.
     *
     * @param incarnation tells this process from any other that has used the same id
     * @param address where the sender listens
     */
    record Intro(long incarnation, InetSocketAddress address, String setup) implements Frame {}

    /** Why the sender is about to close the connection. */
    record Refusal(String reason) implements Frame {}

    /** Asks the root where a node listens. The answer comes when that node has joined. */
    record Lookup(int node) implements Frame {}

    /** The root's answer. */
    record Location(int node, InetSocketAddress address) implements Frame {}

    /** A message of the protocols. */
    record Post(Envelope envelope) implements Frame {}
}
