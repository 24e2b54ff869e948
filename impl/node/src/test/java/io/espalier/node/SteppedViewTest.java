package io.espalier.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.core.Member;
import io.espalier.core.NodeMap;
import io.espalier.core.Ranks;
import io.espalier.core.Shape;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** M3: regroup, in both kinds of tree. */
class SteppedViewTest {
    private static final Duration LONG = Duration.ofHours(1);

    private final SteppedNodes world = new SteppedNodes();

    private List<Node> start(int size, boolean isNamed) {
        return isNamed
                ? world.joinAll(size, builder -> builder.shape(Shape.radix(1)))
                : world.start(size, builder -> builder.shape(Shape.radix(1)));
    }

    private List<View> regroup(List<Node> nodes, int min, int max) {
        return nodes.stream().map(node -> node.regroup(min, max, LONG)).toList().stream()
                .map(world::done)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void survivorsGetOneViewWithDenseRanksAndAFence(boolean isNamed) {
        List<Node> nodes = start(4, isNamed);
        List<View> first = regroup(nodes, 1, 9);
        CompletableFuture<Void> doomed = first.get(3).fence().barrier(LONG);
        nodes.get(1).close();
        assertThatThrownBy(() -> world.done(doomed)).hasCauseInstanceOf(FenceAbortedException.class);

        List<View> views = regroup(List.of(nodes.get(3), nodes.get(0), nodes.get(2)), 1, 9);
        assertThat(views).extracting(View::rank).containsExactly(2, 0, 1);
        assertThat(views).allSatisfy(view -> {
            assertThat(view.number()).isEqualTo(2);
            assertThat(view.size()).isEqualTo(3);
            assertThat(view.members()).isEqualTo(nodes.get(0).members());
            assertThat(view.names()).containsExactly("0", "2", "3");
        });
        assertThat(views.get(0)).hasToString("view 2 of [0, 2, 3], at rank 2");
        assertThat(views.stream()
                        .map(view -> view.fence().allreduce(new long[] {view.rank()}, Reduction.SUM, LONG))
                        .toList())
                .allSatisfy(sum -> assertThat(world.done(sum)).containsExactly(3));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aViewWaitsForEverySurvivorAndNoLongerOnceOneIsLost(boolean isNamed) {
        List<Node> nodes = start(3, isNamed);
        CompletableFuture<View> call = nodes.get(0).regroup(2, 3, LONG);
        CompletableFuture<View> other = nodes.get(1).regroup(1, 3, LONG);
        world.pass(1000);
        assertThat(call).isNotDone();
        assertThat(other).isNotDone();
        nodes.get(2).close();
        assertThat(world.done(call).size()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSpareWaitsUntilAMemberIsLost(boolean isNamed) {
        List<Node> nodes = start(4, isNamed);
        List<View> full = regroup(nodes.subList(2, 4), 2, 2);
        CompletableFuture<View> spare = nodes.get(1).regroup(2, 2, LONG);
        world.pass(1000);
        full.stream().map(view -> view.fence().barrier(LONG)).toList().forEach(world::done);
        assertThat(spare).isNotDone();

        nodes.get(2).close();
        world.pass(0);
        assertThat(regroup(List.of(nodes.get(3)), 2, 2).get(0).names()).containsExactly("1", "3");
        assertThat(world.done(spare).number()).isEqualTo(2);
    }

    @Test
    void aNewcomerEndsAViewThatHasRoom() {
        List<Node> nodes = new ArrayList<>(start(2, true));
        List<View> views = regroup(nodes, 1, 3);
        CompletableFuture<Void> waiting = views.get(1).fence().barrier(LONG);
        Node late = world.join("late", builder -> builder.shape(Shape.radix(1)));
        world.pass(0);
        assertThat(waiting).as("a join alone changes no view").isNotDone();

        CompletableFuture<View> call = late.regroup(1, 3, LONG);
        for (CompletableFuture<Void> ended : List.of(waiting, afterRest(views.get(0)))) {
            assertThatThrownBy(() -> world.done(ended))
                    .cause()
                    .isInstanceOf(FenceUnknownException.class)
                    .hasMessageContaining("the view has ended");
        }
        regroup(nodes, 1, 3);
        assertThat(world.done(call)).hasToString("view 2 of [0, 1, late], at rank 2");
    }

    private CompletableFuture<Void> afterRest(View view) {
        world.pass(0);
        return view.fence().barrier(LONG);
    }

    @Test
    void aNodeThatIsGrownKnowsTheLastView() {
        List<Node> nodes = new ArrayList<>(world.start(2, builder -> builder.maxSize(3)));
        List<Member> joined = new ArrayList<>();
        nodes.get(1).onJoin(joined::add);
        regroup(nodes, 1, 3);
        nodes.add(world.start(Node.builder(2, 2).maxSize(3)));
        NodeMap.Builder map = NodeMap.builder(0);
        Ranks.range(0, 3).forEach(id -> map.add("host" + id, id, "x86_64"));
        world.done(nodes.get(0).grow(map.build(), LONG));
        assertThat(regroup(nodes, 3, 3)).extracting(View::number).containsOnly(2L);
        assertThat(joined).containsExactly(Member.of(0, "0"), Member.of(1, "1"), Member.of(2, "2"));
    }

    @Test
    void aCallThatGetsNoViewSaysWhatIsNeededAndALaterOneTakesItsPlace() {
        Node alone = start(1, true).get(0);
        CompletableFuture<View> timed = alone.regroup(2, 2, Duration.ofSeconds(1));
        world.pass(1000);
        assertThatThrownBy(timed::join).hasMessageContaining("regrouping failed, timeout", "needs its min");
        CompletableFuture<View> earlier = alone.regroup(2, 2, LONG);
        assertThat(world.done(alone.regroup(1, 1, LONG)).size()).isOne();
        assertThatThrownBy(earlier::join).hasMessageContaining("a later call has taken its place");
    }

    @Test
    void badBoundsAndCallsOfTheOtherKindOfTreeAreRefused() {
        Node node = start(1, true).get(0);
        assertThatIllegalArgumentException().isThrownBy(() -> node.regroup(0, 1, LONG));
        assertThatIllegalArgumentException().isThrownBy(() -> node.regroup(2, 1, LONG));
        assertThatIllegalStateException().isThrownBy(() -> node.barrier(LONG)).withMessageContaining("regroup");
        assertThatIllegalStateException().isThrownBy(node::rootAddress).withMessageContaining("seed");
        assertThatIllegalStateException()
                .isThrownBy(() -> node.grow(NodeMap.builder(0).build(), LONG))
                .withMessageContaining("grows as nodes join");
    }
}
