import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.espalier.kit.api.Simulation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class KMeansTest {
    private static final int NODES = 4;
    private static final int STEPS = 5;
    private static final Path FAILURES = Path.of("target/failures");

    private static long[] alone(int steps) {
        AtomicReference<long[]> centres = new AtomicReference<>();
        Simulation.namedNodes(1)
                .runs(1)
                .program(node -> centres.set(KMeans.run(node, steps, Simulation::note)))
                .assertHolds(FAILURES);
        return centres.get();
    }

    @Test
    void restartsDoNotChangeTheResult() {
        long[] expected = alone(STEPS);
        List<String> seenAfterRestart = new ArrayList<>();
        Simulation.namedNodes(NODES)
                .configure(builder -> builder.standbys(2))
                .seed(1)
                .runs(30)
                .faults("restart", "reorder", "delay", "duplicate")
                .program(node -> {
                    try (node) {
                        long[] centres = KMeans.run(node, STEPS, line -> {
                            Simulation.note(line);
                            // Ids are never given again, so a higher one is a restarted process.
                            if (node.id() >= NODES) {
                                seenAfterRestart.add(line);
                            }
                            // Steps take no virtual time, so the survivors would finish before anyone could rejoin.
                            if (line.startsWith("view 2 ")) {
                                Simulation.sleep(Duration.ofSeconds(1));
                            }
                        });
                        assertArrayEquals(expected, centres);
                    }
                })
                .assertHolds(FAILURES);

        List<String> midway = seenAfterRestart.stream()
                .filter(line -> !line.endsWith(" step 0") && !line.endsWith(" step " + STEPS))
                .toList();
        assertFalse(midway.isEmpty(), "no restarted process took up the work midway");
        assertTrue(midway.stream().anyMatch(line -> line.contains("node-0], root")), "the first root never came back");
    }

    @Test
    void everyStepMovesTheCentres() {
        assertFalse(Arrays.equals(alone(STEPS), alone(STEPS - 1)));
    }
}
