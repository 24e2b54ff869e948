package io.espalier.node.net.socket;

import io.espalier.core.Tree;
import io.espalier.core.node.Setup;
import io.espalier.core.routing.Address;
import io.espalier.node.net.Resolver;
import io.espalier.node.wire.Handshake;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.crypto.spec.SecretKeySpec;
import javax.net.ssl.SSLContext;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * What a {@link SocketTransport} needs to know.
 *
 * @param root may be unresolved, and is then looked up at each dial. In a named tree it is the first seed, and only picks
 *     the interface to listen on.
 * @param listen port 0 stands for any free port, and no address for the interface that leads to the root
 * @param alsoOffered addresses to offer ahead of those, without listening there
 * @param transports those that the node may offer
 * @param socketParent where the private directory of the Unix socket goes
 * @param heads where the heads of foreign families listen, by family
 * @param handshakeTimeout how long a connection may take to prove and introduce itself
 * @param handshakeLimit how many accepted connections may have yet to prove themselves
 */
public record SocketSettings(
        int self,
        Setup setup,
        InetSocketAddress root,
        List<InetSocketAddress> listen,
        List<InetSocketAddress> alsoOffered,
        List<String> transports,
        Path socketParent,
        Map<Integer, InetSocketAddress> heads,
        SecretKeySpec secret,
        @Nullable SSLContext tls,
        Duration handshakeTimeout,
        int handshakeLimit,
        Resolver resolver) {

    SocketSettings withRoot(InetSocketAddress address) {
        return with(self, address);
    }

    SocketSettings withSelf(int id) {
        return with(id, root);
    }

    /** Returns whether the others join by that node and ask it for addresses. A named tree has no such node. */
    boolean isDirectory(int node) {
        return node == Tree.ROOT && !setup.isNamed();
    }

    private SocketSettings with(int id, InetSocketAddress address) {
        return new SocketSettings(
                id,
                setup,
                address,
                listen,
                alsoOffered,
                transports,
                socketParent,
                heads,
                secret,
                tls,
                handshakeTimeout,
                handshakeLimit,
                resolver);
    }

    Address name() {
        return new Address(setup.family(), self);
    }

    boolean isPeer(Address other) {
        if (setup.isNamed()) {
            return other.family() == setup.family()
                    && other.node() >= 0
                    && (other.node() != self || self == Handshake.APPLICANT);
        }
        return other.family() == setup.family()
                ? other.node() >= 0 && other.node() < setup.maxSize() && other.node() != self
                : other.node() == Tree.ROOT && heads.containsKey(other.family());
    }

    String describe(int peer) {
        return Address.ofPeer(peer, setup.family()).describeTo(setup.family());
    }
}
