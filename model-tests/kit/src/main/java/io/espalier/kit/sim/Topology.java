package io.espalier.kit.sim;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.node.NodeConfig;
import io.espalier.core.node.Setup;
import io.espalier.core.routing.Address;
import io.espalier.core.routing.Routing;
import io.espalier.node.Node;
import io.espalier.node.runtime.NodeAccess;

/**
 * The nodes of a run, as a schedule's settings give them. Steps name a node by its index. In the first family that is
 * its id, and each further family has the next two: its head, and one more daemon.
 */
public record Topology(Setup setup, int families, int inboxLimit) {
    public static final int INBOX_LIMIT = 64 << 20;

    /** Eight heartbeats, so that a run gets through several terms, and a schedule's usual waits bring false suspicions. */
    public static final long NAMED_LOSS_MILLIS = 2_000;

    private static final int RESULT_LIMIT = 2048;

    /** Three such payloads pass the result limit. */
    static final int LARGE_BYTES = RESULT_LIMIT / 2;

    private static final int FOREIGN_SIZE = 2;

    /** Has the builder's defaults for all that a schedule does not set. */
    private static final NodeConfig DEFAULTS = NodeAccess.get().configOf(Node.builder(0, 1));

    /** The limits of a {@link Setup} that a schedule may lower. */
    public record Limits(int window, int windowBytes, int hold) {
        public static final Limits USUAL = new Limits(Setup.WINDOW, Setup.WINDOW_BYTES, Setup.HOLD_LIMIT);

        static Limits of(Setup setup) {
            return new Limits(setup.window(), setup.windowBytes(), setup.holdLimit());
        }
    }

    /** Returns the topology of a schedule that gives only these. */
    public static Topology of(int size, Shape shape, Release release) {
        return new Topology(setup(size, size, shape, release, Routing.TREE, Limits.USUAL), 1, INBOX_LIMIT);
    }

    public static Setup setup(int size, int maxSize, Shape shape, Release release, Routing routing, Limits limits) {
        return new Setup(
                size,
                maxSize,
                0,
                shape,
                release,
                routing,
                RESULT_LIMIT,
                limits.window(),
                limits.windowBytes(),
                limits.hold());
    }

    Topology with(Setup other) {
        return new Topology(other.withStandbys(setup.standbys()), families, inboxLimit);
    }

    /** Returns how many nodes all families have, newcomers included. */
    public int nodes() {
        return setup.maxSize() + FOREIGN_SIZE * (families - 1);
    }

    Address address(int index) {
        int beyond = index - setup.maxSize();
        return beyond < 0 ? new Address(0, index) : new Address(1 + beyond / FOREIGN_SIZE, beyond % FOREIGN_SIZE);
    }

    int index(Address daemon) {
        return daemon.node() + (daemon.family() == 0 ? 0 : setup.maxSize() + FOREIGN_SIZE * (daemon.family() - 1));
    }

    public NodeConfig config(int index) {
        Address self = address(index);
        Setup own = self.family() == 0
                ? setup
                : new Setup(
                        FOREIGN_SIZE,
                        FOREIGN_SIZE,
                        self.family(),
                        Shape.flat(),
                        setup.release(),
                        setup.routing(),
                        setup.resultLimit(),
                        setup.window(),
                        setup.windowBytes(),
                        setup.holdLimit());
        return new NodeConfig(
                self.node(),
                own,
                self.node() == ROOT ? Ranks.range(0, families).minus(Ranks.of(self.family())) : Ranks.of(),
                DEFAULTS.payloadLimit(),
                DEFAULTS.groupLimit(),
                DEFAULTS.queueLimit(),
                inboxLimit,
                DEFAULTS.graceNanos(),
                DEFAULTS.heartbeatNanos(),
                setup.isNamed() ? NAMED_LOSS_MILLIS * 1_000_000 : DEFAULTS.lossTimeoutNanos(),
                DEFAULTS.joinTimeoutNanos(),
                DEFAULTS.closeTimeoutNanos());
    }
}
