package io.espalier.node;

import static io.espalier.node.Nodes.LONG;
import static io.espalier.node.Nodes.assertRoundCompletes;
import static io.espalier.node.Nodes.await;
import static io.espalier.node.Nodes.failure;
import static io.espalier.node.Nodes.gather;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.node.Nodes.Via;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class NodeTest {
    private static final Duration SHORT = Duration.ofMillis(300);

    @RegisterExtension
    final Nodes nodes = new Nodes();

    @ParameterizedTest
    @EnumSource(Via.class)
    void nodesMayDifferInTheirOwnLimits(Via via) {
        Node root = nodes.start(nodes.builder(via, 0, 2).holdLimit(0).inboxLimit(1));
        assertRoundCompletes(List.of(root, nodes.start(nodes.builder(via, 1, 2))), "");
    }

    @ParameterizedTest
    @CsvSource({
        "MEMORY, flat, tree, 1",
        "MEMORY, binomial, direct, 9",
        "TCP, flat, tree, 1",
        "TCP, radix:1, direct, 4",
        "TCP, radix:2, tree, 8",
        "TCP, slurm:16, tree, 3"
    })
    void roundsComplete(Via via, String shape, String release, int size) {
        List<Node> all =
                nodes.start(via, size, node -> node.shape(Shape.parse(shape)).releaseMode(Release.parse(release)));
        for (int round = 1; round <= 20; round++) {
            assertRoundCompletes(all, "round " + round + " node ");
        }
    }

    @Test
    void noNeedlessAbortWhenAThirdOfAllMessagesIsLost() {
        Random random = new Random(1);
        nodes.network.drop((from, to) -> random.nextInt(3) == 0);
        List<Node> all = nodes.start(Via.MEMORY, 6, node -> node.shape(Shape.radix(2)));
        for (int round = 1; round <= 5; round++) {
            assertRoundCompletes(all, "round " + round + " node ");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 7})
    void aLeafWhoseMessagesAreDroppedIsNamed(int leaf) {
        nodes.network.drop((from, to) -> from == leaf);
        List<Node> all = nodes.start(Via.MEMORY, 8, node -> node.shape(Shape.radix(2)));
        for (var call : gather(all, "", SHORT)) {
            FenceAbortedException aborted = failure(call, FenceAbortedException.class);
            assertThat(aborted)
                    .hasMessage("fence 'world' round 1 was aborted: a deadline passed; the root did not hear from node "
                            + leaf + " in time");
            assertThat(aborted.blamed()).isEqualTo(Ranks.of(leaf));
        }
        nodes.network.drop((from, to) -> false);
        assertRoundCompletes(all, "healed ");
    }

    @ParameterizedTest
    @EnumSource
    void aResultOutlivesItsInputsAndTheNextRound(Via via) {
        List<Node> all = nodes.start(via, 3, node -> node);
        List<CompletableFuture<Gathered>> calls = all.stream()
                .map(node -> {
                    byte[] input = {(byte) ('a' + node.id())};
                    CompletableFuture<Gathered> call = node.allgather(input, LONG);
                    Arrays.fill(input, (byte) 0);
                    return call;
                })
                .toList();
        calls.forEach(call -> Arrays.fill(call.join().get(0), (byte) 0));
        all.stream().map(node -> node.barrier(LONG)).toList().forEach(CompletableFuture::join);
        for (var call : calls) {
            assertThat(Nodes.texts(call.join())).containsExactly("a", "b", "c");
            assertThat(call.join().view(1).isReadOnly()).isTrue();
            assertThat(call.join().round()).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aPayloadOverTheLimitIsRefusedAndTheRoundCanStillBeEntered(Via via) {
        List<Node> all = nodes.start(via, 2, node -> node.payloadLimit(8));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> all.get(1).allgather(new byte[9], LONG))
                .withMessageContaining("payload limit of 8");
        assertRoundCompletes(all, "7 bytes");
    }

    @ParameterizedTest
    @EnumSource
    void aResultOverTheLimitAbortsOnlyItsRound(Via via) {
        List<Node> all = nodes.start(via, 3, node -> node.resultLimit(6).shape(Shape.radix(1)));
        for (var call : gather(all, "long", LONG)) {
            assertThat(failure(call, FenceAbortedException.class).reason()).isEqualTo("limit");
        }
        assertRoundCompletes(all, "a");
    }

    @ParameterizedTest
    @EnumSource
    void aCancelAbortsTheRoundAndIsBlamed(Via via) {
        List<Node> all = nodes.start(via, 3, node -> node);
        var calls = gather(all.subList(0, 2), "", LONG);
        assertThat(calls.get(1).cancel(false)).isTrue();
        FenceAbortedException aborted = failure(calls.get(0), FenceAbortedException.class);
        assertThat(aborted.reason()).isEqualTo("cancel");
        assertThat(aborted.blamed()).isEqualTo(Ranks.of(1));
        assertThat(failure(all.get(2).barrier(LONG), FenceAbortedException.class)
                        .round())
                .isEqualTo(1);
        assertRoundCompletes(all, "after ");
    }

    @Test
    void aFutureThatTheUserEndsCountsAsCancelled() {
        List<Node> all = nodes.start(Via.MEMORY, 2, node -> node);
        assertThatThrownBy(all.get(0).barrier(LONG).orTimeout(1, TimeUnit.MILLISECONDS)::join)
                .hasCauseInstanceOf(TimeoutException.class);
        assertThat(failure(all.get(1).barrier(LONG), FenceAbortedException.class)
                        .reason())
                .isEqualTo("cancel");
        assertRoundCompletes(all, "after ");
    }

    @ParameterizedTest
    @EnumSource
    void aMemberThatLeavesAbortsEveryLaterRound(Via via) {
        List<Node> all = nodes.start(via, 3, node -> node.shape(Shape.radix(1)));
        assertRoundCompletes(all, "");
        all.get(1).close();
        for (int round = 2; round <= 3; round++) {
            for (var call : gather(List.of(all.get(0), all.get(2)), "", LONG)) {
                FenceAbortedException aborted = failure(call, FenceAbortedException.class);
                assertThat(aborted.reason()).isEqualTo("lost");
                assertThat(aborted.blamed()).isEqualTo(Ranks.of(1));
            }
        }
    }

    @Test
    void aNodeThatWasOnlyCutOffLearnsThatItIsOut() {
        List<Node> all = nodes.start(Via.MEMORY, 2, node -> node.lossTimeout(Duration.ofSeconds(1)));
        assertRoundCompletes(all, "");
        nodes.network.drop((from, to) -> from == 1);
        assertThat(failure(all.get(0).barrier(LONG), FenceAbortedException.class)
                        .blamed())
                .isEqualTo(Ranks.of(1));
        nodes.network.drop((from, to) -> false);
        assertThat(failure(all.get(1).barrier(LONG), FenceException.class))
                .hasMessageContaining("node 1 was declared lost");
    }

    @ParameterizedTest
    @EnumSource
    void closingTheRootEndsEveryWaitingCall(Via via) {
        List<Node> all = nodes.start(via, 3, node -> node.grace(SHORT));
        assertRoundCompletes(all, "");
        var call = all.get(2).barrier(ChronoUnit.FOREVER.getDuration());
        all.get(0).close();
        assertThat(failure(call, FenceUnknownException.class)).hasMessageContaining("the root has closed");
    }

    @Test
    void statusNamesWhoIsAwaited() throws InterruptedException {
        List<Node> all = nodes.start(Via.MEMORY, 6, node -> node.shape(Shape.radix(2)));
        assertThat(gather(all.subList(0, 3), "", LONG)).noneMatch(CompletableFuture::isDone);
        await(() -> all.get(0).status().done().size() == 3);
        assertThat(all.get(0).status()).hasToString("round 1, gathering: done 0-2, awaited 3-5");
    }

    @Test
    void aSecondCallAndACallAfterCloseAreRefused() {
        Node node = nodes.start(nodes.builder(Via.MEMORY, 1, 2));
        var waiting = node.barrier(LONG);
        assertThatIllegalStateException()
                .isThrownBy(() -> node.barrier(LONG).join())
                .withMessageContaining("round 1");
        node.close();
        assertThat(failure(waiting, FenceUnknownException.class)).hasMessageContaining("node 1 was closed");
        assertThatIllegalStateException()
                .isThrownBy(() -> node.barrier(LONG).join())
                .withMessageContaining("closed");
    }

    @Test
    void waitingForAFenceInACallbackFailsInsteadOfHanging() {
        List<Node> all = nodes.start(Via.MEMORY, 2, node -> node);
        var nested =
                all.get(0).barrier(LONG).thenRun(() -> all.get(0).barrier(LONG).join());
        all.get(1).barrier(LONG).join();
        assertThatThrownBy(nested::join).hasMessageContaining("thenCompose");
    }

    @Test
    void badSettingsAreRefusedWithTheirCause() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Node.builder(-1, 2))
                .withMessageContaining("no node -1");
        assertThatIllegalStateException().isThrownBy(Node.builder(2, 2)::start).withMessageContaining("no node 2");
        assertThatIllegalStateException()
                .isThrownBy(Node.builder(0, 3).shape(Shape.slurm(2)).maxSize(7)::start)
                .withMessageContaining("would move nodes");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Node.builder(0, 1).secret(new byte[15]))
                .withMessageContaining("16 bytes");
        assertThatIllegalStateException().isThrownBy(Node.builder(0, 1)::start).withMessageContaining("secret");
        nodes.start(nodes.builder(Via.MEMORY, 0, 2));
        assertThatIllegalArgumentException()
                .isThrownBy(nodes.builder(Via.MEMORY, 1, 3)::start)
                .withMessageContaining("size 3");
    }
}
