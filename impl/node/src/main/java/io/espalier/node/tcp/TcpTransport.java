package io.espalier.node.tcp;

import static io.espalier.core.Tree.ROOT;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.espalier.core.Ranks;
import io.espalier.core.daemon.Envelope;
import io.espalier.core.machine.Payload;
import io.espalier.node.transport.Transport;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.Handshake;
import io.espalier.node.wire.WireException;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import org.checkerframework.checker.nullness.qual.MonotonicNonNull;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * TCP, dialled on demand. Every node joins the root, which tells it where the others listen.
 *
 * <p>All state but the {@link AddressBook} belongs to one event loop, so nothing here needs a lock.
 */
public final class TcpTransport implements Transport {
    private final TcpSettings settings;
    private final ServerSocketChannel socket;
    private final Frame.Intro intro;
    private final EventLoopGroup loop;
    private final Map<Integer, Link> links = new HashMap<>();
    private final Set<Connection> connections = new HashSet<>();
    private final AddressBook book;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    /** Peers whose address this node has to get from the root. */
    private final Set<Integer> unlocated = new HashSet<>();

    private @MonotonicNonNull Listener listener;
    private @MonotonicNonNull Channel server;
    private boolean closing;

    /** @throws UncheckedIOException if the address to listen on cannot be had */
    public TcpTransport(TcpSettings settings) {
        this.settings = settings;
        this.book = new AddressBook(settings);
        this.socket = Sockets.bind(settings);
        this.intro = new Frame.Intro(
                ThreadLocalRandom.current().nextLong(),
                new InetSocketAddress(
                        settings.listen().getAddress(), socket.socket().getLocalPort()),
                settings.setup().describe());
        this.loop = new MultiThreadIoEventLoopGroup(
                1, new DefaultThreadFactory("espalier-" + settings.self() + "-io", true), NioIoHandler.newFactory());
    }

    @Override
    public void start(Listener listener) {
        inLoop(() -> {
            this.listener = listener;
            server = new ServerBootstrap()
                    .group(loop)
                    .channelFactory(() -> new NioServerSocketChannel(socket))
                    .childHandler(pipelineFor(Handshake.ANYONE))
                    .register()
                    .channel();
            if (settings.self() != ROOT) {
                reach(link(ROOT));
            }
        });
    }

