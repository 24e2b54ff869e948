package io.espalier.node;

import static io.espalier.node.Nodes.LONG;
import static io.espalier.node.Nodes.assertRoundCompletes;
import static io.espalier.node.Nodes.failure;
import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.Ranks;
import io.espalier.node.Nodes.Via;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The loss timeout is longer than any test, so only a sign of an exit can lose a node here. */
class ExitTest {
    @RegisterExtension
    final Nodes nodes = new Nodes();

    private NodeBuilder node(String transport, int id) {
        NodeBuilder builder = transport.equals("memory")
                ? nodes.builder(Via.MEMORY, id, 2)
                : nodes.builder(Via.TCP, id, 2).transports(transport);
        return builder.lossTimeout(Duration.ofMinutes(10));
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "tcp"})
    void aNodeThatEndsWithoutAWordIsLost(String transport) {
        List<Node> both = List.of(nodes.start(node(transport, 0)), nodes.startKillable(node(transport, 1)));
        assertRoundCompletes(both, "");
        nodes.kill(both.get(1));
        assertThat(failure(both.get(0).barrier(LONG), FenceAbortedException.class)
                        .blamed())
                .isEqualTo(Ranks.of(1));
        assertThat(both.get(0).survivors().size()).isOne();
    }

    @Test
    void aProxyThatExitsIsNotTakenForTheRoot() throws IOException {
        Node root = nodes.start(node("tcp", 0).closeTimeout(Duration.ofMillis(1)));
        try (Relay proxy = new Relay(nodes.root)) {
            Node leaf = nodes.start(node("tcp", 1).root(proxy.address()).closeTimeout(Duration.ofMillis(1)));
            assertRoundCompletes(List.of(root, leaf), "");
            proxy.exitTowardsDiallers();
            // Forty heartbeats, where two are enough to act on an exit.
            assertThat(leaf.send(0, 1, new byte[0], Duration.ofSeconds(1)))
                    .failsWithin(LONG)
                    .withThrowableThat()
                    .withMessageNotContaining("has lost the root");
            assertThat(leaf.survivors().size()).isEqualTo(2);
        }
    }

    @Test
    void anExitBehindALinkThatLosesOneDirectionIsNotKnown() {
        List<Node> both = List.of(nodes.start(node("memory", 0)), nodes.startKillable(node("memory", 1)));
        assertRoundCompletes(both, "");
        AtomicInteger beats = new AtomicInteger();
        nodes.network.drop((from, to) -> from == 1 || beats.incrementAndGet() < 0);
        nodes.kill(both.get(1));
        int before = beats.get();
        Nodes.await(() -> beats.get() > before + 5);
        assertThat(both.get(0).survivors().size()).isEqualTo(2);

        nodes.network.drop((from, to) -> false);
        Nodes.await(() -> both.get(0).survivors().size() == 1);
    }
}
