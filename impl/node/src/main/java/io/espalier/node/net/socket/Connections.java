package io.espalier.node.net.socket;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.Identity;
import io.espalier.core.membership.MembershipMessage;
import io.espalier.core.node.Envelope;
import io.espalier.node.net.DialPlan;
import io.espalier.node.net.Transport;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.Frame.Purpose;
import io.espalier.node.wire.Handshake;
import io.espalier.node.wire.RecordBuffers;
import java.util.List;
import java.util.Map;
import org.checkerframework.checker.nullness.qual.Nullable;

/** Gives each connection to its link, and keeps messages flowing. It is touched only in the loop. */
final class Connections {
    final SocketSettings settings;
    final EventLoop loop;
    final PendingHandshakes pendingHandshakes;
    final Introductions introductions;

    private final Transport.Listener listener;
    private final Servers servers;
    private final AddressBook book;
    private final Links links;
    private final MemoryBridge memory;
    private final Shutdown shutdown;
    private final Directory directory;
    private final Dialler dialler;
    private @Nullable RecordBuffers recordBuffers;
    private boolean hasJoined;

    // The dialler keeps this object, but calls it only after start.
    @SuppressWarnings({"nullness:argument", "nullness:assignment"})
    Connections(
            SocketSettings settings,
            Transport.Listener listener,
            EventLoop loop,
            Servers servers,
            AddressBook book,
            Links links,
            MemoryBridge memory,
            Shutdown shutdown) {
        this.settings = settings;
        this.listener = listener;
        this.loop = loop;
        this.servers = servers;
        this.book = book;
        this.links = links;
        this.memory = memory;
        this.shutdown = shutdown;
        this.pendingHandshakes = new PendingHandshakes(settings, listener);
        this.introductions = new Introductions(settings, listener, book, servers);
        this.directory = new Directory(settings.self(), book, links, memory, shutdown);
        this.dialler = new Dialler(this, settings, loop, book, links, directory, shutdown);
    }

    void start() {
        if (settings.self() == ROOT || settings.setup().isNamed()) {
            join();
        } else {
            dialler.reach(links.to(ROOT));
        }
    }

    /** Until the root has admitted this process, it has no tree to compare a peer's with, so nobody can reach it. */
    private void join() {
        hasJoined = true;
        servers.accept(socket -> new Connection(this, socket, Handshake.ANYONE, Purpose.JOIN).start());
        memory.start(listener, book.own(), peer -> loop.execute(() -> directory.onArrivalInMemory(peer)));
        links.all().forEach(link -> directory.onArrivalInMemory(link.peer));
    }

    void send(List<Integer> peers, Envelope envelope) {
        for (int index = 0; index < peers.size(); index++) {
            send(peers.get(index), envelope);
        }
    }

    private void send(int peer, Envelope envelope) {
        Link link = links.to(peer);
        link.enqueue(envelope);
        if (memory.isAbsent() || !memory.drain(link, book.planFor(peer))) {
            link.flushSoon();
            dialler.reach(link);
            if (envelope.message() instanceof MembershipMessage.Beat) {
                link.isNeighbour = true;
                dialler.watch(link);
            }
        }
    }

    void setPeers(Map<Integer, Payload> contacts, Ranks kept) {
        links.keepOnly(kept);
        book.forget(peer -> !kept.contains(peer) && links.find(peer) == null);
        contacts.forEach((peer, contact) -> {
            book.add(peer, AddressBook.offerIn(contact));
            Link link = links.find(peer);
            if (link != null) {
                dialler.dial(link);
            }
        });
    }

    /** The watch stays, since a peer that is frozen may yet be killed. */
    void reset(int peer) {
        links.to(peer).connections().forEach(connection -> connection.fail("the other end went quiet"));
    }

    // What a connection asks and reports

    RecordBuffers recordBuffers() {
        if (recordBuffers == null) {
            recordBuffers = new RecordBuffers();
        }
        return recordBuffers;
    }

    void onConnected(Connection connection) {
        links.open.add(connection);
        if (!connection.wasDialled()) {
            pendingHandshakes.add(connection);
        }
    }

    void onFailing(String what) {
        listener.onDetail("node " + settings.self() + " closes " + what);
    }

