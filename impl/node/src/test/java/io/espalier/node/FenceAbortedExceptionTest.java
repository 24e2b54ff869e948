package io.espalier.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.AbortReason.Cause;
import io.espalier.core.fence.GroupMembers;
import io.espalier.core.node.GroupInfo;
import org.junit.jupiter.api.Test;

class FenceAbortedExceptionTest {
    private static final Ranks NONE = Ranks.of();

    /** Members 0 and 1 are on node 3, and node 1 only relays. */
    private static final GroupInfo GROUP =
            new GroupInfo(1, "rows", 0, GroupMembers.of(Tree.ofParents(-1, 0, 1, 0, 0), new int[] {3, 3, 2, 4}), null);

    private static FenceAbortedException abort(Cause cause, Ranks absent, Ranks lost, Ranks silent, Ranks unheard) {
        return new FenceAbortedException(GROUP, 1, new AbortReason(cause, absent, NONE, lost, silent, unheard));
    }

    @Test
    void aDeadlineThatBlamesNobodySaysWhatWasMissing() {
        FenceAbortedException abort = abort(Cause.DEADLINE, NONE, NONE, NONE, NONE);
        assertThat(abort.blamed()).isEqualTo(NONE);
        assertThat(abort)
                .hasMessageEndingWith(
                        "a deadline passed; every member entered, but not every contribution reached the root in time");
    }

    @Test
    void aSilentRelayIsBlamedAsANodeThoughItHasNoMember() {
        FenceAbortedException abort = abort(Cause.DEADLINE, NONE, NONE, Ranks.of(1), Ranks.of(2));
        assertThat(abort.blamed()).isEqualTo(Ranks.of(1));
        assertThat(abort.blamedMembers()).isEqualTo(NONE);
        assertThat(abort)
                .hasMessageEndingWith(
                        "the root did not hear from node 1 in time; node 2 could not be heard behind that");
    }

    @Test
    void anAbsentMemberIsBlamedWithoutItsNeighbourOnTheSameNode() {
        FenceAbortedException abort = abort(Cause.LOST, Ranks.of(1), Ranks.of(2, 4), NONE, NONE);
        assertThat(abort.blamed()).isEqualTo(Ranks.of(2, 3, 4));
        assertThat(abort.blamedMembers()).isEqualTo(Ranks.of(1, 2, 3));
        assertThat(abort)
                .hasMessageEndingWith("member 1 on node 3 did not enter in time; nodes 2,4 were declared lost");
    }

    @Test
    void anAbortForTheLimitSaysNothingOfWhoEntered() {
        assertThat(abort(Cause.LIMIT, NONE, NONE, NONE, NONE)).hasMessageEndingWith("exceed the result limit");
    }
}
