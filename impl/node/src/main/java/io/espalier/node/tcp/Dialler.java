package io.espalier.node.tcp;

import static io.espalier.core.Tree.ROOT;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.espalier.node.transport.Approach;
import io.espalier.node.transport.Door;
import io.espalier.node.wire.Frame;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.Future;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** Finds out what peers offer, and tries their doors in turn. Only the transport's thread touches it. */
final class Dialler {
    /** An address that swallows packets must not use up the loss timeout while others are untried. */
    private static final Duration PATIENCE_WITH_DOORS_LEFT = Duration.ofSeconds(2);

    private final SocketTransport transport;
    private final SocketSettings settings;
    private final EventLoopGroup loop;
    private final AddressBook book;

    /** Peers whose offer this node has to get from the root. */
    private final Set<Integer> unlocated = new HashSet<>();

    Dialler(SocketTransport transport, SocketSettings settings, EventLoopGroup loop, AddressBook book) {
        this.transport = transport;
        this.settings = settings;
        this.loop = loop;
        this.book = book;
    }

    void reach(Link link) {
        link.want();
        dial(link);
    }

    void dial(Link link) {
        if (!transport.isClosing()) {
            proceed(link);
        }
    }

    /** Goes on even while the node closes, if that is what it takes to deliver its last messages. */
    void proceed(Link link) {
        if (link.dialling || !link.needsConnection() || (transport.isClosing() && link.isFlushed())) {
            return;
        }
        Approach approach = book.approachTo(link.peer);
        InetSocketAddress given = book.givenFor(link.peer);
        if (approach != null && !approach.isInMemory() && approach.next().isPresent()) {
            boolean last = approach.position() == approach.doors().size() - 1;
            connect(link, approach.next().orElseThrow(), true, last);
        } else if (given != null && (approach == null || needsTheRoot(link))) {
            connect(link, Door.Tcp.at(given), false, true);
        } else if (approach == null) {
            locate(link.peer);
        }
    }

    /** Though no message goes there by socket, the root must meet this process, and answer its lookups. */
    private boolean needsTheRoot(Link link) {
        return link.peer == ROOT
                && link.connectionForLookups() == null
                && (link.incarnation == null || !unlocated.isEmpty());
    }

    private void connect(Link link, Door door, boolean chosen, boolean last) {
        link.dialling = true;
        Duration timeout = last ? settings.handshakeTimeout() : PATIENCE_WITH_DOORS_LEFT;
        Future<?> attempt = Sockets.connect(loop, door, timeout, transport.pipelineFor(link.peer, chosen));
        var unused = attempt.addListener(done -> {
            if (!attempt.isSuccess()) {
                failed(link, chosen, Sockets.describe(attempt.cause()));
            }
        });
    }

    /** Tries the next door at once, and pauses only when all have had their turn. */
    void failed(Link link, boolean chosen, String why) {
        InetSocketAddress given = book.givenFor(link.peer);
        boolean doorsLeft = false;
        if (chosen) {
            Approach approach = book.update(link.peer, before -> before.failed(why));
            doorsLeft = approach.position() > 0;
            noteTrouble(link, approach.describeFailures());
        } else if (given != null) {
            noteTrouble(link, "at " + Door.Tcp.at(given).where() + ": " + why);
        }
        if (doorsLeft || transport.isClosing()) {
            link.dialling = false;
            if (doorsLeft) {
                proceed(link);
            }
            transport.shutDownIfDone();
            return;
        }
        Runnable again = () -> {
            link.dialling = false;
            dial(link);
            transport.shutDownIfDone();
        };
        var unused = loop.schedule(again, link.nextPauseMillis(), MILLISECONDS);
    }

    void noteTrouble(Link link, String where) {
        // A connection that closes when it is no longer needed is no trouble.
        if (link.connection() == null && link.isWanted()) {
            book.noteTrouble(link.peer, where);
        }
    }

    private void locate(int peer) {
        book.noteNotJoined(peer);
        if (settings.self() != ROOT) {
            Link root = transport.link(ROOT);
            Connection connection = root.connectionForLookups();
            if (unlocated.add(peer) && connection != null) {
                connection.write(new Frame.Lookup(peer));
            }
            reach(root);
        }
    }

    void located(int peer) {
        unlocated.remove(peer);
    }

    /** Lookups on an earlier connection to the root may be lost with it. */
    void askAgain(Link root) {
        Connection connection = root.connectionForLookups();
        if (connection != null) {
            unlocated.forEach(peer -> connection.write(new Frame.Lookup(peer)));
        }
    }
}
