package io.espalier.core.fence;

import io.espalier.core.Ranks;
import io.espalier.core.fence.FenceMessage.Decision;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.Payload;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The part of a fence that needs no tree, and so outlasts a term: a node's own calls, and what it knows of the decisions.
 * Each method is the operator of the same name in the spec's {@code FenceNode}.
 */
public abstract sealed class LocalFence extends Machine permits TreeFence, PausedFence {
    /** The values of {@link #calls}, for loops that need no iterator. */
    final transient MemberCall[] own;

    private transient long latestRound;

    final int self;
    private final Map<Integer, MemberCall> calls;
    boolean ended;
    LastDecision news = LastDecision.NONE;

    LocalFence(int self, Ranks members) {
        this.self = self;
        this.calls = new TreeMap<>();
        for (int member : members) {
            calls.put(member, new MemberCall(member));
        }
        this.own = calls.values().toArray(new MemberCall[0]);
    }

    /** Takes the other's place. What that had moved from its calls to its tally goes back. */
    LocalFence(LocalFence earlier) {
        this.self = earlier.self;
        this.calls = earlier.calls;
        this.own = earlier.own;
        this.latestRound = earlier.latestRound;
        this.ended = earlier.ended;
        this.news = earlier.news;
        for (MemberCall call : own) {
            call.restore();
        }
    }

    /** Returns the round of the member's latest call, or 0. */
    public final long roundOf(int member) {
        return call(member).round;
    }

    /** Returns the highest round that a member on this node has entered, or 0. */
    public final long latestRound() {
        return latestRound;
    }

    /** Returns the last round that this node knows to be decided. */
    public final long decided() {
        return news.decided();
    }

    /** Returns why the last decided round was aborted, or {@link AbortReason#NONE} if it completed. */
    public final AbortReason verdict() {
        return news.verdict();
    }

    /** Returns the outcome of a round as this node knows it, or nothing while a decision may still come. */
    public final Optional<Outcome> recall(long round) {
        if (round > news.decided() && !news.isFinal()) {
            return ended ? Optional.of(new Outcome.Unknown()) : Optional.empty();
        }
        // Only the last completed round is kept, so one before it may have ended either way.
        return Optional.of(round < news.completed() ? new Outcome.Unknown() : outcomeOf(round));
    }

    /** Returns the round being gathered. */
    public abstract long openRound();

    /** Returns whether this node has seen a round begin whose decision it has not seen. */
    public abstract boolean isUnderWay();

    public abstract Progress progress();

    /** Returns whether a root that is lost may have decided the round, and told no survivor. */
    public boolean isDoubted(long round) {
        return false;
    }

    private Outcome outcomeOf(long round) {
        return isDoubted(round) ? new Outcome.Unknown() : news.outcomeOf(round);
    }

    /** Takes an input that concerns one member's call, and returns that member. Returns -1 for any other input. */
    final int onCall(Input input) {
        if (input instanceof FenceInput.Enter enter) {
            onEnter(enter.member(), enter.payload());
            return enter.member();
        } else if (ended) {
            return -1;
        } else if (input instanceof FenceInput.Deadline deadline) {
            onDeadline(call(deadline.member()), deadline.round());
            return deadline.member();
        } else if (input instanceof FenceInput.Expire expire) {
            onExpire(expire.member(), expire.round());
            return expire.member();
        } else if (input instanceof FenceInput.Cancel cancel) {
            onCancel(cancel.member(), cancel.round());
            return cancel.member();
        }
        return -1;
    }

    private void onEnter(int member, Payload payload) {
        MemberCall call = call(member);
        if (call.isWaiting()) {
            throw new IllegalStateException("member " + member + " is still waiting in round " + call.round);
        }
        call.round++;
        latestRound = Math.max(latestRound, call.round);
        call.phase = MemberCall.Phase.WAITING;
        call.payload = payload;
        call.brought = payload;
        // The others were told when the news came.
        tellIfDecided(call);
        if (ended && call.isWaiting()) {
            tell(call, new Outcome.Unknown());
        }
    }

    private static void onDeadline(MemberCall call, long round) {
        if (call.round == round && call.isWaiting()) {
            call.phase = MemberCall.Phase.OVERDUE;
        }
    }

    private void onExpire(int member, long round) {
        MemberCall call = call(member);
        if (call.round == round && call.phase == MemberCall.Phase.OVERDUE) {
            tell(call, new Outcome.Unknown());
        }
    }

    private void onCancel(int member, long round) {
        MemberCall call = call(member);
        if (call.round == round && call.isWaiting()) {
            call.cancel(round, news.decided());
            // The payload may be on its way already, so the round can still complete for the others.
            tell(call, new Outcome.Unknown());
        }
    }

    final void onEnd() {
        ended = true;
        for (MemberCall call : own) {
            if (call.isWaiting()) {
                tell(call, new Outcome.Unknown());
            }
        }
    }

    /** Returns nothing if it is no news, or is without data that this node lacks. Its next report fetches the whole. */
    final Optional<LastDecision> newsIn(Decision decision) {
        boolean needsData = news.decided() < decision.completed();
        if (decision.round() > news.decided() && (decision.withData() || !needsData)) {
            Data data = needsData ? decision.data() : news.data();
            return Optional.of(new LastDecision(decision.round(), decision.completed(), data, decision.verdict()));
        }
        return Optional.empty();
    }

    final void tellDecided() {
        for (MemberCall call : own) {
            tellIfDecided(call);
        }
    }

    private void tellIfDecided(MemberCall call) {
        if (call.isWaiting() && (call.round <= news.decided() || news.isFinal())) {
            tell(call, outcomeOf(call.round));
        }
    }

    private void tell(MemberCall call, Outcome outcome) {
        call.phase = MemberCall.Phase.IDLE;
        call.payload = Payload.EMPTY;
        call.brought = Payload.EMPTY;
        emit(new FenceEffect.Tell(call.member, call.round, outcome));
    }

    final MemberCall call(int member) {
        MemberCall call = own.length == 1 && own[0].member == member ? own[0] : calls.get(member);
        if (call == null) {
            throw new IllegalArgumentException("member " + member + " is not on node " + self);
        }
        return call;
    }
}
