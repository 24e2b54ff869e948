package io.espalier.node.net.socket;

import io.espalier.core.Ranks;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * A node's link to each peer, and its open connections, of which some belong to no link yet. Outside the loop,
 * only {@link #exits} and {@link #queued} may be used.
 */
final class Links {
    final Set<Connection> open = new HashSet<>();

    /** These are not among {@link #open}, because a node that closes keeps them to its very end. */
    final Set<Connection> watches = new HashSet<>();

    final Exits exits = new Exits();

    private final Map<Integer, Link> byPeer = new HashMap<>();
    private final AtomicInteger queued = new AtomicInteger();

    Link to(int peer) {
        Link link = byPeer.get(peer);
        if (link == null) {
            link = new Link(peer, queued);
            byPeer.put(peer, link);
        }
        return link;
    }

    /** Returns null if the node has had nothing to do with this peer. */
    @Nullable
    Link find(int peer) {
        return byPeer.get(peer);
    }

    List<Link> all() {
        return List.copyOf(byPeer.values());
    }

    /** Ends the links to all other peers. One that is busy goes at a later call. */
    void keepOnly(Ranks kept) {
        List.copyOf(watches).stream()
                .filter(watch -> !kept.contains(watch.peer()))
                .forEach(watch -> watch.fail("the other end has left the tree"));
        for (Link link : all()) {
            if (!kept.contains(link.peer) && link.abandon()) {
                byPeer.remove(link.peer);
                exits.forget(link.peer);
            }
        }
    }

    void keepAsWatch(Connection connection) {
        open.remove(connection);
        watches.add(connection);
        if (!connection.wasDialled()) {
            to(connection.peer()).watch.onAccepted(connection);
        }
    }

    /** Returns how many messages are in all the outboxes. */
    int queued() {
        return queued.get();
    }

    boolean isAnyDiallingToDeliver() {
        return byPeer.values().stream().anyMatch(link -> link.dialling && !link.isFlushed());
    }
}
