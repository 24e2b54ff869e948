package io.espalier.node;

import static io.espalier.node.Nodes.LONG;
import static io.espalier.node.Nodes.assertRoundCompletes;
import static io.espalier.node.Nodes.await;
import static io.espalier.node.Nodes.bytes;
import static io.espalier.node.Nodes.failure;
import static io.espalier.node.Nodes.joinAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.core.Group;
import io.espalier.core.NodeMap;
import io.espalier.core.ProcessMap;
import io.espalier.core.Ranks;
import io.espalier.core.Shape;
import io.espalier.node.Nodes.Via;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Groups, jobs and growth. In the tree of seven, 0 has 1 and 2, 1 has 3 and 5, and 2 has 4 and 6. */
class GroupsTest {
    @RegisterExtension
    final Nodes nodes = new Nodes();

    private List<Node> seven(Via via) {
        return nodes.start(via, 7, node -> node.shape(Shape.radix(2)));
    }

    private static List<Fence> open(List<Node> all, String name, Group group) {
        return joinAll(
                group.members().stream().map(member -> all.get(member.rank()).open(name, group, LONG)));
    }

    /** Each local member brings the fence's name and its rank. */
    private static Stream<CompletableFuture<Gathered>> gather(List<Fence> fences) {
        return fences.stream()
                .flatMap(fence -> fence.localMembers().stream()
                        .mapToObj(member -> fence.allgather(member, bytes(fence.name() + member), LONG)));
    }

    private static void assertCompletes(List<Fence> fences) {
        Fence first = fences.get(0);
        List<String> expected = IntStream.range(0, first.size())
                .mapToObj(member -> first.name() + member)
                .toList();
        assertThat(joinAll(gather(fences)))
                .hasSize(first.size())
                .extracting(Nodes::texts)
                .containsOnly(expected);
    }

    private static NodeMap mapOf(int daemons) {
        NodeMap.Builder map = NodeMap.builder(0).add("login", "x86_64");
        IntStream.range(0, daemons).forEach(daemon -> map.add("n" + daemon, daemon, "x86_64"));
        return map.build();
    }

