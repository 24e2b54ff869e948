package io.espalier.node.net.socket;

import static java.lang.System.Logger.Level.WARNING;

import io.espalier.node.net.Addresses;
import io.espalier.node.net.Endpoint;
import io.espalier.node.net.PeerInfo;
import io.espalier.node.net.Subnets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.checkerframework.checker.nullness.qual.MonotonicNonNull;

/**
 * A node's listening sockets. They are bound before the node starts, so that a port in use is the caller's error. Only a
 * free port on the interface that leads to a root with a host name has to wait until that is reached.
 */
final class Servers {
    /** The system cuts it to its own limit. */
    private static final int BACKLOG = 1 << 16;

    /** Without a free descriptor, trying again at once would only spin. */
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(1);

    private static final String SOCKET_FILE = "socket";

    private final SocketSettings settings;
    private final EventLoop loop;
    private final String owner;
    private final List<ServerSocketChannel> channels = new ArrayList<>();
    private final List<InetSocketAddress> listening = new ArrayList<>();
    private @MonotonicNonNull Path directory;
    private boolean awaitsInterface;

    Servers(SocketSettings settings, EventLoop loop, String owner) {
        this.owner = owner;
        this.settings = settings;
        this.loop = loop;
    }

    /** Returns the endpoints to offer, with room for one more. Nothing is accepted until {@link #accept}. */
    List<Endpoint> bind() {
        List<Endpoint> endpoints = new ArrayList<>();
        boolean overTcp = settings.transports().contains(Endpoint.TCP);
        if (settings.transports().contains(Endpoint.UNIX)) {
            try {
                endpoints.add(bindUnix());
            } catch (IOException e) {
                String why = "a Unix socket in " + settings.socketParent();
                if (!overTcp) {
                    throw cannotListen(why, e);
                }
                warn(owner + " does without " + why + ": " + e);
            }
        }
        if (overTcp) {
            settings.alsoOffered().forEach(address -> endpoints.add(new Endpoint.Tcp(address, 0)));
        }
        awaitsInterface =
                overTcp && settings.listen().isEmpty() && settings.root().isUnresolved();
        // Nodes join the root over TCP even if it offers none for their messages.
        if ((overTcp && !awaitsInterface) || settings.isDirectory(settings.self())) {
            List<InetSocketAddress> addresses =
                    settings.listen().isEmpty() ? List.of(LocalHost.facing(settings.root())) : settings.listen();
            for (InetSocketAddress address : addresses) {
                List<Endpoint.Tcp> bound = bindTcp(address.isUnresolved() ? ownAddressOf(address) : address);
                if (overTcp) {
                    endpoints.addAll(bound);
                }
            }
        }
        return endpoints.stream().distinct().limit(PeerInfo.MOST_ENDPOINTS - 1).toList();
    }

    boolean awaitsInterface() {
        return awaitsInterface;
    }

    /** {@code own} is this end of a connection to the root. Returns the endpoints to offer besides. */
    List<Endpoint.Tcp> bindFacingRoot(InetAddress own) {
        List<Endpoint.Tcp> bound = bindTcp(new InetSocketAddress(own, 0));
        awaitsInterface = false;
        return bound;
    }

    /** The root's name may appear only once the root runs. Then any interface may be the one that it will name. */
    private InetSocketAddress ownAddressOf(InetSocketAddress name) {
        try {
            List<InetAddress> all = settings.resolver().lookUp(name.getHostString());
            InetAddress own = all.stream()
                    .filter(each -> LocalHost.owns(each))
                    .findFirst()
                    .orElse(all.get(0));
            return new InetSocketAddress(own, name.getPort());
        } catch (UnknownHostException notYet) {
            return new InetSocketAddress(name.getPort());
        }
    }

