package io.espalier.kit.check;

import java.util.EnumSet;
import java.util.Set;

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
    ROOT_WAITS_AT_CLOSE,
    /** A term had another root than the one before. This and the rest are those of a named tree. */
    TAKEOVER,
    /** Two standbys proposed in one term. */
    TWO_CANDIDATES,
    /** The root proposed to drop a voter in the term in which a standby proposed to drop the root. */
    STANDBYS_CHANGE_IN_TAKEOVER,
    /** A root that was only suspected heard that it had been replaced. */
    OLD_ROOT_LEARNS,
    /** A node ended because it had no root or no majority. */
    GIVING_UP,
    /** A process joined under a name that another had had. */
    REPLACEMENT,
    /** A new root fetched a broadcast from a member. */
    ROOT_CATCHES_UP,
    /** A member was given a broadcast in a handover. */
    MEMBER_CATCHES_UP,
    /** A round that began under one root completed under another. */
    ROUND_ACROSS_TAKEOVER,
    /** A round stayed unknown, because the lost root may have decided it. */
    DOUBTED_ROUND;

    public static Set<Situation> ofNumberedTrees() {
        return EnumSet.complementOf(EnumSet.range(TAKEOVER, DOUBTED_ROUND));
    }

    public static Set<Situation> ofNamedTrees() {
        return EnumSet.range(TAKEOVER, DOUBTED_ROUND);
    }
}
