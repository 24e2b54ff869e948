package io.espalier.node;

import static io.espalier.node.Nodes.LONG;
import static io.espalier.node.Nodes.bytes;
import static io.espalier.node.Nodes.gather;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.core.Group;
import io.espalier.core.ProcessMap;
import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Exactly when a node's timers act on fences. The heartbeat is 250 ms, the grace period 2 s, and the loss timeout 10 s. */
class SteppedFenceTest {
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final SteppedNodes net = new SteppedNodes();

    private List<Node> chain(int size) {
        List<Node> all = net.start(size, node -> node.shape(Shape.radix(1)));
        net.pass(0);
        return all;
    }

    private <T extends FenceException> T failsAfter(long millis, CompletableFuture<?> call, Class<T> type) {
        net.pass(millis - 1);
        assertThat(millis > 1 && call.isDone()).as("done too early").isFalse();
        net.pass(1);
        assertThat(call).isDone();
        return Nodes.failure(call, type);
    }

    @Test
    void aCompletedRoundLeavesNoTimer() throws Exception {
        List<Node> all = chain(3);
        var first = all.get(2).allgather(bytes("c"), LONG);
        var second = all.get(1).barrier(LONG);
        net.pass(0);
        FenceStatus status = all.get(1).status();
        assertThat(List.of(status.round(), status.phase(), status.done(), status.awaited()))
                .containsExactly(1L, "awaiting decision", Ranks.of(1, 2), Ranks.of());
        assertThat(all.get(0).status()).hasToString("round 1, gathering: done 1-2, awaited 0");
        Gathered result = net.done(all.get(0).allgather(bytes("a"), LONG));
        assertThat(Nodes.texts(first.get())).containsExactly("a", "", "c");
        assertThat(first.get(0, TimeUnit.SECONDS).round()).isEqualTo(1);
        assertThat(result.view(2).get()).isEqualTo((byte) 'c');
        assertThat(second).isCompleted();
        assertThat(net.timersPending()).as("one heartbeat for each node").isEqualTo(3);
    }

    @Test
    void anAbsentMemberIsBlamedAtTheDeadlineAndASilentRelayHalfAGraceLater() {
        List<Node> all = chain(3);
        FenceAbortedException absent =
                failsAfter(1000, gather(all.subList(0, 2), "", SECOND).get(0), FenceAbortedException.class);
        assertThat(absent)
                .hasMessage("fence 'world' round 1 was aborted: a deadline passed; node 2 did not enter in time");
        assertThat(List.of(absent.round(), absent.reason(), absent.blamed()))
                .containsExactly(1L, "deadline", Ranks.of(2));

        net.dropped = (from, to) -> from == 1;
        FenceAbortedException silent = failsAfter(2000, all.get(0).barrier(SECOND), FenceAbortedException.class);
        assertThat(silent)
                .hasMessageEndingWith(
                        "the root did not hear from node 1 in time; node 2 could not be heard behind that");
        assertThat(List.of(silent.blamedMembers(), silent.unheard())).containsExactly(Ranks.of(1), Ranks.of(2));
    }

    @Test
    void aCallWithNoWayToTheRootEndsAfterItsGraceAndSaysWhy() {
        Node alone = net.start(Node.builder(2, 3).shape(Shape.radix(1)).grace(Duration.ofMillis(500)));
        assertThat(failsAfter(1500, alone.barrier(SECOND), FenceUnknownException.class))
                .hasMessageEndingWith("no decision reached node 2 within the grace period; no 0; no 1");
    }

    @Test
    void everyWayOfEndingAFutureCancelsItsRoundAndNoOther() {
        List<Node> all = chain(2);
        List<Predicate<CompletableFuture<Void>>> ways = List.of(
                call -> call.cancel(false),
                call -> call.complete(null),
                call -> call.completeExceptionally(new IOException()));
        for (var way : ways) {
            var abandoned = all.get(1).barrier(LONG);
            assertThat(way.test(abandoned)).isTrue();
            net.pass(0);
            assertThat(failsAfter(1, all.get(0).barrier(LONG), FenceAbortedException.class))
                    .hasMessageEndingWith("node 1 cancelled");

            var next = all.get(1).barrier(LONG);
            assertThat(abandoned.complete(null) || abandoned.completeExceptionally(new IOException()))
                    .isFalse();
            net.done(all.get(0).barrier(LONG).thenCompose(unused -> next));
            assertThat(next.cancel(false)).isFalse();
        }
    }