    /** The directory of a temporary file is open only to its owner. */
    private Endpoint bindUnix() throws IOException {
        Path own =
                Files.createTempDirectory(settings.socketParent(), "espalier-").toAbsolutePath();
        directory = own;
        Path file = own.resolve(SOCKET_FILE);
        ServerSocketChannel socket = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        listen(socket, UnixDomainSocketAddress.of(file));
        return new Endpoint.Unix(file.toString());
    }

    private List<Endpoint.Tcp> bindTcp(InetSocketAddress address) {
        try {
            ServerSocketChannel socket = ServerSocketChannel.open().setOption(StandardSocketOptions.SO_REUSEADDR, true);
            listen(socket, address);
            InetSocketAddress bound =
                    new InetSocketAddress(address.getAddress(), socket.socket().getLocalPort());
            listening.add(bound);
            return Subnets.endpointsOf(bound, LocalHost.interfaces());
        } catch (IOException e) {
            throw cannotListen(Addresses.text(address), e);
        }
    }

    private void listen(ServerSocketChannel socket, SocketAddress address) throws IOException {
        try {
            socket.bind(address, BACKLOG).configureBlocking(false);
        } catch (IOException | UnsupportedAddressTypeException e) {
            socket.close();
            throw e instanceof IOException known ? known : new IOException(Sockets.describe(e), e);
        }
        channels.add(socket);
    }

    private UncheckedIOException cannotListen(String where, IOException cause) {
        return new UncheckedIOException(owner + " cannot listen on " + where + ": " + Sockets.describe(cause), cause);
    }

    /** Returns the root's address as it was given, but with the port that it has got in place of 0. */
    InetSocketAddress rootAddress() {
        InetSocketAddress given = settings.root();
        if (given.getPort() != 0) {
            return given;
        }
        if (given.isUnresolved()) {
            return InetSocketAddress.createUnresolved(
                    given.getHostString(), listening.get(0).getPort());
        }
        InetSocketAddress serving = listening.stream()
                .filter(own -> own.getAddress().equals(given.getAddress())
                        || own.getAddress().isAnyLocalAddress())
                .findFirst()
                .orElse(listening.get(0));
        return new InetSocketAddress(given.getAddress(), serving.getPort());
    }

    void accept(Consumer<SocketStream> onAccepted) {
        for (ServerSocketChannel server : channels) {
            setAccepting(server, true, onAccepted);
        }
    }

    private void setAccepting(ServerSocketChannel server, boolean accepts, Consumer<SocketStream> onAccepted) {
        try {
            loop.register(server, accepts ? SelectionKey.OP_ACCEPT : 0, ready -> acceptOne(server, onAccepted));
        } catch (IOException closed) {
            // The node is closing.
        }
    }

    private void acceptOne(ServerSocketChannel server, Consumer<SocketStream> onAccepted) {
        SocketChannel socket = null;
        try {
            socket = server.accept();
            if (socket != null) {
                onAccepted.accept(new SocketStream(loop, socket));
            }
        } catch (IOException e) {
            if (socket != null) {
                Sockets.close(socket);
            } else {
                warn(owner + " cannot accept a connection: " + Sockets.describe(e));
                setAccepting(server, false, onAccepted);
                loop.schedule(() -> setAccepting(server, true, onAccepted), PAUSE_AFTER_FAILURE);
            }
        }
    }

    void close() {
        awaitsInterface = false;
        for (ServerSocketChannel server : channels) {
            Sockets.close(server);
        }
        removeDirectory();
    }

    /** The logger is slow to start, and most nodes have nothing to tell it. */
    private static void warn(String text) {
        System.getLogger(SocketTransport.class.getName()).log(WARNING, text);
    }

    private void removeDirectory() {
        Path own = directory;
        if (own != null) {
            try {
                Files.deleteIfExists(own.resolve(SOCKET_FILE));
                Files.deleteIfExists(own);
            } catch (IOException e) {
                warn(owner + " cannot remove " + own + ": " + e);
            }
        }
    }
}
