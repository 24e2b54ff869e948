package io.espalier.launch.control;

import io.espalier.core.MapException;
import io.espalier.core.ProcessMap;
import io.espalier.core.ProcessName;
import io.espalier.node.Node;
import java.time.Duration;
import java.util.Optional;

/** What the launcher and the daemons agree on. The launcher is node 0, and each world is a job of the tree's. */
public final class Jobs {
    /** Stands for the world in what concerns a daemon as a whole. */
    public static final int NO_WORLD = 0;

    public static final int ORDERS = 1;
    public static final int REPORTS = 2;
    public static final int MODEX = 3;

    /** The timeout of a call that ends only by an answer or a loss. */
    public static final Duration FOREVER = Duration.ofDays(36_500);

    private Jobs() {}

    public static ProcessName process(int world, int rank) {
        return ProcessName.of(0, world, rank);
    }

    /** Returns the daemon of each rank, unless the world has been released. */
    public static Optional<ProcessMap> mapOf(Node node, int world) {
        try {
            return Optional.of(node.processMap(world));
        } catch (MapException released) {
            return Optional.empty();
        }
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
