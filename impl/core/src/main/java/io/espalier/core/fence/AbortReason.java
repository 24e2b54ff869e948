package io.espalier.core.fence;

import io.espalier.core.Ranks;

/**
 * Why a round was aborted, as the root knew when it decided.
 *
 * @param absent members whose node said that they had not entered
 * @param cancelled members that cancelled
 * @param lost nodes with members that were declared lost
 * @param silent the topmost nodes whose answer to the root's inquiry had not reached it
 * @param unheard nodes with members behind lost or silent ones; these are not blamed
 */
public record AbortReason(Cause cause, Ranks absent, Ranks cancelled, Ranks lost, Ranks silent, Ranks unheard) {
    /** Stands where the round was not aborted. */
    public static final AbortReason NONE = of(Cause.NONE, Ranks.of());

    /** What made the root decide. */
    public enum Cause {
        NONE,
        DEADLINE,
        CANCEL,
        LOST,
        LIMIT,
        /** Members disagree on the kind of call, the operation or the length of a reduction. */
        MISMATCH,
        /** The member heard of the abort only after a later round was decided, and its verdict is forgotten. */
        MISSED
    }

    static AbortReason of(Cause cause, Ranks lost) {
        return new AbortReason(cause, Ranks.of(), Ranks.of(), lost, Ranks.of(), Ranks.of());
    }

    /** Returns the lost and the silent nodes, and those with a member that was absent or cancelled. */
    public Ranks blamedNodes(GroupMembers members) {
        return members.hosts(absent.union(cancelled)).union(lost.union(silent));
    }

    /** Returns the absent and the cancelling members, and those on lost or silent nodes. Spec: {@code Blamed}. */
    public Ranks blamedMembers(GroupMembers members) {
        return absent.union(cancelled).union(members.membersOn(lost.union(silent)));
    }
}
