package io.espalier.node.net.socket;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Payload;
import io.espalier.core.node.Envelope;
import io.espalier.node.net.Choice;
import io.espalier.node.net.Endpoint;
import io.espalier.node.net.MemoryTransport;
import io.espalier.node.net.PeerInfo;
import io.espalier.node.net.Poller;
import io.espalier.node.net.Transport;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.checkerframework.checker.nullness.qual.MonotonicNonNull;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * TCP and Unix sockets, dialled on demand, beside an in-memory network if the node has one. Every node joins the root,
 * which tells it what the others offer.
 *
 * <p>This class passes calls on to one event loop. All state but the {@link AddressBook} and what {@link Links} names
 * belongs to that loop.
 */
public final class SocketTransport implements Transport {
    private final SocketSettings settings;
    private final EventLoop loop;
    private final IoThread thread;
    private final Servers servers;
    private final MemoryBridge memory;
    private final AddressBook book;
    private final Shutdown shutdown;
    private final Links links = new Links();
    private volatile @MonotonicNonNull Connections connections;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    /**
     * Binds the sockets, and then joins the in-memory network if {@code joining} gives one.
     *
     * @throws UncheckedIOException if an address to listen on cannot be had
     */
    public SocketTransport(SocketSettings given, Supplier<@Nullable MemoryTransport> joining) {
        this(given, joining, new EventLoop(given.self()));
    }

    @SuppressWarnings("nullness:method.invocation") // The thread runs only after start.
    SocketTransport(SocketSettings given, Supplier<@Nullable MemoryTransport> joining, EventLoop loop) {
        Servers listening = new Servers(given, loop, "node " + given.self());
        this.loop = loop;
        this.servers = listening;
        List<Endpoint> bound;
        try {
            bound = servers.bind();
            this.memory = new MemoryBridge(joining.get());
        } catch (RuntimeException e) {
            loop.close(() -> listening.close());
            throw e;
        }
        this.settings = given.withRoot(servers.rootAddress());
        this.book = new AddressBook(settings, new PeerInfo(LocalHost.NAME, memory.aheadOf(bound)), memory);
        this.shutdown = new Shutdown(settings, loop, servers, links);
        this.thread = new IoThread(loop, Integer.toString(settings.self()), () -> free());
    }

    /** Takes over from a {@link Lobby}, whose thread runs. */
    @SuppressWarnings("nullness:method.invocation") // The loop stops only after a close.
    SocketTransport(
            SocketSettings settings,
            EventLoop loop,
            Servers servers,
            PeerInfo own,
            IoThread thread,
            Consumer<Runnable> afterLastTurn) {
        this.settings = settings;
        this.loop = loop;
        this.servers = servers;
        this.thread = thread;
        this.memory = new MemoryBridge(null);
        this.book = new AddressBook(settings, own, memory);
        this.shutdown = new Shutdown(settings, loop, servers, links);
        afterLastTurn.accept(() -> free());
    }

    @Override
    public void start(Listener listener) {
        Connections started = new Connections(settings, listener, loop, servers, book, links, memory, shutdown);
        loop.reportTo(problem -> listener.onError(problem));
        shutdown.warnBy(text -> listener.onWarning(text));
        // The listener may send as soon as the loop has called it.
        connections = started;
        loop.execute(() -> started.start());
        thread.start();
    }

    private void free() {
        try {
            loop.close(() -> shutdown.closeAll());
        } finally {
            var unused = memory.close().whenComplete((nothing, problem) -> closed.complete(null));
        }
    }

    /** @throws InternalError if the event loop has died */
    @Override
    public void send(List<Integer> peers, Envelope envelope) {
        Connections started = started();
        if (!loop.tryEnter()) {
            loop.execute(() -> started.send(peers, envelope));
            return;
        }
        try {
            started.send(peers, envelope);
        } finally {
            loop.exit();
        }
    }

    @Override
    public Poller poller() {
        return thread;
    }

    @Override
    public Optional<InetSocketAddress> rootAddress() {
        return Optional.of(settings.root());
    }

    @Override
    public Optional<InetSocketAddress> address() {
        return book.own().endpoints().stream()
                .filter(endpoint -> endpoint instanceof Endpoint.Tcp)
                .<InetSocketAddress>map(endpoint -> ((Endpoint.Tcp) endpoint).address())
                .findFirst();
    }

    @Override
    public void setPeers(Map<Integer, Payload> contacts, Ranks kept) {
        Connections started = started();
        loop.execute(() -> started.setPeers(contacts, kept));
    }

    @Override
    public Choice choice(int peer) {
        return book.choice(peer);
    }

    @Override
    public Payload contacts(Ranks nodes) {
        return book.export(nodes);
    }

    @Override
    public void learn(Payload contacts) {
        book.learn(contacts);
    }

    @Override
    public void reset(int peer) {
        Connections started = started();
        loop.execute(() -> started.reset(peer));
    }

    @Override
    public Optional<String> trouble(int peer) {
        return book.trouble(peer);
    }

    /** A node learns another's offer only once that one has joined. */
    @Override
    public boolean hasStarted(int peer) {
        return book.planFor(peer) != null;
    }

    @Override
    public boolean hasExited(int peer) {
        return links.exits.hasExited(peer) || memory.hasExited(peer);
    }

    @Override
    public int queued() {
        return links.queued() + memory.queued();
    }

    @Override
    public CompletableFuture<Void> close(Duration patience) {
        loop.execute(() -> shutdown.begin(patience));
        return closed;
    }

    private Connections started() {
        Connections started = connections;
        if (started == null) {
            throw new IllegalStateException("the transport has not started");
        }
        return started;
    }
}
