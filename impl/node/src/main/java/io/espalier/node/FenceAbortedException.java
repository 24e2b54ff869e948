package io.espalier.node;

import io.espalier.core.Ranks;
import io.espalier.core.fence.Verdict;
import java.util.Locale;
import java.util.StringJoiner;

/** The root aborted the round, so it completes nowhere. Unless a member was lost, the next round can complete. */
public final class FenceAbortedException extends FenceException {
    private static final long serialVersionUID = 1;

    private final String reason;
    private final int[] blamed;
    private final int[] unheard;

    FenceAbortedException(long round, Verdict verdict) {
        super(round, "was aborted: " + explain(verdict));
        this.reason = verdict.cause().name().toLowerCase(Locale.ROOT);
        this.blamed = verdict.absent().union(verdict.cancelled()).union(verdict.lost()).union(verdict.silent()).stream()
                .toArray();
        this.unheard = verdict.unheard().stream().toArray();
    }

    private static String explain(Verdict verdict) {
        StringJoiner text = new StringJoiner("; ");
        text.add(
                switch (verdict.cause()) {
                    case DEADLINE -> "a deadline passed";
                    case CANCEL -> "a call was cancelled";
                    case LOST -> "a member is gone for good";
                    case LIMIT -> "the payloads together exceed the result limit";
                    case MISSED, NONE -> "this node heard of it only after a later round was decided";
                });
        mention(text, verdict.absent(), "did not enter");
        mention(text, verdict.cancelled(), "cancelled");
        mention(text, verdict.lost(), "left or fell silent");
        mention(text, verdict.silent(), "did not answer");
        mention(text, verdict.unheard(), "could not be heard behind that");
        return text.toString();
    }

    private static void mention(StringJoiner text, Ranks nodes, String what) {
        if (!nodes.isEmpty()) {
            text.add((nodes.size() == 1 ? "node " : "nodes ") + nodes + " " + what);
        }
    }

    /**
     * Returns {@code "deadline"}, {@code "cancel"}, {@code "lost"} or {@code "limit"}; or {@code "missed"}, with nobody
     * blamed, if a later round was decided before this node heard of the abort. More reasons may be added.
     */
    public String reason() {
        return reason;
    }

    /** Returns the nodes that had not entered or had cancelled, and the topmost that were lost or silent. */
    public Ranks blamed() {
        return Ranks.of(blamed);
    }

    /** Returns the nodes behind lost or silent ones. Nothing is known against them. */
    public Ranks unheard() {
        return Ranks.of(unheard);
    }
}
