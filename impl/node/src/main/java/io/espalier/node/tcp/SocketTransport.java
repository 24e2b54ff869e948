package io.espalier.node.tcp;

import static io.espalier.core.Tree.ROOT;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.espalier.core.Ranks;
import io.espalier.core.daemon.Envelope;
import io.espalier.core.machine.Payload;
import io.espalier.node.transport.Approach;
import io.espalier.node.transport.Choice;
import io.espalier.node.transport.Contact;
import io.espalier.node.transport.Door;
import io.espalier.node.transport.MemoryTransport;
import io.espalier.node.transport.Transport;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.Handshake;
import io.espalier.node.wire.WireException;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.DuplexChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.checkerframework.checker.nullness.qual.MonotonicNonNull;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * TCP and Unix sockets, dialled on demand, beside an in-memory network if the node has one. Every node joins the root,
 * which tells it what the others offer.
 *
 * <p>All state but the {@link AddressBook} and the {@link Shortcuts} belongs to one event loop, so nothing here needs a lock.
 */
public final class SocketTransport implements Transport {
    final Strangers strangers;

    private final SocketSettings settings;
    private final long incarnation = ThreadLocalRandom.current().nextLong();
    private final EventLoopGroup loop;
    private final Servers servers;
    private final @Nullable MemoryTransport memory;
    private final AddressBook book;
    private final Dialler dialler;
    private final Map<Integer, Link> links = new HashMap<>();
    private final Set<Connection> connections = new HashSet<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    private final Shortcuts shortcuts = new Shortcuts();

    /** A shortcut would overtake these. */
    private final AtomicInteger sendsInLoop = new AtomicInteger();

    private @MonotonicNonNull Listener listener;
    private boolean closing;

    /**
     * Binds the sockets, and then joins the in-memory network if {@code joining} gives one.
     *
     * @throws UncheckedIOException if an address to listen on cannot be had
     */
    // The servers and the dialler keep this object, but call it only after start.
    @SuppressWarnings({"nullness:method.invocation", "nullness:argument", "nullness:assignment"})
    public SocketTransport(SocketSettings settings, Supplier<@Nullable MemoryTransport> joining) {
        this.settings = settings;
        this.strangers = new Strangers(settings);
        this.loop = new MultiThreadIoEventLoopGroup(
                1, new DefaultThreadFactory("espalier-" + settings.self() + "-io", true), NioIoHandler.newFactory());
        this.servers = new Servers(settings, loop);
        List<Door> doors = new ArrayList<>();
        try {
            doors.addAll(servers.bind(pipelineFor(Handshake.ANYONE, false)));
            this.memory = joining.get();
        } catch (RuntimeException e) {
            servers.close();
            var unused = loop.shutdownGracefully(0, 0, MILLISECONDS).awaitUninterruptibly();
            throw e;
        }
        if (memory != null) {
            doors.add(0, memory.door());
        }
        this.book = new AddressBook(settings, new Contact(Host.NAME, doors), memory);
        this.dialler = new Dialler(this, settings, loop, book);
    }

    @Override
    public void start(Listener listener) {
        inLoop(() -> {
            this.listener = listener;
            servers.accept();
            if (settings.self() != ROOT) {
                dialler.reach(link(ROOT));
            }
        });
        if (memory != null) {
            memory.start(listener, book.own(), peer -> inLoop(() -> onArrival(peer)));
        }
    }

    @Override
    public void send(List<Integer> peers, Envelope envelope) {
        int served = memory == null && sendsInLoop.get() == 0 ? shortcuts.offer(peers, envelope) : 0;
        if (served < peers.size()) {
            sendsInLoop.incrementAndGet();
            inLoop(() -> {
                try (SharedEncoding encoding = new SharedEncoding(envelope)) {
                    peers.subList(served, peers.size()).forEach(peer -> send(link(peer), envelope, encoding));
                } finally {
                    sendsInLoop.decrementAndGet();
                }
            });
        }
    }

    private void send(Link link, Envelope envelope, SharedEncoding encoding) {
        link.enqueue(envelope);
        if (!drainToMemory(link)) {
            link.flush(encoding::encode);
            dialler.reach(link);
        }
    }

    /** Returns whether memory is the way to this peer. */
    private boolean drainToMemory(Link link) {
        MemoryTransport shared = memory;
        Approach approach = shared == null ? null : book.approachTo(link.peer);
        if (shared == null || approach == null || !approach.isInMemory()) {
            return false;
        }
        link.drain(envelope -> shared.send(List.of(link.peer), envelope));
        return true;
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
        inLoop(() -> link(peer).connections().forEach(connection -> connection.fail("the other end went quiet")));
    }

    @Override
    public Optional<String> trouble(int peer) {
        return book.trouble(peer);
    }

    @Override
    public CompletableFuture<Void> close(Duration patience) {
        inLoop(() -> {
            closing = true;
            servers.close();
            var unused = loop.schedule(this::shutDown, patience.toNanos(), NANOSECONDS);
            List.copyOf(connections).forEach(this::finishIfFlushed);
            shutDownIfDone();
        });
        return closed;
    }

    // For the dialler

    Link link(int peer) {
        return links.computeIfAbsent(peer, Link::new);
    }

    boolean isClosing() {
        return closing;
    }

