package io.espalier.launch.local;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import java.time.Duration;
import org.checkerframework.checker.nullness.qual.Nullable;

/** What a {@link LocalCluster} is to do. */
public record ClusterPlan(
        int nodes,
        Shape shape,
        Release release,
        int rounds,
        int bytes,
        Duration timeout,
        @Nullable Fault fault,
        @Nullable Integer standbys) {
    private static final int MOST_NODES = 128;
    private static final int MOST_STANDBYS = 64;
    private static final int MOST_ROUNDS = 10_000;
    private static final int MOST_BYTES = 64 << 20;

    /** Strikes before the node enters round {@link #ROUND}. */
    public record Fault(Kind kind, int node) {
        static final int ROUND = 2;

        /** What happens to the node. */
        public enum Kind {
            /** It enters the round only after the round has ended. */
            ABSENT,
            KILL,
            /** It freezes, with its connections open. */
            STOP,
            /** It is killed, and another process joins under its name. */
            RESTART
        }
    }

    /** Returns whether the nodes join by name, and regroup after a loss. */
    boolean isNamed() {
        return standbys != null || (fault != null && fault.kind() == Fault.Kind.RESTART);
    }

    /** Throws {@link IllegalArgumentException} if the plan cannot be carried out. */
    public void check() {
        checkSize(nodes, bytes);
        require(rounds >= 1 && rounds <= MOST_ROUNDS, "the number of rounds must be from 1 to " + MOST_ROUNDS);

        int asked = standbys == null ? 0 : standbys;
        require(
                asked >= 0 && asked < nodes && asked <= MOST_STANDBYS,
                "the standbys must be from 0 to " + Math.min(nodes - 1, MOST_STANDBYS));
        if (fault != null) {
            require(
                    fault.kind() != Fault.Kind.RESTART || fault.node() != 0 || asked >= 2,
                    "the root can be restarted only with --standbys 2 or more, as a majority must be left");
            int node = fault.node();
            require(node >= 0 && node < nodes, "there is no node " + node + " among " + nodes + "; ids count from 0");
            require(rounds >= Fault.ROUND && nodes >= 2, "a fault needs at least 2 rounds and 2 nodes");
        }
    }

    static void checkSize(int nodes, int bytes) {
        require(nodes >= 1 && nodes <= MOST_NODES, "the number of nodes must be from 1 to " + MOST_NODES);
        require(bytes >= 0 && bytes <= MOST_BYTES / nodes, "the bytes must be from 0 to 64 MiB for all nodes together");
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
