package io.espalier.node;

import static io.espalier.node.Nodes.LONG;
import static io.espalier.node.Nodes.bytes;
import static io.espalier.node.Nodes.failure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.espalier.core.Group;
import io.espalier.core.Ranks;
import io.espalier.core.Shape;
import io.espalier.core.membership.MembershipMessage;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Who is lost, and when (M2). The heartbeat is 250 ms, and the loss timeout 10 s. */
class SteppedLossTest {
    private final SteppedNodes net = new SteppedNodes();

    private List<Node> chain(int size) {
        List<Node> all = net.start(size, node -> node.shape(Shape.radix(1)));
        net.pass(0);
        return all;
    }

    private static Ranks lostAt(Node node) {
        Ranks survivors = Ranks.of(node.survivors().members().stream().mapToInt(member -> member.rank()));
        return Ranks.range(0, node.size()).minus(survivors);
    }

    @Test
    void aNodeThatCannotHearGetsOnlyItselfLost() {
        List<Node> all = chain(4);
        net.dropped = (from, to) -> to == 2;
        net.pass(30_000);
        assertThat(lostAt(all.get(0))).isEqualTo(Ranks.of(2));
        assertThat(lostAt(all.get(2))).isEqualTo(Ranks.of(0));
    }

    @Test
    void aNodeThatHearsAgainAfterTheLossTimeoutGetsNobodyLost() {
        List<Node> all = chain(4);
        net.dropped = (from, to) -> to == 2;
        net.pass(12_000);
        net.dropped = (from, to) -> false;
        net.pass(30_000);
        assertThat(all).allSatisfy(node -> assertThat(lostAt(node)).isEmpty());
    }

    @Test
    void aBrokenLinkCostsOneOfItsEndsAtTheLossTimeout() {
        List<Node> all = chain(4);
        net.dropped = (from, to) -> from * to == 2;
        net.pass(10_000);
        assertThat(lostAt(all.get(0))).isEmpty();
        net.pass(250);
        Ranks lost = lostAt(all.get(0));
        net.pass(30_000);
        assertThat(lostAt(all.get(0))).isEqualTo(lost).isIn(Ranks.of(1), Ranks.of(2));
    }

    @Test
    void aProcessThatHasExitedIsLostAfterOneSilentHeartbeat() {
        List<Node> all = chain(3);
        net.exited = Ranks.of(2);
        net.pass(1000);
        assertThat(lostAt(all.get(0))).as("while it is heard").isEmpty();
        net.dropped = (from, to) -> from == 2;
        net.pass(500);
        assertThat(lostAt(all.get(0))).isEqualTo(Ranks.of(2));
        assertThat(net.logged).contains("WARNING node 1 finds that the process of node 2 has exited");
    }

    private List<Node> allButNode1(UnaryOperator<NodeBuilder> settings) {
        return IntStream.of(0, 2)
                .mapToObj(id -> net.start(settings.apply(Node.builder(id, 3).shape(Shape.radix(1)))))
                .toList();
    }

    @Test
    void aNodeThatNeverStartsIsLostAfterTenMinutesAndItsSubtreeGoesOn() {
        List<Node> started = allButNode1(node -> node);
        var sent = started.get(1).send(0, 1, bytes("a"), Duration.ofHours(1));
        net.pass(599_999);
        assertThat(lostAt(started.get(0))).isEmpty();
        net.pass(501);
        assertThat(started).allSatisfy(node -> assertThat(lostAt(node)).isEqualTo(Ranks.of(1)));
        assertThat(sent).isCompleted();
        assertThat(net.logged)
                .contains(
                        "WARNING node 0 has never heard from node 1, and the join timeout of 600000 ms is over; no 1");
    }

    @Test
    void anOrphanThatStartsLateGetsTheRestOfTheJoinTimeout() {
        List<Node> first = IntStream.of(0, 1, 2)
                .mapToObj(id ->
                        net.start(Node.builder(id, 5).shape(Shape.radix(2)).joinTimeout(LONG)))
                .toList();
        net.pass(0);
        first.subList(1, 3).forEach(Node::close);
        net.pass(59_000);
        net.start(Node.builder(3, 5).shape(Shape.radix(2)));
        net.pass(1000);
        assertThat(lostAt(first.get(0))).isEqualTo(Ranks.of(1, 2));
        net.pass(10_500);
        assertThat(lostAt(first.get(0))).isEqualTo(Ranks.of(1, 2, 4));
    }

