package io.espalier.node.tcp;

import io.espalier.core.Tree;
import io.espalier.core.daemon.Setup;
import io.espalier.core.routing.Address;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import javax.crypto.spec.SecretKeySpec;

/**
 * What a {@link TcpTransport} needs to know.
 *
 * @param listen port 0 stands for any free port
 * @param heads where the heads of foreign families listen, by family
 * @param handshakeTimeout how long a connection may take to prove and introduce itself
 */
public record TcpSettings(
        int self,
        Setup setup,
        InetSocketAddress root,
        InetSocketAddress listen,
        Map<Integer, InetSocketAddress> heads,
        SecretKeySpec secret,
        Duration handshakeTimeout) {

    Address name() {
        return new Address(setup.family(), self);
    }

    boolean isPeer(Address other) {
        return other.family() == setup.family()
                ? other.node() >= 0 && other.node() < setup.maxSize() && other.node() != self
                : other.node() == Tree.ROOT && heads.containsKey(other.family());
    }

    String describe(int peer) {
        return Address.ofPeer(peer, setup.family()).describeTo(setup.family());
    }
}