    @Override
    public void send(List<Integer> peers, Envelope envelope) {
        inLoop(() -> {
            try (SharedEncoding encoding = new SharedEncoding(envelope)) {
                for (int peer : peers) {
                    Link link = link(peer);
                    link.enqueue(envelope);
                    link.flush(encoding::encode);
                    reach(link);
                }
            }
        });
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
            if (server != null) {
                var unused = server.close();
            }
            var unused = loop.schedule(this::shutDown, patience.toNanos(), NANOSECONDS);
            List.copyOf(connections).forEach(this::finishIfFlushed);
            shutDownIfDone();
        });
        return closed;
    }

    // Dialling

    private Link link(int peer) {
        return links.computeIfAbsent(peer, Link::new);
    }

    private void reach(Link link) {
        link.want();
        dial(link);
    }

    private void dial(Link link) {
        if (closing || link.dialling || !link.needsConnection()) {
            return;
        }
        InetSocketAddress address = book.addressOf(link.peer);
        if (address == null) {
            locate(link.peer);
            return;
        }
        link.dialling = true;
        ChannelFuture attempt = new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int)
                        settings.handshakeTimeout().toMillis())
                .handler(pipelineFor(link.peer))
                .connect(address);
        var unused = attempt.addListener(done -> {
            if (!attempt.isSuccess()) {
                dialAgain(link, Sockets.describe(attempt.cause()));
            }
        });
    }

    private void dialAgain(Link link, String why) {
        noteTrouble(link, why);
        if (closing) {
            link.dialling = false;
            shutDownIfDone();
            return;
        }
        Runnable again = () -> {
            link.dialling = false;
            dial(link);
            shutDownIfDone();
        };
        var unused = loop.schedule(again, link.nextPauseMillis(), MILLISECONDS);
    }

    private void locate(int peer) {
        book.noteTrouble(peer, "");
        if (settings.self() != ROOT) {
            Link root = link(ROOT);
            Connection connection = root.connection();
            if (unlocated.add(peer) && connection != null) {
                connection.write(new Frame.Lookup(peer));
            }
            reach(root);
        }
    }

    private ChannelInitializer<SocketChannel> pipelineFor(int peer) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(SocketChannel channel) {
                channel.config().setKeepAlive(true);
                Connection.install(TcpTransport.this, settings, channel, peer);
            }
        };
    }

    // What connections report

    Frame.Intro intro() {
        return intro;
    }

    /** Returns why this peer may not take part, or null. */
    @Nullable
    String objectionTo(int peer, Frame.Intro theirs) {
        if (peer >= 0 && !theirs.setup().equals(intro.setup())) {
            return "node " + peer + " has " + theirs.setup() + ", but node " + settings.self() + " has "
                    + intro.setup();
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
        InetSocketAddress address = theirs.address().getAddress().isAnyLocalAddress()
                ? new InetSocketAddress(
                        connection.remoteHost(), theirs.address().getPort())
                : theirs.address();
        link.incarnation = theirs.incarnation();
        book.met(link.peer, address);
        link.dialling &= !connection.wasDialled();
        link.attach(connection);
        unlocated.remove(link.peer);
        if (link.peer == ROOT) {
            unlocated.forEach(peer -> connection.write(new Frame.Lookup(peer)));
        }
        for (int asker : link.askers) {
            // An asker that has lost its connection asks again on the next.
            link(asker).connections().forEach(to -> to.write(new Frame.Location(link.peer, address)));
        }
        link.askers.clear();
        onWritable(connection);
    }

    void onFrame(Connection connection, Frame frame) {
        if (frame instanceof Frame.Post post && listener != null) {
            listener.onMessage(connection.peer(), post.envelope());
        } else if (frame instanceof Frame.Lookup lookup && settings.self() == ROOT && connection.peer() >= 0) {
            Link sought = link(lookup.node());
            InetSocketAddress address = book.addressOf(sought.peer);
            if (address == null) {
                sought.askers.add(connection.peer());
            } else if (!closing) {
                connection.write(new Frame.Location(sought.peer, address));
            }
        } else if (frame instanceof Frame.Location location && connection.peer() == ROOT) {
            Link link = link(location.node());
            book.add(link.peer, location.address());
            unlocated.remove(link.peer);
            dial(link);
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
            link.detach(connection);
            noteTrouble(link, why);
            link.flush(SharedEncoding::alone);
            if (!link.isFlushed()) {
                dial(link);
            }
        } else if (connection.wasDialled()) {
            dialAgain(link(connection.peer()), why);
        }
        shutDownIfDone();
    }

    private void noteTrouble(Link link, String why) {
        // A connection that closes when it is no longer needed is no trouble.
        if (link.connection() == null && link.isWanted()) {
            book.noteTrouble(link.peer, why);
        }
    }

    // Closing

    private void finishIfFlushed(Connection connection) {
        Link link = links.get(connection.peer());
        if (link != null && link.connections().contains(connection)) {
            if (link.isFlushed()) {
                connection.finish();
            }
        } else if (link == null || link.isFlushed()) {
            connection.fail("this node is closing");
        }
    }

    /** A dial that is under way may be what carries the last release, so it is waited for. */
    private void shutDownIfDone() {
        if (closing
                && connections.isEmpty()
                && links.values().stream().noneMatch(link -> link.dialling && !link.isFlushed())) {
            shutDown();
        }
    }

    private void shutDown() {
        var unused = loop.shutdownGracefully(0, 0, MILLISECONDS).addListener(done -> closed.complete(null));
    }

    private void inLoop(Runnable task) {
        try {
            loop.execute(task);
        } catch (RejectedExecutionException shutDown) {
            // What is sent after the close is lost, as on any network.
        }
    }
}