    /** Returns nodes 0 and 3 of a chain whose node 1 has not started, and whose node 2 has come and gone. */
    private List<Node> orphanUnderALateNode() {
        List<Node> first = IntStream.of(0, 2, 3)
                .mapToObj(id -> net.start(Node.builder(id, 4).shape(Shape.radix(1))))
                .toList();
        net.pass(0);
        first.get(1).close();
        return List.of(first.get(0), first.get(2));
    }

    @Test
    void aNodeThatARepairMakesAParentStillGetsTheJoinTimeout() {
        List<Node> first = orphanUnderALateNode();
        net.pass(590_000);
        Node late = net.start(Node.builder(1, 4).shape(Shape.radix(1)));
        net.pass(60_000);
        assertThat(List.of(first.get(0), late, first.get(1)))
                .allSatisfy(node -> assertThat(lostAt(node)).isEqualTo(Ranks.of(2)));
    }

    @Test
    void anOrphanThatWaitsForItsNewParentNoticesASilentRoot() {
        Node orphan = orphanUnderALateNode().get(1);
        net.pass(30_000);
        var call = orphan.send(0, 1, bytes("a"), Duration.ofHours(1));
        net.dropped = (from, to) -> from == 0;
        net.pass(10_500);
        assertThat(call).isCompletedExceptionally();
        assertThat(net.logged).anyMatch(line -> line.contains("node 3 has lost the root"));
    }

    @Test
    void aNodeThatStartedAndWasNeverHeardIsLostAfterTheLossTimeout() {
        net.dropped = (from, to) -> from == 2;
        List<Node> all = chain(3);
        net.pass(10_500);
        assertThat(lostAt(all.get(0))).isEqualTo(Ranks.of(2));
    }

    @Test
    void aNodeWhoseRootNeverStartsEndsAtItsJoinTimeout() {
        var call =
                net.start(Node.builder(1, 2).joinTimeout(Duration.ofSeconds(3))).barrier(LONG);
        net.pass(2999);
        assertThat(call).isNotDone();
        net.pass(1);
        assertThat(failure(call, FenceUnknownException.class)).hasMessageContaining("has lost the root; no 0");
    }

    @Test
    void evictingANodeThatNeverStartedLetsAReleaseEnd() {
        List<Node> started = allButNode1(node -> node);
        Node root = started.get(0);
        var released = net.done(root.open("own", Group.ofNodes(0), LONG)).release(LONG);
        net.pass(5000);
        assertThat(released).isNotDone();
        root.evict(1);
        net.done(released);
        assertThat(lostAt(started.get(1))).isEqualTo(Ranks.of(1));
    }

    @Test
    void onlyTheRootEvictsAndTheEvictedNodeIsTold() {
        List<Node> all = chain(3);
        assertThatIllegalStateException().isThrownBy(() -> all.get(1).evict(2));
        IntStream.of(-1, 0, 3)
                .forEach(id -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> all.get(0).evict(id)));
        all.get(0).evict(2);
        net.pass(250);
        assertThat(all).allSatisfy(node -> assertThat(lostAt(node)).isEqualTo(Ranks.of(2)));
    }

    @Test
    void nodesThatCloseOneByOneCostEachOtherAFewViews() {
        int size = 200;
        List<Node> all = net.start(size, node -> node.shape(Shape.flat()));
        net.pass(0);
        AtomicInteger views = new AtomicInteger();
        net.onSend = sent -> views.addAndGet(sent.message() instanceof MembershipMessage.View ? 1 : 0);
        for (Node node : all.subList(2, size)) {
            node.close();
            net.pass(0);
        }
        assertThat(lostAt(all.get(1))).isEqualTo(Ranks.range(2, 10));
        net.pass(250);
        assertThat(lostAt(all.get(1))).isEqualTo(Ranks.range(2, size));
        assertThat(views).hasValueLessThan(9 * size);
    }

    @Test
    void closingThatGoesOnCostsOneViewForEachHeartbeatAndAPauseRestoresThePromptOnes() {
        List<Node> all = net.start(80, node -> node.shape(Shape.flat()));
        net.pass(0);
        AtomicInteger views = new AtomicInteger();
        net.onSend = sent -> views.accumulateAndGet(
                sent.message() instanceof MembershipMessage.View view ? (int) view.epoch() : 0, Math::max);
        for (int id = 1; id <= 60; id++) {
            all.get(id).close();
            net.pass(id % 10 == 0 ? 250 : 0);
        }
        assertThat(views).hasValue(8 + 6);

        net.pass(10_000);
        all.subList(61, 80).forEach(Node::close);
        net.pass(0);
        assertThat(lostAt(all.get(0))).isEqualTo(Ranks.range(1, 61 + 8));
    }
}