    /** The peer has refused a connection that this node dialled. */
    void onRefused(Connection connection, String reason) {
        if (connection.purpose() != Purpose.WATCH) {
            // The process that this node knew there had admitted it.
            links.exits.onFoundGone(connection.peer());
            if (settings.isDirectory(connection.peer())) {
                shutdown.onRefusedByRoot();
            }
            listener.onRefused(connection.peer(), reason);
        }
    }

    void onAnsweredByAnother(Connection connection) {
        links.exits.onFoundGone(connection.peer());
    }

    void onNotAdmitted(Connection connection, Frame.Intro theirs) {
        if (connection.wasDialled()) {
            long known = links.to(connection.peer()).life;
            if (known != Identity.NONE && known != theirs.identity().life()) {
                links.exits.onFoundGone(connection.peer());
            }
        }
    }

    void onIntroduced(Connection connection, Frame.Intro theirs) {
        Link link = links.to(connection.peer());
        links.exits.onIntroduced(link.peer);
        if (connection.purpose() == Purpose.WATCH) {
            links.keepAsWatch(connection);
            shutdown.endIfIdle();
            return;
        }
        boolean chosen = connection.purpose() == Purpose.CHOSEN;
        DialPlan plan = book.add(link.peer, theirs.info());
        link.life = theirs.identity().life();
        link.dialling &= !connection.wasDialled();
        if (connection.wasDialled() && chosen) {
            book.update(link.peer, before -> before.succeeded());
        }
        link.attach(connection, plan.carries(connection.transport(), chosen));
        if (!hasJoined && settings.isDirectory(link.peer)) {
            join();
        }
        onConnectionChanged(link);
        directory.onLocated(link, plan);
        if (settings.isDirectory(link.peer)) {
            directory.askAgain();
        }
        // If this connection served only to join, its dialler goes on to the selected transport.
        if (connection.wasDialled() || shutdown.hasBegun()) {
            dialler.proceed(link);
        }
        dialler.watch(link);
        shutdown.onWritten(link);
    }

    void onFrame(Connection connection, Frame frame) {
        links.exits.onHeard(connection.peer());
        if (frame instanceof Frame.Post post) {
            listener.onMessage(connection.peer(), post.envelope());
        } else {
            directory.onFrame(connection, frame).ifPresent(located -> dialler.dial(located));
        }
    }

    void onBytes(int peer) {
        links.exits.onHeard(peer);
        listener.onBytes(peer);
    }

    @Nullable
    Frame nextFor(Connection connection) {
        Link link = links.to(connection.peer());
        Envelope envelope = connection.equals(link.connection()) ? link.poll() : null;
        return envelope == null ? null : new Frame.Post(envelope);
    }

    void onDrained(Connection connection) {
        shutdown.onWritten(links.to(connection.peer()));
    }

    boolean isWantedWatch(Connection connection) {
        return links.watches.contains(connection) && links.to(connection.peer()).isWanted();
    }

    void onClosed(Connection connection, String why) {
        pendingHandshakes.remove(connection);
        links.open.remove(connection);
        links.watches.remove(connection);
        // An accepted connection that was not admitted must leave no link behind.
        if (connection.wasIntroduced() || connection.wasDialled()) {
            Link link = links.to(connection.peer());
            boolean isWatch = connection.purpose() == Purpose.WATCH;
            // One that served only for lookups is ended in order by a peer that lives.
            if (connection.wasEndedByPeer()
                    && connection.wasIntroduced()
                    && (isWatch || link.carriesMessages(connection))
                    && !book.mayBeProxied(connection)) {
                links.exits.onEndOfStream(link.peer);
            }
            if (isWatch) {
                link.watch.onClosed(connection);
            } else if (connection.wasIntroduced()) {
                detach(link, connection, why);
            } else {
                dialler.failed(link, connection.purpose(), why);
            }
        }
        shutdown.endIfIdle();
    }

    private void detach(Link link, Connection connection, String why) {
        boolean carried = link.carriesMessages(connection);
        link.detach(connection);
        onConnectionChanged(link);
        if (carried) {
            dialler.noteTrouble(link, "over " + connection.transport() + ": " + why);
        }
        if (settings.isDirectory(link.peer) && !shutdown.hasBegun()) {
            directory.askAgain();
        }
        if (!link.isFlushed()) {
            dialler.dial(link);
        }
    }

    private void onConnectionChanged(Link link) {
        link.flush();
        book.noteConnection(link.peer, link.connection());
    }
}
