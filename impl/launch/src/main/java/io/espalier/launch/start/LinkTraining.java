package io.espalier.launch.start;

import io.espalier.launch.os.Background;
import io.espalier.node.Node;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Loads what a link between two hosts needs, for {@link ClassArchive}. On one host, only a link through a relay is encrypted. */
public final class LinkTraining {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private LinkTraining() {}

    public static void main(String[] arguments) throws IOException {
        byte[] secret = new byte[32];
        new SecureRandom().nextBytes(secret);
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket relay = new ServerSocket(0, 0, loopback);
                Node root = Node.builder(0, 2)
                        .secret(secret)
                        .transports("tcp")
                        .root(new InetSocketAddress(loopback, 0))
                        .start();
                Node other = Node.builder(1, 2)
                        .secret(secret)
                        .transports("tcp")
                        .root(new InetSocketAddress(loopback, relay.getLocalPort()))
                        .start()) {
            relay.setSoTimeout((int) TIMEOUT.toMillis());
            Socket near = relay.accept();
            Socket far = new Socket(loopback, root.rootAddress().getPort());
            Background.start("relay", () -> near.getInputStream().transferTo(far.getOutputStream()));
            Background.start("relay", () -> far.getInputStream().transferTo(near.getOutputStream()));
            CompletableFuture.allOf(root.barrier(TIMEOUT), other.barrier(TIMEOUT))
                    .join();
            Runtime.getRuntime().halt(0);
        }
    }
}
