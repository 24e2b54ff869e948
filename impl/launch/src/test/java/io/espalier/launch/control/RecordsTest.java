package io.espalier.launch.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.core.Ranks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import org.junit.jupiter.api.Test;

class RecordsTest {
    private static final DaemonConfig CONFIG = new DaemonConfig(
            new DaemonConfig.Tree(
                    2, 3, false, "flat", ByteBuffer.wrap(new byte[] {1, -1}), List.of("::1"), 7, 1L << 40, true),
            new DaemonConfig.Route("ssh -p 22", "", false),
            List.of(new DaemonConfig.Target(1, 0, "nœud", "ops@nœud", 0, false, false)));

    @Property(seed = "1", tries = 100)
    void anyBytesOfACommandArrive(@ForAll List<@CharRange(from = 1, to = 255) String> command) {
        Order order = new Order.Prepare(List.of(new Program(command, List.of(), "/")), command, "", true);
        assertThat(Records.decode(Order.class, ByteBuffer.wrap(Records.encode(Order.class, order))))
                .isEqualTo(order);
    }

    @Test
    void listsOfNumbersAndOfRanksArrive() {
        Order order = new Order.Start(
                new WorldInfo(1, List.of(new WorldInfo.Seat(1, "a")), List.of(1, 1), 4),
                Order.Parent.NONE,
                List.of(),
                List.of(),
                List.of(Ranks.of(0, 2, 3), Ranks.of()),
                Ranks.of(1),
                5,
                "",
                false);
        assertThat(Records.decode(Order.class, ByteBuffer.wrap(Records.encode(Order.class, order))))
                .isEqualTo(order);
    }

    @Test
    void aConfigurationIsOneLine() throws IOException {
        assertThat(CONFIG.toLine()).hasLineCount(1);
        assertThat(DaemonConfig.parse(CONFIG.toLine().strip())).isEqualTo(CONFIG);
    }

    @Test
    void theConfigurationOfAnotherVersionIsRefused() {
        assertThatThrownBy(() -> DaemonConfig.parse(CONFIG.toLine().strip().replace("briefing-", "briefing-9")))
                .hasMessageContaining("another version");
    }
}
