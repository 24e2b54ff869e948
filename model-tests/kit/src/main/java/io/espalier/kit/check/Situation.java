package io.espalier.kit.check;

/** Rare cases that runs must reach, or passing them would mean little. */
public enum Situation {
    /** A contribution came before its receiver knew the last round's outcome. */
    EARLY_CONTRIBUTION,
    /** The copy of a fence message came after its round. */
    STALE_DUPLICATE,
    /** A contribution went up again, to a new parent. */
    REPAIR_DURING_FENCE,
    /** A reduction completed. */
    REDUCTION,
    /** Members disagreed on a reduction. */
    MISMATCH,
    /** A node heard of two losses in one view. */
    TWO_LOSSES_AT_ONCE,
    /** A fence message overtook its launch, and was held. */
    HELD_MESSAGE,
    /** A newcomer delivered its launch broadcast. */
    GROWTH,
    /** A node's own failure detector suspected a peer. */
    SILENCE_DETECTED,
    /** A call's grace period ran out by the node's own timer. */
    GRACE_EXPIRED,
    /** A message came while the inbox was full. */
    FULL_INBOX,
    /** A node was closed while a call or request of its own was waiting. */
    CLOSED_WHILE_WAITING,
    /** A message arrived from another family. */
    FOREIGN_MESSAGE,
    /** A process was refused in a handshake. */
    REFUSAL,
    /** A node asked the root whether it can still hear. */
    DOUBT,
    /** A peer was suspected early, because its process had exited. */
    EXIT_DETECTED,
    /** A letter waited at its target for so long that a probe came. */
    HELD_LETTER,
    /** A mark went in place of a round's data. */
    MARK,
    /** A completion went ahead of a slow receiver. */
    OVERTAKING_COMPLETION,
    /** A root that was closed stayed for the survivors. */
    ROOT_WAITS_AT_CLOSE
}
