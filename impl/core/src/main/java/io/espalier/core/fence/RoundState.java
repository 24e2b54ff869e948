package io.espalier.core.fence;

import io.espalier.core.Ranks;
import io.espalier.core.fence.FenceMessage.Report;
import io.espalier.core.machine.Payload;
import org.checkerframework.checker.nullness.qual.Nullable;

/** What a node has gathered for its one open round. Every earlier round is decided. Spec: {@code NewTally}. */
final class RoundState {
    final long round;
    final Gathering data = new Gathering();

    /** Own members whose payload is in the data. */
    final GrowingRanks local = new GrowingRanks();

    /** Children whose whole subtree is in the data. */
    final GrowingRanks got = new GrowingRanks();

    /** Members known to have entered, besides those below {@link #got}. */
    final GrowingRanks entered = new GrowingRanks();

    final GrowingRanks cancelled = new GrowingRanks();
    Ranks heard = Ranks.of();
    boolean overdue;
    boolean overflow;
    boolean polled;
    boolean sent;

    @Nullable
    Report reported;

    /** Whether every own member was counted. From then on, only one whose call changes needs counting. */
    transient boolean isCounted;

    /** The blame as last taken, until somebody enters, cancels or is heard. */
    transient @Nullable Blame census;

    /** What lies below {@link #got}, until that changes. */
    transient Blame.@Nullable Done done;

    /** Whether the root has found the blame inconclusive. Members that enter cannot change that; only nodes can. */
    transient boolean isInconclusive;

    RoundState(long round) {
        this.round = round;
    }

    boolean isAlarmed() {
        return overdue || overflow || !cancelled.isEmpty();
    }

    Ranks got() {
        return got.toRanks();
    }

    /** Moves what an own member did in this round from its call to here. Spec: {@code CountOwn}. */
    void count(int self, MemberCall call) {
        int member = call.member;
        if (call.round >= round) {
            if (entered.add(member)) {
                census = null;
            }
            if (!call.cancelled.isEmpty() && call.cancelled.contains(round) && cancelled.add(member)) {
                census = null;
            }
            if (call.round == round && call.isWaiting()) {
                if (local.add(member)) {
                    data.add(self, member, call.payload);
                }
                markOverdueIf(call.phase == MemberCall.Phase.OVERDUE);
            } else {
                // A call that ended undecided and was not cancelled has run out of time.
                markOverdueIf(!cancelled.contains(member));
            }
        }
        if (call.round <= round) {
            call.payload = Payload.EMPTY;
        }
        if (!call.cancelled.isEmpty()) {
            call.cancelled.removeIf(earlier -> earlier <= round);
        }
    }

    void merge(Report report) {
        entered.addAll(report.entered());
        cancelled.addAll(report.cancelled());
        isInconclusive &= report.heard().minus(heard).isEmpty();
        heard = heard.union(report.heard());
        markOverdueIf(report.overdue());
        overflow |= report.overflow();
        census = null;
    }

    void markOverdueIf(boolean isLate) {
        if (isLate && !overdue) {
            overdue = true;
            census = null;
        }
    }

    /** Drops what was worked out from {@link #got} and from the losses. */
    void forgetSubtrees() {
        census = null;
        done = null;
        isInconclusive = false;
    }

    /** Makes whatever has gone up go up again. */
    void forgetSending() {
        sent = false;
        reported = null;
    }
}