    @Test
    void aSilentNeighbourHasItsConnectionsResetAndIsThenLost() {
        List<Node> all = chain(2);
        List<Ranks> heard = new ArrayList<>();
        all.get(1).onLoss(heard::add);
        net.dropped = (from, to) -> true;
        assertThat(failsAfter(10_250, all.get(0).barrier(LONG), FenceAbortedException.class))
                .hasMessageEndingWith("node 1 was declared lost");
        assertThat(net.asked).containsExactly("0 resets 1 at 5250", "1 resets 0 at 5250", "1 closes within 3600");
        assertThat(heard).containsExactly(Ranks.of(0));
        assertThat(failsAfter(1, all.get(1).barrier(LONG), FenceUnknownException.class))
                .hasMessageContaining("node 1 has lost the root");
    }

    @Test
    void bytesOfALargeMessageAreNoSilenceAndNeitherIsALateStart() {
        List<Node> all = List.of(net.start(Node.builder(0, 3)), net.start(Node.builder(1, 3)));
        net.pass(0);
        net.dropped = (from, to) -> from == 1;
        for (int second = 0; second < 30; second++) {
            net.listener(0).onBytes(1);
            net.pass(1000);
        }
        assertThat(all.get(0).survivors()).isEqualTo(Group.ofNodes(0, 1, 2));
    }

    @Test
    void afterTheRootClosesAWaitingCallLastsOnlyWhileBytesComeFromAbove() {
        List<Node> all = chain(3);
        var call = all.get(1).barrier(LONG);
        net.pass(0);
        all.get(0).close();
        net.pass(1500);
        assertThat(net.asked).containsExactly("0 closes within 5", "shut down", "2 closes within 3600");
        net.listener(1).onBytes(0);
        net.pass(1000);
        net.listener(1).onBytes(2);
        assertThat(failsAfter(1250, call, FenceUnknownException.class)).hasMessageContaining("the root has closed");
    }

    @Test
    void aJobsFenceNamesItsMembersAndEndsWithItsRelease() {
        List<Node> all = chain(3);
        Fence job = net.done(all.get(1).launch(4, ProcessMap.of(1, 1, 1), LONG));
        assertThat(List.of(job.name(), job.size(), job.status().phase())).containsExactly("job 4", 3, "idle");
        assertThatIllegalStateException()
                .isThrownBy(() -> net.done(job.barrier(LONG)))
                .withMessageEndingWith("members 0-2: say which");
        assertThat(failsAfter(1000, job.barrier(0, SECOND), FenceAbortedException.class))
                .hasMessageEndingWith("members 1-2 on node 1 did not enter in time");

        var waiting = job.allgather(0, bytes(""), LONG);
        assertThatIllegalStateException()
                .isThrownBy(() -> net.done(job.barrier(0, LONG)))
                .withMessageContaining("still in round 2");
        assertThatIllegalStateException()
                .isThrownBy(net.done(all.get(2).job(4, LONG))::status)
                .withMessageContaining("takes no part");
        net.done(job.release(LONG));
        assertThat(failsAfter(1, waiting, FenceUnknownException.class)).hasMessageEndingWith("the group was released");
        assertThatIllegalStateException().isThrownBy(job::status).withMessageEndingWith("has been released");
    }

    @Test
    void callsAreCheckedAtTheirLimits() {
        Node node = net.start(Node.builder(0, 1).payloadLimit(2).resultLimit(1).releaseMode(Release.DIRECT));
        assertThat(failsAfter(1, node.allgather(new byte[2], Duration.ZERO), FenceAbortedException.class)
                        .reason())
                .isEqualTo("limit");
        assertThatIllegalArgumentException().isThrownBy(() -> net.done(node.allgather(new byte[3], LONG)));
        assertThatIllegalArgumentException().isThrownBy(() -> net.done(node.barrier(Duration.ofNanos(-1))));
        assertThatIllegalArgumentException().isThrownBy(() -> net.done(node.job(0, LONG)));
        assertThat(node.isClosed()).isFalse();
        node.close();
        node.close();
        assertThat(node.isClosed()).isTrue();
        assertThatThrownBy(() -> net.done(node.barrier(LONG))).hasMessage("node 0 is closed");
    }

    @Test
    void aTraceHasEveryStepButIdleTicks(@TempDir Path folder) throws IOException {
        Node node = net.start(Node.builder(0, 1).trace(folder.resolve("trace")));
        net.pass(1000);
        net.done(node.barrier(LONG));
        assertThat(Files.readAllLines(folder.resolve("trace")))
                .hasSize(2)
                .last()
                .asString()
                .contains("\"kind\":\"enter\"");
    }
}