    ChannelInitializer<DuplexChannel> pipelineFor(int peer, boolean chosen) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(DuplexChannel channel) {
                if (channel instanceof SocketChannel tcp) {
                    tcp.config().setKeepAlive(true);
                }
                Connection.install(SocketTransport.this, settings, channel, peer, chosen);
            }
        };
    }

    // What connections report

    Frame.Intro intro(boolean chosen) {
        return new Frame.Intro(incarnation, chosen, book.own(), settings.setup().describe());
    }

    /** Returns why this peer may not take part, or null. */
    @Nullable
    String objectionTo(int peer, Frame.Intro theirs) {
        String setup = settings.setup().describe();
        if (peer >= 0 && !theirs.setup().equals(setup)) {
            return "node " + peer + " has " + theirs.setup() + ", but node " + settings.self() + " has " + setup;
        }
        // A second process would not remember what the first has said.
        Long known = link(peer).incarnation;
        return known == null || known == theirs.incarnation()
                ? null
                : "another process has joined as " + settings.describe(peer);
    }

    void onConnected(Connection connection) {
        connections.add(connection);
    }

    void onIntroduced(Connection connection, Frame.Intro theirs) {
        Link link = link(connection.peer());
        Approach approach = book.add(link.peer, theirs.contact());
        link.incarnation = theirs.incarnation();
        link.dialling &= !connection.wasDialled();
        if (connection.wasDialled() && connection.wasChosen()) {
            book.update(link.peer, Approach::succeeded);
        }
        link.attach(connection, approach.carries(connection.transport(), connection.wasChosen()));
        noteCarrier(link);
        onLocated(link, approach);
        if (link.peer == ROOT) {
            dialler.askAgain(link);
        }
        // If this connection served only to join, its dialler goes on to the selected transport.
        if (connection.wasDialled() || closing) {
            dialler.proceed(link);
        }
        onWritable(connection);
    }

    private void noteCarrier(Link link) {
        book.noteCarrier(link.peer, link.connection());
        shortcuts.noteCarrier(link.peer, link.connection());
    }

    /** A peer has started in the in-memory network, and may have no socket to join the root by. */
    private void onArrival(int peer) {
        Link link = links.get(peer);
        Approach approach = link == null ? null : book.approachTo(peer);
        if (link != null && approach != null) {
            onLocated(link, approach);
        }
    }

    private void onLocated(Link link, Approach approach) {
        dialler.located(link.peer);
        for (int asker : link.askers) {
            // An asker that has lost its connection asks again on the next.
            Connection connection = link(asker).connectionForLookups();
            if (connection != null && !closing) {
                connection.write(new Frame.Location(link.peer, approach.contact()));
            }
        }
        link.askers.clear();
        drainToMemory(link);
    }

    void onFrame(Connection connection, Frame frame) {
        if (frame instanceof Frame.Post post && listener != null) {
            listener.onMessage(connection.peer(), post.envelope());
        } else if (frame instanceof Frame.Lookup lookup && settings.self() == ROOT && connection.peer() >= 0) {
            Link sought = link(lookup.node());
            Approach approach = book.approachTo(sought.peer);
            if (approach == null) {
                sought.askers.add(connection.peer());
            } else if (!closing) {
                connection.write(new Frame.Location(sought.peer, approach.contact()));
            }
        } else if (frame instanceof Frame.Location location && connection.peer() == ROOT) {
            Link link = link(location.node());
            onLocated(link, book.add(link.peer, location.contact()));
            dialler.dial(link);
        } else {
            throw new WireException("only the root gives addresses");
        }
    }

    void onBytes(int peer) {
        if (listener != null) {
            listener.onBytes(peer);
        }
    }

    void onWritable(Connection connection) {
        link(connection.peer()).flush(SharedEncoding::alone);
        if (closing) {
            link(connection.peer()).connections().forEach(this::finishIfFlushed);
        }
    }

    void onClosed(Connection connection, boolean introduced, String why) {
        connections.remove(connection);
        if (introduced) {
            Link link = link(connection.peer());
            boolean carried = link.isCarrier(connection);
            link.detach(connection);
            noteCarrier(link);
            if (carried) {
                dialler.noteTrouble(link, "over " + connection.transport() + ": " + why);
            }
            if (link.peer == ROOT && !closing) {
                dialler.askAgain(link);
            }
            link.flush(SharedEncoding::alone);
            if (!link.isFlushed()) {
                dialler.dial(link);
            }
        } else if (connection.wasDialled()) {
            dialler.failed(link(connection.peer()), connection.wasChosen(), why);
        }
        shutDownIfDone();
    }

    // Closing

    private void finishIfFlushed(Connection connection) {
        Link link = links.get(connection.peer());
        if (link != null && link.connections().contains(connection)) {
            if (link.isFlushed() || !link.isCarrier(connection)) {
                connection.finish();
            }
        } else if (link == null || link.isFlushed()) {
            connection.fail("this node is closing");
        }
    }

    /** A dial that is under way may be what carries the last release, so it is waited for. */
    void shutDownIfDone() {
        if (closing
                && connections.isEmpty()
                && links.values().stream().noneMatch(link -> link.dialling && !link.isFlushed())) {
            shutDown();
        }
    }

    private void shutDown() {
        CompletableFuture<Void> left =
                memory == null ? CompletableFuture.<Void>completedFuture(null) : memory.close(Duration.ZERO);
        var unused = loop.shutdownGracefully(0, 0, MILLISECONDS).addListener(done -> {
            var unusedToo = left.thenRun(() -> closed.complete(null));
        });
    }

    private void inLoop(Runnable task) {
        try {
            loop.execute(task);
        } catch (RejectedExecutionException shutDown) {
            // What is sent after the close is lost, as on any network.
        }
    }
}
