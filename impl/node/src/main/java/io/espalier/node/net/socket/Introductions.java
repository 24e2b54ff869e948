package io.espalier.node.net.socket;

import io.espalier.core.term.Card;
import io.espalier.core.term.Reply;
import io.espalier.node.net.Transport;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.WireException;
import java.util.Optional;

/** What this node says of itself to a peer that has proved the secret, and whether it lets that peer in. */
final class Introductions {
    private final SocketSettings settings;
    private final Transport.Listener listener;
    private final AddressBook book;
    private final Servers servers;

    Introductions(SocketSettings settings, Transport.Listener listener, AddressBook book, Servers servers) {
        this.settings = settings;
        this.listener = listener;
        this.book = book;
        this.servers = servers;
    }

    Frame.Intro introOn(Connection connection) {
        if (settings.isDirectory(connection.peer()) && servers.awaitsInterface()) {
            book.offer(servers.bindFacingRoot(connection.localAddress()));
        }
        return new Frame.Intro(
                listener.identity(connection.peer()),
                connection.purpose(),
                book.own(),
                settings.setup().describe());
    }

    /** Returns why the peer may not take part, or nothing if it is now admitted. */
    Optional<String> admit(Connection connection, Frame.Intro theirs) {
        int peer = connection.peer();
        String setup = settings.setup().describe();
        if (peer >= 0 && !theirs.setup().equals(setup)) {
            String why = "node " + peer + " has " + theirs.setup() + ", but node " + settings.self() + " has " + setup;
            onFailedHandshake(connection, why);
            return Optional.of(why);
        }
        return listener.admit(peer, theirs.identity(), connection.wasDialled());
    }

    Reply answer(Frame.Apply apply) {
        String setup = settings.setup().describe();
        if (!apply.setup().equals(setup)) {
            return new Reply.Denied("it has " + apply.setup() + ", but the tree has " + setup);
        }
        Card card;
        try {
            // Every member will read it, so it must not get into a term unless it can be read.
            card = Card.decode(apply.card());
            Card.requireName(card.name());
            var unused = AddressBook.offerIn(card.contact());
        } catch (IllegalArgumentException | WireException e) {
            return new Reply.Denied("its card is malformed: " + e.getMessage());
        }
        return listener.apply(card);
    }

    /** Something on the way has changed what an admitted peer sent, or that peer is broken. */
    void onBadBytes(int peer, String why) {
        listener.onRefusal(why + " (from " + settings.describe(peer) + ")");
    }

    /** The text names no port, so that a process which dials again and again is logged once. */
    void onFailedHandshake(Connection connection, String why) {
        String whom = connection.wasDialled()
                ? "dialled to " + settings.describe(connection.peer())
                : "from " + connection.remoteHost();
        listener.onRefusal(why + " (" + whom + ")");
    }
}
