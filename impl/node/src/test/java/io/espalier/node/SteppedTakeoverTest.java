package io.espalier.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.core.Group;
import io.espalier.core.Ranks;
import io.espalier.core.Shape;
import io.espalier.core.fence.FenceMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** M4: a named tree outlives its root. */
class SteppedTakeoverTest {
    private static final Duration LONG = Duration.ofHours(1);
    private static final int LOSS_MILLIS = 2000;

    private final SteppedNodes world = new SteppedNodes();
    private final List<Node> nodes = world.joinAll(5, SteppedTakeoverTest::configured);

    private void cutOff(int... side) {
        world.dropped =
                (from, to) -> Ranks.of(side).contains(from) != Ranks.of(side).contains(to);
    }

    private List<Fence> open(String name, int... ids) {
        return Ranks.of(ids).stream()
                .mapToObj(id -> world.done(nodes.get(id).open(name, Group.ofNodes(ids), LONG)))
                .toList();
    }

    private List<String> listen(int id) {
        List<String> heard = new ArrayList<>();
        nodes.get(id).receive(1, delivery -> heard.add(delivery.source().rank() + ":" + delivery.data()[0]));
        return heard;
    }

    private static NodeBuilder configured(NodeBuilder builder) {
        return builder.standbys(2).shape(Shape.radix(2)).lossTimeout(Duration.ofMillis(LOSS_MILLIS));
    }

    @Test
    void aStandbyTakesOverInTimeAndTheOldRootLearnsThatItIsOut() {
        List<Ranks> lostAtOldRoot = new ArrayList<>();
        nodes.get(0).onLoss(lostAtOldRoot::add);
        cutOff(0);
        world.pass(LOSS_MILLIS);
        assertThat(nodes).extracting(Node::root).containsOnly(0);
        world.pass(500);
        assertThat(nodes.subList(1, 5)).allSatisfy(node -> {
            assertThat(node.root()).isOne();
            assertThat(node.standbys()).isEqualTo(Ranks.of(2, 3));
        });
        cutOff();
        world.pass(250);
        assertThat(lostAtOldRoot).containsExactly(Ranks.of(0));
        assertThat(world.logged)
                .contains(
                        "INFO node 4 has node 1 ('1') as its root from now on",
                        "INFO node 0 ends: node 0 was declared lost, or replaced by a process of its name");
    }

    @Test
    void theRootIsLostAgainAndAgain() {
        for (int root = 0; root < 4; root++) {
            cutOff(Ranks.range(0, root + 1).stream().toArray());
            world.exited = Ranks.range(0, root + 1);
            world.pass(750);
            assertThat(nodes.get(4).root()).isEqualTo(root + 1);
            assertThat(world.join("" + root, SteppedTakeoverTest::configured).id())
                    .isEqualTo(5 + root);
        }
    }

    @Test
    void aMinorityGetsNoViewAndEnds() {
        cutOff(0, 3);
        List<CompletableFuture<View>> calls =
                nodes.stream().map(node -> node.regroup(1, 2, LONG)).toList();
        world.pass(4 * LOSS_MILLIS + 2000);
        assertThatThrownBy(calls.get(0)::join).hasMessageContaining("ended: node 0 hears no majority");
        assertThatThrownBy(calls.get(3)::join).hasMessageContaining("ended: node 3 has lost the root");
        assertThat(calls.get(1).join()).hasToString("view 1 of [1, 2], at rank 0");
    }

    @Test
    void aDeafStandbyDeposesNobody() {
        world.dropped = (from, to) -> to == 1;
        world.pass(3 * LOSS_MILLIS);
        assertThat(nodes.get(0).members()).extracting(member -> member.id()).containsExactly(0, 2, 3, 4);
    }

    @Test
    void aRoundOfAGroupWithoutTheRootCompletesAcrossTheTakeover() {
        List<Fence> fences = open("pair", 3, 4);
        fences.stream().map(fence -> fence.barrier(LONG)).toList().forEach(world::done);
        cutOff(0);
        List<CompletableFuture<Gathered>> calls = List.of(
                fences.get(0).allgather(new byte[] {3}, LONG), fences.get(1).allgather(new byte[] {4}, LONG));
        world.pass(LOSS_MILLIS + 500);
        assertThat(calls).allSatisfy(call -> {
            assertThat(world.done(call).round()).isEqualTo(2);
            assertThat(call.join().get(1)).containsExactly(4);
        });
        assertThatThrownBy(() -> world.done(nodes.get(2).open("pair", Group.ofNodes(2), LONG)))
                .as("the name stays")
                .hasMessageContaining("in use");
    }

    @Test
    void whatOneMemberWasToldIsToldToTheOthers() {
        List<Fence> fences = open("pair", 2, 3);
        CompletableFuture<Void> deprived = fences.get(1).barrier(LONG);
        world.pass(0);
        world.dropped = (from, to) -> from == 0 && to == 1;
        world.done(fences.get(0).barrier(LONG));
        // Were the round decided anew, this would abort it.
        cutOff(0);
        assertThat(deprived).isNotDone();
        world.pass(LOSS_MILLIS + 500);
        assertThat(deprived).isCompleted();
    }

