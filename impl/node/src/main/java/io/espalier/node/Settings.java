package io.espalier.node;

import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.daemon.Daemon;
import io.espalier.core.daemon.Listing;
import io.espalier.core.daemon.Setup;
import io.espalier.core.fence.Roster;
import java.time.Duration;

/** What a node was built with. {@link NodeBuilder} says what each means. */
record Settings(
        int id,
        Setup setup,
        Ranks routes,
        int payloadLimit,
        int groupLimit,
        int queueLimit,
        int inboxLimit,
        Duration grace,
        Duration heartbeat,
        Duration lossTimeout,
        Duration closeTimeout,
        Runnable beforeClosing) {
    /** Returns the group of the nodes that the tree starts with. */
    Listing world() {
        return new Listing(Daemon.WORLD, "world", ProcessName.DAEMONS, Roster.onePerNode(setup.size()), null);
    }

    /** Returns how many heartbeats pass in this time, and at least one. */
    long ticksIn(Duration time) {
        return Math.max(1, time.dividedBy(heartbeat));
    }
}
