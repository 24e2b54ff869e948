package io.espalier.node;

import io.espalier.core.Tree;
import io.espalier.core.node.Setup;
import io.espalier.node.net.Endpoint;
import io.espalier.node.net.Resolver;
import io.espalier.node.net.Transport;
import io.espalier.node.net.socket.Lobby;
import io.espalier.node.net.socket.SocketSettings;
import io.espalier.node.net.socket.SocketTransport;
import io.espalier.node.runtime.Platform;
import io.espalier.node.wire.Handshake;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.checkerframework.checker.nullness.qual.Nullable;

/** The part of a {@link NodeBuilder} that says how peers are reached. */
final class TransportOptions {
    private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(10);

    List<String> allowed = Endpoint.TRANSPORTS;
    List<InetSocketAddress> listen = List.of();

    /** Offered ahead of the node's own addresses. Tests stage by it an address that two hosts own. */
    List<InetSocketAddress> alsoOffered = List.of();

    Path socketParent = Path.of(System.getProperty("java.io.tmpdir", "."));

    @Nullable
    InetSocketAddress root;

    byte @Nullable [] secret;

    @Nullable
    SSLContext tls;

    int handshakeLimit = 1024;

    /** Tests put their own in place of the name server. */
    Resolver resolver = Resolver.SYSTEM;

    @Nullable
    InMemoryNetwork network;

    List<InetSocketAddress> seeds = List.of();

    /** Binds the sockets of a process that is to join a named tree. */
    Lobby openLobby(String name, Setup setup) {
        byte[] key = secret;
        if (network != null) {
            throw new IllegalStateException(
                    "a named tree has no in-memory network; test it in a Simulation, or on loopback");
        } else if (root != null) {
            throw new IllegalStateException("a named tree has no fixed root: give seeds");
        } else if (key == null) {
            throw new IllegalStateException("set the secret");
        } else if (!allowed.contains(Endpoint.TCP)) {
            throw new IllegalStateException("a named tree needs the transport 'tcp', by which its nodes join");
        }
        InetSocketAddress toward =
                seeds.isEmpty() ? new InetSocketAddress(InetAddress.getLoopbackAddress(), 1) : seeds.get(0);
        return new Lobby(settings(Handshake.APPLICANT, setup, toward, key, Map.of()), name, Platform.newLife(), seeds);
    }

    Transport open(int id, Setup setup, Map<Integer, InetSocketAddress> heads) {
        InMemoryNetwork memory = allowed.contains(Endpoint.MEMORY) ? network : null;
        InetSocketAddress rootAddress = root;
        byte[] key = secret;
        if (rootAddress == null || key == null) {
            if (memory == null) {
                throw new IllegalStateException("set the root's address and the secret"
                        + (network == null ? ", or an in-memory network" : ", or allow the transport 'memory'"));
            }
            return memory.join(id, setup);
        } else if (memory == null && !allowed.contains(Endpoint.UNIX) && !allowed.contains(Endpoint.TCP)) {
            throw new IllegalStateException("the transport 'memory' needs an in-memory network");
        }
        return new SocketTransport(
                settings(id, setup, rootAddress, key, heads), () -> memory == null ? null : memory.join(id, setup));
    }

    private SocketSettings settings(
            int id, Setup setup, InetSocketAddress rootAddress, byte[] key, Map<Integer, InetSocketAddress> heads) {
        return new SocketSettings(
                id,
                setup,
                rootAddress,
                listen.isEmpty() && id == Tree.ROOT ? List.of(rootAddress) : listen,
                alsoOffered,
                allowed,
                socketParent,
                heads,
                Handshake.key(key),
                tls,
                HANDSHAKE_TIMEOUT,
                handshakeLimit,
                resolver);
    }
}
