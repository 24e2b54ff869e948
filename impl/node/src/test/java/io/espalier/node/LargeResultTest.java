package io.espalier.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.Ranks;
import io.espalier.core.Shape;
import io.espalier.node.Nodes.Via;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A result of 256 MiB, with the default heartbeat and loss timeout. The root has two children, and one relays. */
@EnabledIfSystemProperty(named = "espalier.full", matches = "true")
class LargeResultTest {
    private static final int SIZE = 4;
    private static final int PAYLOAD_BYTES = 64 << 20;

    @RegisterExtension
    final Nodes nodes = new Nodes();

    @Test
    void completesOverTcpAndLosesNoNode() {
        assertCompletes(node -> node);
    }

    @Test
    void completesOverTlsAndLosesNoNode(@TempDir Path folder) throws Exception {
        KeyStore store = Certificates.make(folder, "ours");
        SSLContext tls = Certificates.context("TLS", store, store);
        assertCompletes(node -> node.tls(tls));
    }

    private void assertCompletes(UnaryOperator<NodeBuilder> settings) {
        List<Node> all = nodes.start(
                Via.TCP, SIZE, node -> settings.apply(node.shape(Shape.radix(2)).heartbeat(Duration.ofMillis(250))));
        List<Ranks> losses = new CopyOnWriteArrayList<>();
        all.forEach(node -> node.onLoss(losses::add));
        // Only a neighbour that has been heard can be suspected.
        Nodes.assertRoundCompletes(all, "before ");

        // The payloads are windows on the same noise, to spare the heap.
        byte[] noise = new byte[PAYLOAD_BYTES + SIZE];
        new Random(1).nextBytes(noise);
        List<Gathered> results = Nodes.joinAll(all.stream()
                .map(node -> node.allgather(
                        Arrays.copyOfRange(noise, node.id(), node.id() + PAYLOAD_BYTES), Duration.ofMinutes(5))));
        for (Gathered result : results) {
            for (int member = 0; member < SIZE; member++) {
                assertThat(result.view(member).mismatch(ByteBuffer.wrap(noise, member, PAYLOAD_BYTES)))
                        .isEqualTo(-1);
            }
        }
        Nodes.assertRoundCompletes(all, "after ");
        assertThat(losses).isEmpty();
    }
}
