package io.espalier.kit.sim;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.daemon.Listing;
import io.espalier.core.fence.Data;
import io.espalier.core.fence.FenceEffect.Tell;
import io.espalier.core.fence.Outcome;
import io.espalier.core.fence.Roster;
import io.espalier.core.fence.Verdict;
import io.espalier.core.machine.Payload;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.TreeMap;

/** What one group's callers did and were told, judged as it happens by the fence's guarantees. */
final class FenceLog {
    private static final class Round {
        final TreeMap<Integer, Data.Entry> payloads = new TreeMap<>();
        final BitSet cancelled = new BitSet();
        long bytes;
        boolean overdue;
        boolean completed;
        boolean aborted;
    }

    final Listing group;
    final Roster roster;

    /** The round of the root's latest inquiry. */
    long inquiry;

    /** The last round that had ended at every node which has asked for the release. */
    private long kept = Long.MAX_VALUE;

    private final Tree tree;
    private final List<Round> rounds = new ArrayList<>();
    private final int[] roundOf;
    private final int[] lastDecided;
    private final BitSet waiting = new BitSet();
    private final BitSet overdue = new BitSet();

    FenceLog(Listing group, Tree tree) {
        this.group = group;
        this.roster = group.roster();
        this.tree = tree;
        this.roundOf = new int[group.roster().size()];
        this.lastDecided = new int[group.roster().size()];
    }

    int lastRound() {
        return rounds.size();
    }

    int roundOf(int member) {
        return roundOf[member];
    }

    boolean isWaiting(int member) {
        return waiting.get(member);
    }

    boolean isOverdue(int member) {
        return overdue.get(member);
    }

    /** Returns a payload that no other call of any group has, unless it is too short for that. */
    Payload enter(int member, int bytes) {
        int number = ++roundOf[member];
        if (number > rounds.size()) {
            rounds.add(new Round());
        }
        byte[] content = new byte[bytes];
        if (bytes >= Integer.BYTES) {
            ByteBuffer.wrap(content).putInt((int) group.id() << 22 | number << 10 | member);
        }
        Payload payload = Payload.wrap(content);
        rounds.get(number - 1).payloads.put(member, new Data.Entry(member, payload));
        rounds.get(number - 1).bytes += bytes;
        waiting.set(member);
        overdue.clear(member);
        return payload;
    }

    void deadline(int member) {
        overdue.set(member);
        rounds.get(roundOf[member] - 1).overdue = true;
    }

    void cancel(int member) {
        rounds.get(roundOf[member] - 1).cancelled.set(member);
    }

    void releaseAskedAt(int node) {
        kept = Math.min(
                kept,
                roster.membersOn(node).stream()
                        .map(member -> lastDecided[member])
                        .max()
                        .orElse(0));
    }

    /**
     * Judges one outcome.
     *
     * @param excused the caller's grace period or patience has run out, or its node has ended
     * @param released the group is being released at the caller's node
     */
    void told(Tell tell, boolean excused, boolean released, Ranks lost) {
        int member = tell.member();
        require(
                isWaiting(member) && tell.round() == roundOf[member],
                "OneOutcome",
                tell,
                "though no such call was waiting");
        waiting.clear(member);
        Round round = rounds.get(roundOf[member] - 1);
        if (tell.outcome() instanceof Outcome.Completed completed) {
            require(round.payloads.size() == roster.size(), "Barrier", tell, "before every member had entered");
            require(isExact(round, completed.data()), "ExactData", tell, "with other data than the members brought");
            require(round.bytes <= Script.RESULT_LIMIT, "ExactData", tell, "with more than the result limit");
            require(!round.aborted, "OneOutcome", tell, "which was aborted elsewhere");
            round.completed = true;
        } else if (tell.outcome() instanceof Outcome.Aborted aborted) {
            require(!round.completed, "OneOutcome", tell, "which was completed elsewhere");
            require(hasCause(round, aborted.verdict().cause(), lost), "NoNeedlessAbort", tell, "without that cause");
            require(isJust(round, aborted.verdict(), lost), "Blame", tell, "with the wrong ones blamed");
            round.aborted = true;
        } else {
            require(
                    excused || (released && kept != Long.MAX_VALUE && tell.round() > kept),
                    "NoNeedlessAbort",
                    tell,
                    "without a cause");
            return;
        }
        lastDecided[member] = roundOf[member];
    }

    private static boolean isExact(Round round, Data data) {
        int next = 0;
        for (Data.Entry brought : round.payloads.values()) {
            if (brought.payload().size() > 0
                    && (next == data.entries().size()
                            || !brought.equals(data.entries().get(next++)))) {
                return false;
            }
        }
        return next == data.entries().size();
    }

    private boolean hasCause(Round round, Verdict.Cause cause, Ranks lost) {
        boolean missed = cause == Verdict.Cause.MISSED;
        return ((missed || cause == Verdict.Cause.DEADLINE) && round.overdue)
                || ((missed || cause == Verdict.Cause.CANCEL) && !round.cancelled.isEmpty())
                || ((missed || cause == Verdict.Cause.LIMIT) && round.bytes > Script.RESULT_LIMIT)
                || ((missed || cause == Verdict.Cause.LOST)
                        && !roster.membersOn(lost).isEmpty());
    }

    private boolean isJust(Round round, Verdict verdict, Ranks lost) {
        for (int member : verdict.cancelled()) {
            if (!round.cancelled.get(member)) {
                return false;
            }
        }
        for (int node : verdict.silent()) {
            if (node == Tree.ROOT
                    || !verdict.silent()
                            .filter(other -> tree.isBelow(node, other))
                            .isEmpty()) {
                return false;
            }
        }
        for (int member = 0; verdict.cause() == Verdict.Cause.DEADLINE && member < roster.size(); member++) {
            int home = roster.home(member);
            if (!round.payloads.containsKey(member)
                    && !verdict.absent().contains(member)
                    && !verdict.silent().contains(home)
                    && !verdict.unheard().contains(home)) {
                return false;
            }
        }
        return verdict.lost().minus(lost).isEmpty()
                && (verdict.cause() != Verdict.Cause.LOST || !verdict.lost().isEmpty());
    }

    private void require(boolean condition, String property, Tell tell, String how) {
        if (!condition) {
            String outcome = tell.outcome() instanceof Outcome.Completed
                    ? "completed"
                    : tell.outcome() instanceof Outcome.Aborted ? "aborted" : "unknown";
            throw new Violation(
                    property,
                    describe(tell.member()) + " was told '" + outcome + "' of round " + tell.round() + ", " + how);
        }
    }

    String describe(int member) {
        return "member " + member + " of '" + group.name() + "'";
    }
}
