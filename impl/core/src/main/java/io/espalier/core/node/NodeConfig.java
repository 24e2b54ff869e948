package io.espalier.core.node;

import io.espalier.core.Ranks;

/**
 * One node's settings. docs/settings.md says what each means.
 *
 * @param routes the foreign families to whose heads this node has a link
 */
public record NodeConfig(
        int id,
        Setup setup,
        Ranks routes,
        int payloadLimit,
        int groupLimit,
        int queueLimit,
        int inboxLimit,
        long graceNanos,
        long heartbeatNanos,
        long lossTimeoutNanos,
        long joinTimeoutNanos,
        long closeTimeoutNanos) {
    public static final long NO_CLOSE_TIMEOUT = 0;

    /** Returns the settings of a named node that has been given this id. */
    public NodeConfig withId(int given) {
        return new NodeConfig(
                given,
                setup,
                routes,
                payloadLimit,
                groupLimit,
                queueLimit,
                inboxLimit,
                graceNanos,
                heartbeatNanos,
                lossTimeoutNanos,
                joinTimeoutNanos,
                closeTimeoutNanos);
    }

    /** Returns the group of the nodes that the tree starts with. */
    public GroupInfo world() {
        return GroupInfo.world(setup.size());
    }

    /** Returns how many heartbeats pass in this time, and at least one. */
    public long heartbeatsIn(long nanos) {
        return Math.max(1, nanos / heartbeatNanos);
    }
}