    @Test
    void aRoundThatTheLostRootMayHaveCompletedStaysUnknownAndTheNextAborts() {
        List<Fence> fences = open("all", 0, 1, 3);
        cutOff(0);
        List<CompletableFuture<Void>> calls =
                List.of(fences.get(1).barrier(LONG), fences.get(2).barrier(LONG));
        world.pass(LOSS_MILLIS + 500);
        assertThat(calls)
                .allSatisfy(call -> assertThatThrownBy(call::join)
                        .hasCauseInstanceOf(FenceUnknownException.class)
                        .hasMessageContaining("may have told only"));
        assertThatThrownBy(() -> world.done(fences.get(2).outcome(1, LONG))).hasMessageContaining("may have told only");
        assertThatThrownBy(() -> world.done(fences.get(2).barrier(LONG)))
                .hasMessageContaining("node 0 was declared lost");
        assertThat(fences.get(2).status().phase()).isEqualTo(FenceStatus.ENDED);
    }

    @Test
    void aRoundThatASurvivorHasNotEnteredAborts() {
        List<Fence> fences = open("all", 0, 1, 3);
        cutOff(0);
        CompletableFuture<Void> call = fences.get(2).barrier(LONG);
        world.pass(LOSS_MILLIS + 500);
        assertThatThrownBy(call::join).hasCauseInstanceOf(FenceAbortedException.class);
    }

    @Test
    void underTheSameRootNoRoundIsInDoubtAndAGroupWithALostMemberAborts() {
        List<Fence> fences = open("pair", 3, 4);
        CompletableFuture<Void> call = fences.get(0).barrier(LONG);
        nodes.get(0).evict(4);
        assertThatThrownBy(() -> world.done(call)).hasCauseInstanceOf(FenceAbortedException.class);
        Fence late = world.done(nodes.get(3).open("late", Group.ofNodes(3, 4), LONG));
        assertThatThrownBy(() -> world.done(late.barrier(LONG))).hasCauseInstanceOf(FenceAbortedException.class);
    }

    @Test
    void aCancelOutlastsItsTerm() {
        List<Fence> fences = open("pair", 3, 4);
        cutOff(0);
        fences.get(0).barrier(LONG).cancel(false);
        CompletableFuture<Void> other = fences.get(1).barrier(LONG);
        world.pass(LOSS_MILLIS + 500);
        assertThatThrownBy(other::join).hasMessageContaining("cancelled");
    }

    @Test
    void messagesAndBroadcastsOnTheirWayArriveOnceAndInOrder() {
        List<List<String>> heard =
                Ranks.range(0, 5).stream().mapToObj(this::listen).toList();
        world.done(nodes.get(3).broadcast(1, new byte[] {1}, LONG));
        world.pass(500);
        // Only node 2's side gets the second, and nobody the third.
        world.dropped = (from, to) -> from == 0 && to == 1;
        CompletableFuture<Void> second = nodes.get(4).broadcast(1, new byte[] {2}, LONG);
        world.pass(0);
        cutOff(0);
        CompletableFuture<Void> third = nodes.get(4).broadcast(1, new byte[] {3}, LONG);
        world.pass(LOSS_MILLIS + 500);
        assertThat(List.of(second, third)).allMatch(CompletableFuture::isDone);
        assertThat(heard.subList(1, 5)).containsOnly(List.of("3:1", "4:2", "4:3"));

        cutOff(0, 1);
        CompletableFuture<Void> sent = nodes.get(3).send(4, 1, new byte[] {4}, LONG);
        world.pass(LOSS_MILLIS + 1000);
        assertThat(sent).isCompleted();
        assertThat(heard.get(4)).endsWith("4:3", "3:4");
    }

    @Test
    void aRootThatClosesHandsOverItsLastDecisionWithNoTimer() {
        List<Fence> fences = open("pair", 0, 4);
        CompletableFuture<Void> slow = fences.get(1).barrier(LONG);
        world.pass(0);
        world.dropped = (from, to) -> true;
        world.done(fences.get(0).barrier(LONG));
        cutOff();
        nodes.get(0).close();
        world.done(slow);
        assertThat(nodes.get(4).root()).isOne();
        assertThat(world.logged).contains("INFO node 0 ends: node 0 was closed");
    }

    @Test
    void aCloseThatGetsNoAnswerEndsAtItsTimeout() {
        Node hasty = world.join("hasty", builder -> configured(builder).closeTimeout(Duration.ofSeconds(1)));
        cutOff(hasty.id());
        hasty.close();
        world.pass(1000);
        assertThat(world.logged).contains("INFO node 5 ends: node 5 was closed");
    }

    @Test
    void aFenceSendsOneMessageEachWayOnEachLinkAndNothingElse() {
        List<Fence> fences = open("all", 0, 1, 2, 3, 4);
        List<Object> sent = new ArrayList<>();
        world.onSend = envelope -> sent.add(envelope.message());
        fences.stream().map(fence -> fence.barrier(LONG)).toList().forEach(world::done);
        assertThat(sent).hasSize(2 * 4).allMatch(message -> message instanceof FenceMessage);
    }

    @Test
    void directBroadcastsOutlastATermOfTheSameRoot() {
        Ranks.range(0, 5).forEach(this::listen);
        nodes.get(0).useDirectBroadcasts();
        nodes.get(4).close();
        world.pass(0);
        world.dropped = (from, to) -> from == 1 && to == 3;
        CompletableFuture<Void> call = nodes.get(0).broadcast(1, new byte[] {1}, LONG);
        world.pass(0);
        assertThat(call).isCompleted();
    }
}
