package io.espalier.launch.control;

import io.espalier.core.Group;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.node.Fence;
import io.espalier.node.Node;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * What the launcher and the daemons agree on. The launcher is node 0. Host i of the maps has daemon i + 1, and the
 * launcher's own entry comes last.
 */
public final class Jobs {
    /** The number of the one job. */
    public static final int JOB = 1;

    public static final int ORDERS = 1;
    public static final int REPORTS = 2;
    public static final int MODEX = 3;

    /** The timeout of a call that ends only by an answer or a loss. */
    public static final Duration FOREVER = Duration.ofDays(36_500);

    private Jobs() {}

    public static ProcessName process(int rank) {
        return ProcessName.of(0, JOB, rank);
    }

    /** Opens the fence of a subset of the job, in rank order. */
    public static CompletableFuture<Fence> open(Node node, Ranks ranks) {
        return node.open(
                "ranks " + ranks,
                Group.of(ranks.stream().<ProcessName>mapToObj(Jobs::process).toList()),
                FOREVER);
    }

    /** Returns the job's ranks that are these members of the subset's fence. */
    public static Ranks ranksOf(Ranks members, Ranks subset) {
        int[] ranks = subset.stream().toArray();
        return Ranks.of(members.stream().map(member -> ranks[member]));
    }

    /** Sends and forgets. */
    public static void send(Node node, ProcessName target, int tag, byte[] data) {
        unlessClosed(node, () -> {
            var unused = node.send(target, tag, data, FOREVER);
        });
    }

    /** Makes a call whose failure needs no handling: a loss is reported by itself, and a closed node is ending. */
    public static void unlessClosed(Node node, Runnable call) {
        try {
            call.run();
        } catch (IllegalStateException e) {
            if (!node.isClosed()) {
                throw e;
            }
        }
    }
}
