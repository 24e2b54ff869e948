package io.espalier.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.core.Group;
import io.espalier.core.Member;
import io.espalier.core.ProcessMap;
import io.espalier.core.Ranks;
import io.espalier.core.Shape;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.Identity;
import io.espalier.core.term.Card;
import io.espalier.core.term.Reply;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Joining by name. */
class SteppedJoinTest {
    private static final Duration LONG = Duration.ofHours(1);

    private final SteppedNodes world = new SteppedNodes();

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void aNewLifeReplacesTheOldAndAllHearOfBothInTheSameOrder(int replaced) {
        List<Node> nodes = world.joinAll(4, SteppedJoinTest::configured);
        List<String> heard = new ArrayList<>();
        nodes.get(2).onJoin(member -> heard.add("joined " + member));
        nodes.get(2).onLoss(lost -> heard.add("lost " + lost));

        Node again = world.join("" + replaced, SteppedJoinTest::configured);
        assertThat(again.id()).isEqualTo(4);
        assertThat(heard).hasSize(6).endsWith("lost " + replaced, "joined node 4 ('" + replaced + "')");
        assertThat(again.members()).isEqualTo(nodes.get(2).members()).hasSize(4).endsWith(Member.of(4, "" + replaced));
        assertThat(again.survivors()).isEqualTo(nodes.get(2).survivors());
        assertThatThrownBy(() -> world.done(nodes.get(replaced).send(2, 1, new byte[0], LONG)))
                .hasMessageContaining("replaced by a process of its name");
        assertThatThrownBy(() -> world.done(again.send(replaced, 1, new byte[0], LONG)))
                .hasMessageContaining("no route");
    }

    private static NodeBuilder configured(NodeBuilder builder) {
        return builder.standbys(2).shape(Shape.radix(2));
    }

    @Test
    void aNewcomerKnowsTheOpenGroupsAndJobsAndGetsOnlyLaterBroadcasts() {
        List<Node> nodes = world.joinAll(2, SteppedJoinTest::configured);
        world.done(nodes.get(1).launch(7, ProcessMap.of(0, 1), LONG));
        world.done(nodes.get(1).open("taken", Group.ofNodes(1), LONG));
        world.done(nodes.get(1).broadcast(1, new byte[] {1}, LONG));
        Node late = world.join("late", SteppedJoinTest::configured);
        List<Byte> heard = new ArrayList<>();
        late.receive(1, delivery -> heard.add(delivery.data()[0]));
        world.done(nodes.get(1).broadcast(1, new byte[] {2}, LONG));
        assertThat(heard).containsExactly((byte) 2);
        assertThat(world.done(late.job(7, LONG)).size()).isEqualTo(2);
    }

    @Test
    void theOnlyNodeIsNotReplacedAndAnotherTreesNodeIsRefused() {
        world.join("only", SteppedJoinTest::configured);
        assertThat(world.listener(0).apply(new Card("only", 99, Payload.EMPTY)))
                .isEqualTo(new Reply.Denied("the tree's only node has the name 'only'"));
        long tree = world.listener(0).identity(1).tree();
        assertThat(world.listener(0).admit(1, new Identity(5, tree), false)).isEmpty();
        assertThat(world.listener(0).admit(1, new Identity(5, tree + 1), false)).isPresent();
    }

    @ParameterizedTest
    @CsvSource({"0, 5, ''", "1, 5, ''", "2, 2, ''", "2, 3, 1-2", "3, 5, 1-2", "4, 4, 1-2", "4, 6, 1-4"})
    void theStandbysAreTheOldestAndEvenInNumber(int asked, int size, String expected) {
        Ranks standbys =
                world.joinAll(size, builder -> builder.standbys(asked)).get(0).standbys();
        assertThat(standbys.isEmpty() ? "" : standbys.toString()).isEqualTo(expected);
    }

    @Test
    void withoutStandbysTheLossOfTheRootEndsTheTree() {
        List<Node> nodes = world.joinAll(2, builder -> builder);
        List<Ranks> lost = new ArrayList<>();
        nodes.get(1).onLoss(lost::add);
        world.dropped = (from, to) -> true;
        world.pass(11_500);
        assertThat(lost).containsExactly(Ranks.of(1));
    }

    @Test
    void replacementsLeaveNothingBehind() {
        assertNoGrowth(8, 100);
    }

    @Test
    @Tag("large")
    @EnabledIfSystemProperty(named = "espalier.full", matches = "true", disabledReason = "slow; .ci/run runs it")
    void tenThousandReplacementsLeaveNothingBehindAndTheTreeInShape() {
        assertNoGrowth(15, 10_000);
    }

    /** The witness is never replaced, so that it sees all of them. */
    private void assertNoGrowth(int size, int replacements) {
        List<Node> nodes = new ArrayList<>(world.joinAll(size, SteppedJoinTest::configured));
        Node witness = nodes.get(size - 1);
        Random random = new Random(1);
        long early = 0;
        for (int done = 0; done < replacements; done++) {
            int name = random.nextInt(size - 1);
            Node old = nodes.set(name, world.join("" + name, SteppedJoinTest::configured));
            old.close();
            nodes.get(name).receive(1, delivery -> {});
            world.done(witness.send(nodes.get(name).id(), 1, new byte[0], LONG));
            if (done % 10 == 9) {
                nodes.stream()
                        .map(node -> node.regroup(size, size, LONG))
                        .toList()
                        .forEach(world::done);
                world.logged.clear();
                world.asked.clear();
            }
            early = done == 49 ? ReachableSize.of(witness) : early;
        }
        assertThat(ReachableSize.of(witness)).isLessThan(early + 40);

        List<Fence> fences = nodes.stream().map(node -> node.regroup(size, size, LONG)).toList().stream()
                .map(call -> world.done(call).fence())
                .toList();
        int root = witness.root();
        List<Integer> toRoot = new ArrayList<>();
        world.dropped = (from, to) -> to == root && !toRoot.add(from);
        fences.stream().map(fence -> fence.barrier(LONG)).toList().forEach(world::done);
        assertThat(toRoot).as("the root's children").hasSize(2);
    }

    @Test
    void settingsThatCannotWorkAreRefusedWithTheReason() {
        for (String name : List.of("", " ", "a\nb", "x".repeat(256))) {
            assertThatIllegalArgumentException().isThrownBy(() -> Node.builder(name));
        }
        assertThat(Node.builder("x".repeat(255)).standbys(64).toString()).contains("standbys 64");
        assertThatIllegalArgumentException().isThrownBy(() -> Node.builder("a").standbys(-1));
        assertThatIllegalArgumentException().isThrownBy(() -> Node.builder("a").standbys(65));
        assertThatIllegalArgumentException().isThrownBy(() -> Node.builder("a").seeds(new InetSocketAddress(0)));
        assertThatIllegalStateException().isThrownBy(() -> Node.builder(0, 3).standbys(2));
        assertThatIllegalStateException().isThrownBy(() -> Node.builder(0, 3).seeds(new InetSocketAddress(1)));
        assertRefused(Node.builder("a"), "set the secret");
        assertRefused(Node.builder("a").maxSize(3), "no max size");
        assertRefused(Node.builder("a").network(new InMemoryNetwork()), "Simulation");
        assertRefused(Node.builder("a").root(new InetSocketAddress(1)), "give seeds");
        assertRefused(Node.builder("a").secret(new byte[16]).transports("unix"), "'tcp'");
    }

    private static void assertRefused(NodeBuilder builder, String why) {
        assertThatIllegalStateException().isThrownBy(builder::start).withMessageContaining(why);
    }
}
