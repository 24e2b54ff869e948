package io.espalier.node.net.socket;

import static io.espalier.core.Tree.ROOT;

import io.espalier.node.net.DialPlan;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.WireException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Lookups of what peers offer: every node asks the root, which answers. It is touched only in the loop. */
final class Directory {
    private final int self;
    private final AddressBook book;
    private final Links links;
    private final MemoryBridge memory;
    private final Shutdown shutdown;

    /** Peers whose offer this node has to get from the root. */
    private final Set<Integer> unlocated = new HashSet<>();

    Directory(int self, AddressBook book, Links links, MemoryBridge memory, Shutdown shutdown) {
        this.self = self;
        this.book = book;
        this.links = links;
        this.memory = memory;
        this.shutdown = shutdown;
    }

    // Asking

    /** Without a connection to the root, the question waits for {@link #askAgain}. */
    void ask(int peer) {
        Connection connection = links.to(ROOT).connectionForLookups();
        if (unlocated.add(peer) && connection != null) {
            connection.write(new Frame.Lookup(peer));
        }
    }

    /** Lookups on an earlier connection to the root may be lost with it. */
    void askAgain() {
        Connection connection = links.to(ROOT).connectionForLookups();
        if (connection != null) {
            unlocated.forEach(peer -> connection.write(new Frame.Lookup(peer)));
        }
    }

    boolean awaitsAnswers() {
        return !unlocated.isEmpty();
    }

    // Answering

    /** Takes a lookup or its answer, and returns the link to a peer that has now been located. */
    Optional<Link> onFrame(Connection connection, Frame frame) {
        if (frame instanceof Frame.Lookup lookup && self == ROOT && connection.peer() >= 0) {
            answer(connection, links.to(lookup.node()));
            return Optional.empty();
        } else if (frame instanceof Frame.Location location && connection.peer() == ROOT) {
            Link link = links.to(location.node());
            onLocated(link, book.add(link.peer, location.info()));
            return Optional.of(link);
        }
        throw new WireException("only the root gives addresses");
    }

    private void answer(Connection asker, Link sought) {
        DialPlan plan = book.planFor(sought.peer);
        if (plan == null) {
            sought.askers.add(asker.peer());
        } else if (!shutdown.hasBegun()) {
            asker.write(new Frame.Location(sought.peer, plan.info()));
        }
    }

    // Learning

    /** Such a peer may have no socket to join the root by. */
    void onArrivalInMemory(int peer) {
        Link link = links.find(peer);
        DialPlan plan = link == null ? null : book.planFor(peer);
        if (link != null && plan != null) {
            onLocated(link, plan);
        }
    }

    void onLocated(Link link, DialPlan plan) {
        unlocated.remove(link.peer);
        for (int asker : link.askers) {
            // An asker that has lost its connection asks again on the next.
            Connection connection = links.to(asker).connectionForLookups();
            if (connection != null && !shutdown.hasBegun()) {
                connection.write(new Frame.Location(link.peer, plan.info()));
            }
        }
        link.askers.clear();
        memory.drain(link, plan);
    }
}
