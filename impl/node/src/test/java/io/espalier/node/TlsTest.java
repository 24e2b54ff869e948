package io.espalier.node;

import static io.espalier.node.Certificates.context;
import static io.espalier.node.Nodes.LONG;
import static io.espalier.node.Nodes.assertRoundCompletes;
import static io.espalier.node.Nodes.awaitRefusal;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.Shape;
import io.espalier.node.Nodes.Via;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest {
    private static KeyStore ours;
    private static KeyStore theirs;
    private static SSLContext tls;

    @RegisterExtension
    final Nodes nodes = new Nodes();

    @RegisterExtension
    final Log log = new Log();

    @BeforeAll
    static void makeCertificates(@TempDir Path folder) throws Exception {
        ours = Certificates.make(folder, "ours");
        theirs = Certificates.make(folder, "theirs");
        tls = context("TLS", ours, ours);
    }

    private NodeBuilder root() {
        return nodes.builder(Via.TCP, 0, 2);
    }

    private NodeBuilder outsider() {
        return nodes.builder(Via.TCP, 1, 2).grace(Duration.ofMillis(50));
    }

    @ParameterizedTest
    @ValueSource(strings = {"tcp", "unix"})
    void aChainWorksOverEitherKindOfSocket(String transport) {
        List<Node> all = nodes.start(
                Via.TCP,
                3,
                node -> node.shape(Shape.radix(1)).transports(transport).tls(tls));
        assertRoundCompletes(all, "");
    }

    @Test
    void nothingCanBeOverheardAndRoundsSurviveCutConnections() throws Exception {
        Node root = nodes.start(root().tls(tls));
        try (Relay relay = new Relay(nodes.root)) {
            Node leaf = nodes.start(
                    nodes.builder(Via.TCP, 1, 2).root(relay.address()).tls(tls));
            for (int round = 0; round < 3; round++) {
                assertRoundCompletes(List.of(root, leaf), "confidential");
                relay.cut();
            }
            assertThat(relay.overheard.toString(ISO_8859_1)).isNotEmpty().doesNotContain("confidential", "max size");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void aLeafThatReadsLateGetsItsWholeResultFromAClosedRoot(String protocol) throws Exception {
        byte[] payload = new byte[16 << 20];
        new Random(1).nextBytes(payload);
        SSLContext context = context(protocol, ours, ours);
        Node root = nodes.start(root().tls(context).closeTimeout(LONG).lossTimeout(LONG));
        try (Relay relay = new Relay(nodes.root)) {
            Node leaf = nodes.start(nodes.builder(Via.TCP, 1, 2)
                    .root(relay.address())
                    .tls(context)
                    .lossTimeout(LONG));
            assertRoundCompletes(List.of(root, leaf), "");
            relay.stall();
            var late = leaf.allgather(new byte[0], LONG);
            root.allgather(payload, LONG).join();
            CompletableFuture<Void> closing = CompletableFuture.runAsync(root::close);
            Nodes.await(root::isClosed);
            relay.resume();
            assertThat(Arrays.equals(late.join().get(0), payload)).isTrue();
            closing.join();
        }
    }

    @Test
    void aPlainNodeThatDialsTlsIsNamedAtBothEnds() throws InterruptedException {
        nodes.start(root().tls(tls));
        awaitRefusal(nodes.start(outsider()), "the other end uses TLS, and this node does not");
        log.await("this node uses TLS, and the other end does not");
    }

    @Test
    void aTlsNodeThatDialsAPlainOneIsNamedAtBothEnds() throws InterruptedException {
        nodes.start(root());
        awaitRefusal(nodes.start(outsider().tls(tls)), "this node uses TLS, and the other end does not");
        log.await("the other end uses TLS, and this node does not");
    }

    @Test
    void aDiallerRefusesARootThatItDoesNotTrust() throws Exception {
        nodes.start(root().tls(context("TLS", theirs, ours)));
        awaitRefusal(nodes.start(outsider().tls(tls)), "TLS failed: PKIX");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRootRefusesADiallerWithAnotherCertificateOrNone(boolean hasOne) throws Exception {
        nodes.start(root().tls(tls));
        Node outsider = nodes.start(outsider().tls(context("TLS", hasOne ? theirs : null, ours)));
        awaitRefusal(outsider, "TLS failed: ");
        log.await("TLS failed: Empty client certificate chain");
    }

    @Test
    void aCertificateDoesNotReplaceTheSecret() {
        nodes.start(root().tls(tls));
        awaitRefusal(nodes.start(outsider().tls(tls).secret(new byte[16])), "another secret");
    }

    @Test
    void aNodeWithoutTlsLoadsNoneOfIt() throws Exception {
        Process java = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-verbose:class",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        PlainPair.class.getName())
                .redirectErrorStream(true)
                .start();
        List<String> loaded = new String(java.getInputStream().readAllBytes(), ISO_8859_1)
                .lines()
                .toList();
        assertThat(java.waitFor()).isZero();
        assertThat(loaded).anyMatch(line -> line.contains(".socket.Connection "));
        assertThat(loaded.stream().filter(line -> line.matches(".* (javax\\.net\\.ssl\\.|\\S*TlsLayer).*")))
                .isEmpty();
    }

    /** Runs a round over plain TCP. */
    static final class PlainPair {
        private PlainPair() {}

        public static void main(String[] args) {
            Nodes nodes = new Nodes();
            Nodes.joinAll(nodes.start(Via.TCP, 2, node -> node).stream().map(node -> node.barrier(LONG)));
            nodes.afterEach(null);
        }
    }
}
