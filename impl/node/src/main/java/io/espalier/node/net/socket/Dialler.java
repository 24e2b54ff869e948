package io.espalier.node.net.socket;

import static io.espalier.core.Tree.ROOT;

import io.espalier.node.net.DialPlan;
import io.espalier.node.net.Endpoint;
import io.espalier.node.wire.Frame.Purpose;
import java.io.File;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.Consumer;

/** Connects to peers, trying the endpoints of each in turn. It is touched only in the loop. */
final class Dialler {
    /** An address that swallows packets must not use up the loss timeout while others are untried. */
    private static final Duration TIMEOUT_WITH_ENDPOINTS_LEFT = Duration.ofSeconds(2);

    private final Connections connections;
    private final SocketSettings settings;
    private final EventLoop loop;
    private final Names names;
    private final AddressBook book;
    private final Links links;
    private final Directory directory;
    private final Shutdown shutdown;

    Dialler(
            Connections connections,
            SocketSettings settings,
            EventLoop loop,
            AddressBook book,
            Links links,
            Directory directory,
            Shutdown shutdown) {
        this.connections = connections;
        this.settings = settings;
        this.loop = loop;
        this.names = new Names(settings, loop);
        this.book = book;
        this.links = links;
        this.directory = directory;
        this.shutdown = shutdown;
    }

    void reach(Link link) {
        link.want();
        dial(link);
    }

    void dial(Link link) {
        if (!shutdown.hasBegun()) {
            proceed(link);
        }
    }

    /** Goes on even while the node closes, if that is what it takes to deliver its last messages. */
    void proceed(Link link) {
        if (settings.isDirectory(link.peer) && !link.wasIntroduced()) {
            // However late the root appears, nobody can reach this node until it has joined.
            link.want();
        }
        if (link.dialling
                || shutdown.forbidsDials()
                || !link.needsConnection()
                || (shutdown.hasBegun() && link.isFlushed())) {
            return;
        }
        DialPlan plan = book.planFor(link.peer);
        InetSocketAddress given = book.givenFor(link.peer);
        if (plan != null && !plan.isInMemory() && plan.next().isPresent()) {
            boolean last = plan.position() == plan.endpoints().size() - 1;
            connect(link, plan.next().orElseThrow(), Purpose.CHOSEN, last);
        } else if (given != null && (plan == null || needsTheRoot(link))) {
            connect(link, Endpoint.Tcp.at(given), Purpose.JOIN, true);
        } else if (plan == null && !settings.setup().isNamed()) {
            locate(link.peer);
        }
    }

    /** Though no message goes there by socket, the root must meet this process, and answer its lookups. */
    private boolean needsTheRoot(Link link) {
        return settings.isDirectory(link.peer)
                && link.connectionForLookups() == null
                && (!link.wasIntroduced() || directory.awaitsAnswers());
    }

    /** Opens a watch beside a neighbour's TCP connection, if this node has dialled that and has no watch there. */
    void watch(Link link) {
        InetSocketAddress address = link.isNeighbour && !shutdown.hasBegun() ? link.dialledAddress() : null;
        if (address != null && !shutdown.forbidsDials() && link.watch.claimDial()) {
            open(
                    link,
                    Endpoint.Tcp.at(address),
                    Purpose.WATCH,
                    settings.handshakeTimeout(),
                    problem -> link.watch.onDialEnded());
        }
    }

    private void connect(Link link, Endpoint endpoint, Purpose purpose, boolean last) {
        // A look-up may end after the node has.
        link.dialling = !shutdown.forbidsDials();
        if (!link.dialling) {
            return;
        }
        if (endpoint instanceof Endpoint.Tcp tcp && tcp.address().isUnresolved()) {
            names.lookUp(
                    tcp.address(),
                    all -> connect(
                            link, Endpoint.Tcp.at(all.get(Math.floorMod(link.failedDials, all.size()))), purpose, last),
                    why -> failed(link, purpose, why));
        } else {
            Duration timeout = last ? settings.handshakeTimeout() : TIMEOUT_WITH_ENDPOINTS_LEFT;
            open(link, endpoint, purpose, timeout, problem -> {
                if (problem instanceof ConnectException || isRemoved(link, endpoint)) {
                    links.exits.onFoundGone(link.peer);
                }
                failed(link, purpose, Sockets.describe(problem));
            });
        }
    }

    /** A node that ends removes its Unix socket. So may a cleaner of old files, so any other endpoint has the last word. */
    private boolean isRemoved(Link link, Endpoint endpoint) {
        DialPlan plan = book.planFor(link.peer);
        return endpoint instanceof Endpoint.Unix unix
                && plan != null
                && plan.endpoints().size() == 1
                && !new File(unix.path()).exists();
    }

    private void open(Link link, Endpoint endpoint, Purpose purpose, Duration timeout, Consumer<Exception> onFailed) {
        new Dial(loop, socket -> new Connection(connections, socket, link.peer, purpose).start(), onFailed)
                .start(endpoint, timeout);
    }

    /** Tries the next endpoint at once, and pauses only when all have had their turn. */
    void failed(Link link, Purpose purpose, String why) {
        InetSocketAddress given = book.givenFor(link.peer);
        boolean endpointsLeft = false;
        if (purpose == Purpose.CHOSEN) {
            DialPlan plan = book.update(link.peer, before -> before.failed(why));
            endpointsLeft = plan.position() > 0;
            noteTrouble(link, plan.describeFailures());
        } else if (given != null) {
            noteTrouble(link, "at " + Endpoint.Tcp.at(given).where() + ": " + why);
        }
        if (!endpointsLeft) {
            link.failedDials++;
        }
        if (endpointsLeft || shutdown.hasBegun()) {
            link.dialling = false;
            if (endpointsLeft) {
                proceed(link);
            }
            shutdown.endIfIdle();
            return;
        }
        Runnable again = () -> {
            link.dialling = false;
            dial(link);
            shutdown.endIfIdle();
        };
        loop.schedule(again, Duration.ofMillis(link.nextPauseMillis()));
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
            directory.ask(peer);
            reach(links.to(ROOT));
        }
    }
}
