package io.espalier.kit.check;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.Data;
import io.espalier.core.fence.FenceEffect.Tell;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.GroupMembers;
import io.espalier.core.fence.Outcome;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Operation;
import io.espalier.core.machine.Payload;
import io.espalier.core.node.GroupInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** What one group's callers did and were told, checked as it happens by the fence's guarantees. */
final class FenceChecker {
    private static final class Round {
        final TreeMap<Integer, Data.Entry> payloads = new TreeMap<>();
        final BitSet cancelled = new BitSet();
        final ReductionChecker reduction = new ReductionChecker();

        /** Each operation and size that a member has called for, of which a gathering has none. */
        final Set<List<Object>> forms = new HashSet<>();

        int arrays;
        long bytes;
        boolean overdue;
        boolean completed;
        boolean aborted;

        boolean isMismatched() {
            return arrays > 0 && (forms.size() > 1 || arrays < payloads.size());
        }
    }

    private final GroupInfo group;
    private final GroupMembers roster;
    private final int resultLimit;

    /** The last round that had ended at every node which has asked for the release. */
    private long kept = Long.MAX_VALUE;

    private final Tree tree;
    private final List<Round> rounds = new ArrayList<>();
    private final int[] roundOf;
    private final int[] lastDecided;
    private final BitSet waiting = new BitSet();

    FenceChecker(GroupInfo group, Tree tree, int resultLimit) {
        this.group = group;
        this.resultLimit = resultLimit;
        this.roster = group.roster();
        this.tree = tree;
        this.roundOf = new int[group.roster().size()];
        this.lastDecided = new int[group.roster().size()];
    }

    /** Takes note of an input that the member's node has given its fence. */
    void input(Input input) {
        if (input instanceof FenceInput.Enter enter) {
            enter(enter.member(), enter.payload());
        } else if (input instanceof FenceInput.Deadline deadline && isWaiting(deadline.member(), deadline.round())) {
            rounds.get((int) deadline.round() - 1).overdue = true;
        } else if (input instanceof FenceInput.Cancel cancel && isWaiting(cancel.member(), cancel.round())) {
            rounds.get((int) cancel.round() - 1).cancelled.set(cancel.member());
        }
    }

    private boolean isWaiting(int member, long round) {
        return waiting.get(member) && roundOf[member] == round;
    }

    private void enter(int member, Payload payload) {
        int number = ++roundOf[member];
        if (number > rounds.size()) {
            rounds.add(new Round());
        }
        Round round = rounds.get(number - 1);
        round.payloads.put(member, new Data.Entry(member, payload));
        Operation operation = payload.operation();
        round.arrays += operation == null ? 0 : 1;
        round.bytes += operation == null || round.forms.add(List.of(operation, payload.size())) ? payload.size() : 0;
        waiting.set(member);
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
     * Checks one outcome.
     *
     * @param cause the input that led to it
     * @param isOut the caller's node is out of the tree
     */
    void told(Tell tell, Input cause, boolean isOut, Ranks lost) {
        int member = tell.member();
        require(isWaiting(member, tell.round()), "OneOutcome", tell, "though no such call was waiting");
        waiting.clear(member);
        Round round = rounds.get(roundOf[member] - 1);
        if (tell.outcome() instanceof Outcome.Completed completed) {
            require(round.payloads.size() == roster.size(), "Barrier", tell, "before every member had entered");
            if (round.arrays > 0) {
                checkReduction(tell, round, completed.data(), lost);
            } else {
                require(
                        isExact(round, completed.data()),
                        "ExactData",
                        tell,
                        "with other data than the members brought");
            }
            require(round.bytes <= resultLimit, "ExactData", tell, "with more than the result limit");
            require(!round.aborted, "OneOutcome", tell, "which was aborted elsewhere");
            round.completed = true;
        } else if (tell.outcome() instanceof Outcome.Aborted aborted) {
            require(!round.completed, "OneOutcome", tell, "which was completed elsewhere");
            require(hasCause(round, aborted.verdict().cause(), lost), "NoNeedlessAbort", tell, "without that cause");
            require(isJust(round, aborted.verdict(), lost), "Blame", tell, "with the wrong ones blamed");
            round.aborted = true;
        } else {
            require(
                    isOut
                            || cause.equals(new FenceInput.Expire(member, tell.round()))
                            || cause.equals(new FenceInput.Cancel(member, tell.round()))
                            || (cause instanceof Input.End && kept != Long.MAX_VALUE && tell.round() > kept),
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
        return next == data.entries().size() && data.arrays().isEmpty();
    }

    private void checkReduction(Tell tell, Round round, Data data, Ranks lost) {
        require(!round.isMismatched(), "ExactReduction", tell, "though the members disagree on the call");
        require(data.entries().isEmpty() && data.arrays().size() == 1, "ExactReduction", tell, "without one array");
        Payload result = data.arrays().get(0).payload();
        List<Payload> brought = round.payloads.values().stream()
                .<Payload>map(entry -> entry.payload())
                .toList();
        Optional<String> fault = round.reduction.faultOf(result, brought);
        require(fault.isEmpty(), "ExactReduction", tell, "and " + fault.orElse(""));
        // After a loss, either tree may have done the adding.
        if (!round.completed && lost.isEmpty() && result.operation() == Operation.DOUBLE_SUM) {
            boolean isByTree = Arrays.equals(
                    result.toDoubles(), sumBelow(Tree.ROOT, brought).values());
            require(isByTree, "ExactReduction", tell, "with other bits than the tree's order of adding gives");
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // It is never compared or kept.
    private record Sum(int lowestMember, double[] values) {}

    private Sum sumBelow(int node, List<Payload> brought) {
        List<Sum> parts = new ArrayList<>();
        for (int member : roster.membersOn(node)) {
            parts.add(new Sum(member, brought.get(member).toDoubles()));
        }
        for (int child : tree.children(node).filter(roster.involved()::contains)) {
            parts.add(sumBelow(child, brought));
        }
        parts.sort((a, b) -> Integer.compare(a.lowestMember(), b.lowestMember()));
        double[] sum = parts.get(0).values();
        for (Sum part : parts.subList(1, parts.size())) {
            Arrays.setAll(sum, index -> sum[index] + part.values()[index]);
        }
        return parts.get(0);
    }

    private boolean hasCause(Round round, AbortReason.Cause cause, Ranks lost) {
        boolean missed = cause == AbortReason.Cause.MISSED;
        return ((missed || cause == AbortReason.Cause.DEADLINE) && round.overdue)
                || ((missed || cause == AbortReason.Cause.CANCEL) && !round.cancelled.isEmpty())
                || ((missed || cause == AbortReason.Cause.LIMIT) && round.bytes > resultLimit)
                || ((missed || cause == AbortReason.Cause.MISMATCH) && round.isMismatched())
                || ((missed || cause == AbortReason.Cause.LOST)
                        && !roster.membersOn(lost).isEmpty());
    }

    private boolean isJust(Round round, AbortReason verdict, Ranks lost) {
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
        for (int member = 0; verdict.cause() == AbortReason.Cause.DEADLINE && member < roster.size(); member++) {
            int home = roster.home(member);
            if (!round.payloads.containsKey(member)
                    && !verdict.absent().contains(member)
                    && !verdict.silent().contains(home)
                    && !verdict.unheard().contains(home)) {
                return false;
            }
        }
        return verdict.lost().minus(lost).isEmpty()
                && (verdict.cause() != AbortReason.Cause.LOST || !verdict.lost().isEmpty());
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

    private String describe(int member) {
        return "member " + member + " of '" + group.name() + "'";
    }
}
