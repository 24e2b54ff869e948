package io.espalier.node;

import io.espalier.core.Ranks;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.node.GroupInfo;
import io.espalier.core.node.Protocols;
import java.util.StringJoiner;

/** The root aborted the round, so it completes nowhere. Unless a member was lost, the next round can complete. */
public final class FenceAbortedException extends FenceException {
    /** A call's timeout passed before the root had every member's contribution. */
    public static final String DEADLINE = "deadline";

    /** A member cancelled its call. */
    public static final String CANCEL = "cancel";

    /** A member's node is lost, so no later round can complete either. */
    public static final String LOST = "lost";

    /** The payloads together exceed the {@linkplain NodeBuilder#resultLimit result limit}. */
    public static final String LIMIT = "limit";

    /** Members disagree on the length or the operation of a reduction, or only some of them have called for one. */
    public static final String MISMATCH = "mismatch";

    /** A later round was decided before this node heard of the abort, so nobody is blamed. */
    public static final String MISSED = "missed";

    private static final long serialVersionUID = 1;

    private final String reason;
    private final int[] blamed;
    private final int[] blamedMembers;
    private final int[] unheard;

    FenceAbortedException(GroupInfo group, long round, AbortReason verdict) {
        super(group, round, "was aborted: " + explain(group, verdict));
        this.reason = switch (verdict.cause()) {
            case DEADLINE -> DEADLINE;
            case CANCEL -> CANCEL;
            case LOST -> LOST;
            case LIMIT -> LIMIT;
            case MISMATCH -> MISMATCH;
            case MISSED, NONE -> MISSED;
        };
        this.blamed = verdict.blamedNodes(group.roster()).stream().toArray();
        this.blamedMembers = verdict.blamedMembers(group.roster()).stream().toArray();
        this.unheard = verdict.unheard().stream().toArray();
    }

    /** Shares the text and the lists, which may each be as long as the group. */
    FenceAbortedException(FenceAbortedException like) {
        super(like);
        this.reason = like.reason;
        this.blamed = like.blamed;
        this.blamedMembers = like.blamedMembers;
        this.unheard = like.unheard;
    }

    private static String explain(GroupInfo group, AbortReason verdict) {
        StringJoiner text = new StringJoiner("; ");
        text.add(
                switch (verdict.cause()) {
                    case DEADLINE -> "a deadline passed";
                    case CANCEL -> "a call was cancelled";
                    case LOST -> "a member is gone for good";
                    case LIMIT -> "the payloads together exceed the result limit";
                    case MISMATCH ->
                        "the members disagree on the kind of call, or on the type, length or operation of a reduction";
                    case MISSED, NONE -> "this node heard of it only after a later round was decided";
                });
        mentionMembers(text, group, verdict.absent(), "did not enter in time");
        mentionMembers(text, group, verdict.cancelled(), "cancelled");
        mention(text, verdict.lost(), (verdict.lost().size() == 1 ? "was" : "were") + " declared lost");
        if (!verdict.silent().isEmpty()) {
            // The node may be healthy, and the question or its answer still on the way.
            text.add("the root did not hear from " + named("node", verdict.silent()) + " in time");
        }
        mention(text, verdict.unheard(), "could not be heard behind that");
        if (verdict.cause() == AbortReason.Cause.DEADLINE
                && verdict.blamedNodes(group.roster()).isEmpty()) {
            text.add("every member entered, but not every contribution reached the root in time");
        }
        return text.toString();
    }

    private static void mentionMembers(StringJoiner text, GroupInfo group, Ranks members, String what) {
        if (group.id() == Protocols.WORLD) {
            mention(text, members, what);
        } else if (!members.isEmpty()) {
            text.add(named("member", members) + " on "
                    + named("node", group.roster().hosts(members)) + " " + what);
        }
    }

    private static void mention(StringJoiner text, Ranks nodes, String what) {
        if (!nodes.isEmpty()) {
            text.add(named("node", nodes) + " " + what);
        }
    }

    private static String named(String noun, Ranks ranks) {
        return noun + (ranks.size() == 1 ? " " : "s ") + ranks;
    }

    /** Returns one of this class's constants. More may be added. */
    public String reason() {
        return reason;
    }

    /**
     * Returns the nodes with a member that was late or had cancelled, the lost ones, and the topmost silent ones. If
     * the network is slower than the {@linkplain NodeBuilder#grace grace period} allows for, a healthy node may count
     * as silent, or nobody may be blamed.
     */
    public Ranks blamed() {
        return Ranks.of(blamed);
    }

    /** Returns the members that had not entered or had cancelled, and those on the blamed lost or silent nodes. */
    public Ranks blamedMembers() {
        return Ranks.of(blamedMembers);
    }

    /** Returns the nodes behind lost or silent ones. Nothing is known against them. */
    public Ranks unheard() {
        return Ranks.of(unheard);
    }
}
