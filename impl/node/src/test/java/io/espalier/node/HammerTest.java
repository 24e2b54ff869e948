package io.espalier.node;

import static io.espalier.node.Nodes.LONG;
import static io.espalier.node.Nodes.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.ProcessMap;
import io.espalier.node.Nodes.Via;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Threads call, cancel and close one node at once. */
class HammerTest {
    private static final int THREADS = 4;
    private static final int CALLS = 3000;

    private record Watched(CompletableFuture<?> future, CompletableFuture<?> counted, AtomicInteger ends) {}

    @RegisterExtension
    final Nodes nodes = new Nodes();

    private final Queue<Watched> watched = new ConcurrentLinkedQueue<>();
    private final AtomicInteger calls = new AtomicInteger();

    @ParameterizedTest
    @CsvSource({"MEMORY, 0, 1", "MEMORY, 1, 2", "TCP, 0, 3", "TCP, 1, 4"})
    void everyFutureCompletesExactlyOnce(Via via, int id, long seed) throws Exception {
        Node node = nodes.start(via, 2, builder -> builder.grace(Duration.ofMillis(20)))
                .get(id);
        Fence job = node.launch(1, ProcessMap.of(id, id, id), LONG).join();
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try {
            List<Future<?>> hammers = new ArrayList<>();
            for (int thread = 0; thread < THREADS; thread++) {
                Random random = new Random(seed * THREADS + thread);
                hammers.add(threads.submit(() -> hammer(node, job, random)));
            }
            for (Future<?> hammer : hammers) {
                hammer.get();
            }
        } finally {
            threads.shutdownNow();
        }

        assertThat(watched).hasSizeGreaterThan(CALLS / 10);
        for (Watched call : watched) {
            // Most have a timeout of a day, so only the close can have ended them.
            assertThat(call.counted()).succeedsWithin(LONG);
            assertThat(call.ends()).hasValue(1);
        }
        assertThat(watched)
                .anyMatch(call -> call.future().isCancelled())
                .anyMatch(call -> !call.future().isCompletedExceptionally());
    }

    private void hammer(Node node, Fence job, Random random) {
        for (int call = calls.incrementAndGet(); call < CALLS + 100; call = calls.incrementAndGet()) {
            Duration timeout = random.nextInt(4) == 0 ? Duration.ofMillis(random.nextInt(3)) : Duration.ofDays(1);
            try {
                CompletableFuture<?> future = switch (random.nextInt(5)) {
                    case 0 -> node.barrier(timeout);
                    case 1 -> node.send(random.nextInt(2), 0, bytes(call), timeout);
                    case 2 -> node.broadcast(0, bytes(call), timeout);
                    default -> job.allgather(random.nextInt(3), bytes(call), timeout);
                };
                AtomicInteger ends = new AtomicInteger();
                watched.add(new Watched(future, future.handle((result, problem) -> ends.incrementAndGet()), ends));
                if (random.nextInt(3) == 0) {
                    future.cancel(false);
                } else if (call % 100 == 0) {
                    node.send(node.id(), 0, bytes("lets the callbacks catch up"), LONG)
                            .handle((result, problem) -> true)
                            .join();
                }
            } catch (IllegalStateException refused) {
                assertThat(refused).hasMessageMatching(".*(is closed|one call at a time)");
            }
            if (call >= CALLS && call < CALLS + THREADS) {
                node.close();
            }
        }
    }
}
