package io.espalier.node.tcp;

import io.espalier.core.daemon.Setup;
import java.net.InetSocketAddress;
import java.time.Duration;
import javax.crypto.spec.SecretKeySpec;

/**
 * What a {@link TcpTransport} needs to know.
 *
 * @param listen port 0 stands for any free port
 * @param handshakeTimeout how long a connection may take to prove and introduce itself
 */
public record TcpSettings(
        int self,
        Setup setup,
        InetSocketAddress root,
        InetSocketAddress listen,
        SecretKeySpec secret,
        Duration handshakeTimeout) {}
