package io.espalier.node;

import static io.espalier.node.Nodes.LONG;
import static io.espalier.node.Nodes.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.Group;
import io.espalier.core.Ranks;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.Progress;
import io.espalier.core.node.GroupInfo;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The words of the public types. The texts are compared whole, so none can hold a secret or a payload. */
class SteppedDescriptionsTest {
    private static final Ranks NOBODY = Ranks.of();

    private final SteppedNodes net = new SteppedNodes();
    private final List<Node> all = net.start(2, node -> node.family(5));

    @Test
    void aNodeAndItsBuilderSayWhichNodeTheyAre() {
        assertThat(all.get(1)).hasToString("node 1 of family 5");
        assertThat(Node.builder(1, 3).family(5).secret(Nodes.SECRET))
                .hasToString("builder of node 1: size 3, family 5, shape radix:64");
    }

    @Test
    void aFenceSaysItsNameAndItsLocalMembers() {
        Fence fence = net.done(all.get(1).open("both", Group.ofNodes(5, Ranks.of(0, 1)), LONG));
        assertThat(fence).hasToString("fence 'both' at node 1: size 2, local members 1");
    }

    @Test
    void aResultSaysHowManyBytesItHasAndNotWhich() {
        var unused = all.get(1).allgather(bytes("private"), LONG);
        assertThat(net.done(all.get(0).allgather(bytes("too"), LONG))).hasToString("round 1: size 2, 10 bytes");
    }

    @Test
    void aDeliverySaysHowManyBytesItHasAndNotWhich() {
        List<String> got = new ArrayList<>();
        all.get(1).receive(7, delivery -> got.add(delivery.toString()));
        net.done(all.get(0).send(1, 7, bytes("private"), LONG));
        net.done(all.get(0).broadcast(7, bytes("too"), LONG));
        assertThat(got)
                .containsExactly(
                        "message from [[5,0],0] to [[5,0],1]: tag 7, 7 bytes",
                        "broadcast from [[5,0],0] to [[5,0],1]: tag 7, 3 bytes");
    }

    @Test
    void aSubscriptionSaysWhatItHears() {
        assertThat(all.get(1).receive(7, delivery -> {})).hasToString("receiver of tag 7 at node 1");
        assertThat(all.get(1).onLoss(lost -> {})).hasToString("loss listener at node 1");
        assertThat(all.get(1).onGrowth(map -> {})).hasToString("growth listener at node 1");
    }

    @Test
    void networksCanBeToldApart() {
        assertThat(new InMemoryNetwork().toString())
                .startsWith("in-memory network ")
                .isNotEqualTo(new InMemoryNetwork().toString());
    }

    @ParameterizedTest
    @CsvSource({
        "DEADLINE, deadline",
        "CANCEL, cancel",
        "LOST, lost",
        "LIMIT, limit",
        "MISMATCH, mismatch",
        "MISSED, missed"
    })
    void eachReasonHasItsWordAndAConstant(AbortReason.Cause cause, String word) throws ReflectiveOperationException {
        GroupInfo world = Node.builder(0, 2).config().world();
        AbortReason reason = new AbortReason(cause, NOBODY, NOBODY, NOBODY, NOBODY, NOBODY);
        assertThat(new FenceAbortedException(world, 1, reason).reason())
                .isEqualTo(word)
                .isEqualTo(FenceAbortedException.class.getField(cause.name()).get(null));
    }

    @ParameterizedTest
    @CsvSource({
        "IDLE, idle",
        "GATHERING, gathering",
        "AWAITING_DECISION, awaiting decision",
        "ABORTING, aborting",
        "ENDED, ended"
    })
    void eachPhaseHasItsWordAndAConstant(Progress.Phase phase, String word) throws ReflectiveOperationException {
        assertThat(new FenceStatus(new Progress(1, phase, NOBODY, NOBODY)).phase())
                .isEqualTo(word)
                .isEqualTo(FenceStatus.class.getField(phase.name()).get(null));
    }
}
