package io.espalier.node;

import static io.espalier.node.Nodes.LONG;
import static io.espalier.node.Nodes.assertRoundCompletes;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.node.Nodes.Via;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Connections that a node closes before they have proved the secret, and what it says of them. */
class RefusalTest {
    private static final int HELLO_BYTES = 59;
    private static final int NOISE_MESSAGE_BYTES = 48;

    @RegisterExtension
    final Nodes nodes = new Nodes();

    @RegisterExtension
    final Log log = new Log();

    /** Returns once the root has accepted it. */
    private Socket outsider() throws IOException {
        Socket socket = new Socket(nodes.root.getAddress(), nodes.root.getPort());
        socket.setSoTimeout((int) LONG.toMillis());
        assertThat(socket.getInputStream().readNBytes(HELLO_BYTES)).hasSize(HELLO_BYTES);
        return socket;
    }

    private List<String> closedForTheLimit() {
        return log.containing("]: the handshake limit of 2 is reached");
    }

    @Test
    void pastTheHandshakeLimitTheOldestUnprovenConnectionGoesAndPeersGetIn() throws Exception {
        Node root = nodes.start(nodes.builder(Via.TCP, 0, 2).handshakeLimit(2));
        try (Socket first = outsider();
                Socket second = outsider();
                Socket third = outsider()) {
            assertThat(first.getInputStream().read()).isEqualTo(-1);
            Nodes.await(() -> !closedForTheLimit().isEmpty());
            assertThat(closedForTheLimit()).singleElement().asString().contains(":" + first.getLocalPort() + "]");

            assertRoundCompletes(List.of(root, nodes.start(nodes.builder(Via.TCP, 1, 2))), "");
            assertThat(second.getInputStream().read()).isEqualTo(-1);
            Nodes.await(() -> closedForTheLimit().size() > 1);
            assertThat(closedForTheLimit()).hasSize(2).noneMatch(line -> line.contains(":" + third.getLocalPort()));
            log.await("WARNING node 0 closes its oldest");
            assertThat(log.containing("WARNING node 0 closes its oldest")).hasSize(1);
        }
    }

    @Test
    void aProvenPeerDoesNotCountAgainstTheHandshakeLimit() throws Exception {
        List<Node> both = nodes.start(Via.TCP, 2, node -> node.handshakeLimit(2));
        assertRoundCompletes(both, "");
        try (Socket first = outsider();
                Socket second = outsider()) {
            assertRoundCompletes(both, "");
            assertThat(closedForTheLimit())
                    .as("with outsiders at %s and %s", first, second)
                    .isEmpty();
        }
    }

    @Test
    void anOverheardHandshakeIsRefusedAsAReplay() throws Exception {
        Node root = nodes.start(nodes.builder(Via.TCP, 0, 2));
        try (Relay relay = new Relay(nodes.root)) {
            List<Node> both =
                    List.of(root, nodes.start(nodes.builder(Via.TCP, 1, 2).root(relay.address())));
            assertRoundCompletes(both, "");
            try (Socket replay = outsider()) {
                replay.getOutputStream().write(relay.overheard.toByteArray(), 0, HELLO_BYTES + NOISE_MESSAGE_BYTES);
                assertThat(replay.getInputStream().read()).isEqualTo(-1);
            }
            log.await("node 1 has another secret, or its handshake is a replay");
            assertRoundCompletes(both, "undisturbed ");
        }
    }

    @Test
    void aRootOfAnotherWireVersionIsNamedInTheCall() throws IOException {
        try (ServerSocket earlier = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Node node = nodes.start(nodes.builder(Via.TCP, 1, 2)
                    .root((InetSocketAddress) earlier.getLocalSocketAddress())
                    .grace(Duration.ofMillis(50)));
            try (Socket dialler = earlier.accept()) {
                dialler.getOutputStream().write("ESPL\1".getBytes(US_ASCII));
                Nodes.awaitRefusal(node, "the other end has wire version 1, not 2");
            }
        }
    }
}
