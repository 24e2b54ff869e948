package io.espalier.core.fence;

import io.espalier.core.Ranks;

/** How far the open round has come at one node. The members are those at or below that node. */
public record Progress(long round, Phase phase, Ranks done, Ranks awaited) {
    /** What the node is waiting for. */
    public enum Phase {
        IDLE,
        GATHERING,
        AWAITING_DECISION,
        ABORTING,
        ENDED
    }
}