    @ParameterizedTest
    @EnumSource
    void overlappingFencesCompleteAndAStrayCallerIsRefused(Via via) {
        List<Node> all = seven(via);
        List<Fence> pair = open(all, "pair", Group.ofNodes(0, 1));
        List<Fence> four = open(all, "four", Group.ofNodes(3, 2, 1, 0));
        var waiting = gather(four.subList(0, 3)).toList();
        assertCompletes(pair);
        assertThat(waiting).noneMatch(CompletableFuture::isDone);
        assertThat(Nodes.texts(four.get(3).allgather(bytes("last"), LONG).join()))
                .containsExactly("four0", "four1", "four2", "last");

        Fence stray = all.get(3).open("pair", Group.ofNodes(0, 1), LONG).join();
        assertThatIllegalStateException()
                .isThrownBy(() -> stray.barrier(LONG).join())
                .withMessage("node 3 has no member of 'pair'");
        assertThatIllegalStateException()
                .isThrownBy(() -> stray.barrier(0, LONG).join())
                .withMessage("node 3 takes no part in 'pair'");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pair.get(0).barrier(1, LONG).join())
                .withMessage("member 1 is not on node 0");
    }

    @ParameterizedTest
    @EnumSource
    void aJobHasSeveralRanksOnANodeAndItsProcessesCanJoinOtherGroups(Via via) {
        List<Node> all = seven(via);
        var awaited = Stream.of(3, 6).map(id -> all.get(id).job(1, LONG)).toList();
        all.get(5).launch(1, ProcessMap.of(6, 3, 6, 3, 6), LONG).join();
        List<Fence> job = joinAll(awaited.stream());
        assertThat(job.get(1).localMembers()).isEqualTo(Ranks.of(0, 2, 4));
        assertThat(all.get(3).processMap(1).localRank(4)).isEqualTo(2);
        assertCompletes(job);

        Group mixed = Group.ofJob(0, 1, 5).include(4, 1).union(Group.ofNodes(6));
        assertCompletes(joinAll(Stream.of(3, 6).map(id -> all.get(id).open("mixed", mixed, LONG))));
    }

    @Test
    void anAbortNamesTheJobTheMemberAndItsNode() {
        List<Node> all = seven(Via.MEMORY);
        Fence job = all.get(4).launch(7, ProcessMap.of(4, 4), LONG).join();
        FenceAbortedException aborted = failure(job.barrier(0, Duration.ofMillis(50)), FenceAbortedException.class);
        assertThat(aborted)
                .hasMessage("fence 'job 7' round 1 was aborted: a deadline passed; "
                        + "member 1 on node 4 did not enter in time");
        assertThat(List.of(aborted.blamed(), aborted.blamedMembers())).containsExactly(Ranks.of(4), Ranks.of(1));
    }

    @ParameterizedTest
    @EnumSource
    void survivorsGoOnOverTheGroupWithoutALostMember(Via via) {
        List<Node> all = seven(via);
        assertRoundCompletes(all, "");
        List<Fence> everyone = new ArrayList<>(open(all, "everyone", Group.ofNodes(0, 1, 2, 3, 4, 5, 6)));
        everyone.remove(2);
        var calls = gather(everyone).toList();
        all.get(2).close();
        calls.forEach(call ->
                assertThat(failure(call, FenceAbortedException.class).blamed()).isEqualTo(Ranks.of(2)));

        Group survivors = all.get(0).survivors();
        assertThat(survivors).isEqualTo(Group.ofNodes(0, 1, 3, 4, 5, 6));
        assertCompletes(open(all, "survivors", survivors));
    }

    @ParameterizedTest
    @EnumSource
    void releasingEndsWaitingCallsAndFreesTheName(Via via) {
        List<Node> all = seven(via);
        List<Fence> old = open(all, "g", Group.ofNodes(3, 4));
        DeliveryException taken = failure(all.get(5).open("g", Group.ofNodes(4, 3), LONG), DeliveryException.class);
        assertThat(taken).hasMessage("opening 'g' failed, refused: 'g' is in use for other members");

        var waiting = old.get(0).barrier(LONG);
        old.get(1).release(LONG).join();
        assertThat(failure(waiting, FenceUnknownException.class)).hasMessageContaining("the group was released");
        List<Fence> next = open(all, "g", Group.ofNodes(4, 3));
        old.get(0).release(LONG).join();
        assertThatIllegalStateException().isThrownBy(old.get(0)::status).withMessage("'g' has been released");
        assertCompletes(next);
    }

    @Test
    void releasingAJobForgetsItsMap() {
        List<Node> all = seven(Via.MEMORY);
        all.get(1).launch(1, ProcessMap.of(3), LONG).join().release(LONG).join();
        all.forEach(node -> assertThatThrownBy(() -> node.processMap(1)).hasMessageStartingWith("unknown job"));
        assertThat(failure(all.get(3).job(1, Duration.ofMillis(20)), DeliveryException.class)
                        .reason())
                .isEqualTo(DeliveryException.TIMEOUT);
    }

    @ParameterizedTest
    @EnumSource
    void aRunningTreeGrowsByTwoLevels(Via via) {
        List<Node> all = IntStream.range(0, 8)
                .mapToObj(
                        id -> nodes.start(nodes.builder(via, id, 2).maxSize(16).shape(Shape.radix(2))))
                .toList();
        assertRoundCompletes(all.subList(0, 2), "before ");
        CompletableFuture<NodeMap> joined = new CompletableFuture<>();
        all.get(7).onGrowth(joined::complete);
        assertThat(failure(all.get(1).open("early", Group.ofNodes(1, 7), LONG), DeliveryException.class))
                .hasMessageContaining("daemon 7 has not joined");

        all.get(0).grow(mapOf(8), LONG).join();
        assertThat(joined.join().host(8)).isEqualTo("n7");
        assertThat(all).allMatch(node -> node.size() == 8 && node.nodeMap().size() == 9);
        assertCompletes(open(all, "grown", all.get(7).survivors()));
        assertRoundCompletes(all.subList(0, 2), "still ");
        assertThat(all.get(7).launch(1, ProcessMap.of(8), LONG).join().localMembers())
                .isEqualTo(Ranks.of(0));
    }

    @Test
    void aNewcomerThatNeverStartsIsLostAndTheLaunchGoesThrough() throws InterruptedException {
        Node root = nodes.start(nodes.builder(Via.MEMORY, 0, 1).maxSize(2).lossTimeout(Duration.ofMillis(200)));
        root.grow(mapOf(2), LONG).join();
        await(() -> root.survivors().size() == 1);
        assertThat(root.size()).isEqualTo(2);
    }

    @Test
    void aNewcomerThatHasYetToJoinLearnsThatTheTreeHasEnded() {
        Node root = nodes.start(nodes.builder(Via.MEMORY, 0, 1).maxSize(2));
        Node newcomer = nodes.start(nodes.builder(Via.MEMORY, 1, 1).maxSize(2).lossTimeout(Duration.ofMillis(500)));
        CompletableFuture<Ranks> lost = new CompletableFuture<>();
        newcomer.onLoss(lost::complete);
        newcomer.send(0, 0, bytes("met"), LONG).join();
        root.close();
        assertThat(lost.join()).isEqualTo(Ranks.of(0));
    }

    @Test
    void aMapThatTheTreeCannotHaveChangesNothing() {
        List<Node> all = nodes.start(Via.MEMORY, 2, node -> node.maxSize(3));
        Node root = all.get(0);
        root.grow(mapOf(2), LONG).join();
        for (NodeMap bad : List.of(
                mapOf(1),
                mapOf(4),
                NodeMap.builder(0).add("a", 0, "x").add("b", 2, "x").build(),
                NodeMap.builder(1).build())) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> root.grow(bad, LONG).join());
        }
        assertThatIllegalStateException()
                .isThrownBy(() -> all.get(1).grow(mapOf(3), LONG).join())
                .withMessageContaining("only the root");
        assertThatThrownBy(() -> root.launch(1, ProcessMap.of(0), LONG).join()).hasMessage("no daemon: login has none");
        assertThatThrownBy(() -> root.launch(1, ProcessMap.of(3), LONG).join())
                .hasMessageStartingWith("node out of range");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> root.open("empty", Group.ofNodes(), LONG).join());
        assertThat(root.nodeMap().size()).isEqualTo(3);
    }
}
