package io.espalier.core.fence;

import io.espalier.core.Ranks;
import io.espalier.core.fence.AbortReason.Cause;
import io.espalier.core.fence.FenceMessage.Contribution;
import io.espalier.core.fence.FenceMessage.Decision;
import io.espalier.core.fence.FenceMessage.Poll;
import io.espalier.core.fence.FenceMessage.Report;
import io.espalier.core.fence.FenceMessage.Upward;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Message;
import java.util.Objects;
import java.util.Optional;

/** One group's fence at one node. Each method is the operator of the same name in the spec's {@code FenceNode}. */
public final class TreeFence extends LocalFence {
    private final transient Layout layout;
    private final transient GroupMembers roster;
    private final transient long limitBytes;

    private transient boolean hasLostHost;

    private Neighbours place;
    private RoundState tally = new RoundState(1);

    /** A round whose payloads together exceed {@code limitBytes} is aborted. */
    public TreeFence(int self, Layout layout, GroupMembers roster, long limitBytes) {
        super(self, roster.membersOn(self));
        this.layout = layout;
        this.roster = roster;
        this.limitBytes = limitBytes;
        this.place = Neighbours.of(self, Ranks.of(), layout, roster);
    }

    /** Goes on in a new term's tree, with the first input. Spec: {@code IsResumed} in {@code FenceInvariant}. */
    public TreeFence(PausedFence earlier, Layout layout, GroupMembers roster, long limitBytes) {
        super(earlier);
        this.layout = layout;
        this.roster = roster;
        this.limitBytes = limitBytes;
        this.place = Neighbours.of(earlier.self, Ranks.of(), layout, roster);
        this.tally = new RoundState(earlier.decided() + 1);
    }

    @Override
    public long openRound() {
        return tally.round;
    }

    @Override
    public boolean isUnderWay() {
        return !ended
                && !news.isFinal()
                && (!tally.entered.isEmpty()
                        || !tally.got.isEmpty()
                        || tally.isAlarmed()
                        || news.decided() < tally.round - 1);
    }

    @Override
    public Progress progress() {
        Ranks done = census().entered;
        Ranks awaited = roster.membersOn(layout.below(Ranks.of(self))).minus(done);
        return new Progress(tally.round, phase(), done, awaited);
    }

    private Progress.Phase phase() {
        if (ended || news.isFinal()) {
            return Progress.Phase.ENDED;
        } else if (!isUnderWay()) {
            return Progress.Phase.IDLE;
        } else if (tally.isAlarmed()) {
            return Progress.Phase.ABORTING;
        }
        return isWhole() ? Progress.Phase.AWAITING_DECISION : Progress.Phase.GATHERING;
    }

    // Inputs

    @Override
    protected void handle(Input input) {
        int caller = onCall(input);
        if (caller >= 0) {
            recount(caller);
        } else if (ended) {
            return;
        } else if (input instanceof Input.Receive receive) {
            onReceive(receive.from(), receive.message());
        } else if (input instanceof Input.Tick) {
            onTick();
        } else if (input instanceof FenceInput.Conclude conclude) {
            onConclude(conclude.round());
        } else if (input instanceof Input.Adopt adopt) {
            onAdopt(adopt.lost());
        } else if (input instanceof Input.End) {
            onEnd();
        } else {
            throw foreign(input);
        }
        advance();
    }

    private void onConclude(long round) {
        if (self == layout.root() && round == tally.round && tally.overdue) {
            abort(Cause.DEADLINE);
        }
    }

    private void onTick() {
        if (isUnderWay()) {
            if (self != layout.root()) {
                send(place.parent(), report());
            }
            pollChildren();
        }
    }

    private void onReceive(int from, Message message) {
        if (message instanceof Upward upward) {
            fromBelow(from, upward);
        } else if (!layout.isBelow(self, from)) {
            emit(new Effect.Refuse(from));
        } else if (message instanceof Poll poll) {
            onPoll(poll);
        } else if (message instanceof Decision decision) {
            onDecision(decision);
        } else {
            throw foreign(message);
        }
    }

    private void fromBelow(int from, Upward message) {
        if (!place.children().contains(from) || (self == layout.root() && message.round() > tally.round)) {
            emit(new Effect.Refuse(from));
            return;
        }
        if (message.decided() < news.decided()) {
            send(from, news.toDecision(message.decided()));
        }
        // A message may outlive its round. Counting it would release the next one early.
        if (message.round() < tally.round || news.isFinal()) {
            return;
        }
        open(message.round());
        if (message instanceof Contribution contribution) {
            onContribution(from, contribution);
        } else {
            onReport(from, (Report) message);
        }
    }

    private void onContribution(int from, Contribution contribution) {
        if (!tally.overflow && tally.got.add(from)) {
            tally.data.addAll(from, contribution.data());
            tally.forgetSubtrees();
        }
    }

    private void onReport(int from, Report report) {
        boolean contributionWentMissing = report.whole() && !tally.got.contains(from) && !tally.overflow;
        tally.merge(report);
        if (contributionWentMissing) {
            send(from, new Poll(tally.round, tally.overdue));
        }
    }

    private void onPoll(Poll poll) {
        if (poll.round() >= tally.round && !news.isFinal()) {
            open(poll.round());
            tally.markOverdueIf(poll.overdue());
            tally.forgetSending();
        }
    }

    private void onDecision(Decision decision) {
        Optional<LastDecision> latest = newsIn(decision);
        if (latest.isPresent()) {
            learn(latest.get());
        }
    }

    private void onAdopt(Ranks lost) {
        int oldParent = place.parent();
        place = Neighbours.of(self, lost, layout, roster);
        tally.got.removeAll(lost);
        tally.data.dropArraysFrom(lost);
        tally.forgetSubtrees();
        // Only the root decides, and nothing after a final abort.
        hasLostHost = self == layout.root()
                && !news.isFinal()
                && !Blame.lostHosts(lost, roster).isEmpty();
        if (place.parent() != oldParent) {
            tally.forgetSending();
        }
    }

    // What follows each input

    /** The spec counts all own members after each input, which changes nothing for those whose call is the same. */
    private void recount(int member) {
        if (!ended && !news.isFinal()) {
            tally.count(self, call(member));
        }
    }

    private void advance() {
        while (!ended && !news.isFinal()) {
            if (!tally.isCounted) {
                tally.isCounted = true;
                for (MemberCall call : own) {
                    tally.count(self, call);
                }
            }
            tally.overflow |= tally.data.bytes() > limitBytes;
            if (self != layout.root()) {
                inquire();
                forward();
                raiseAlarm();
                return;
            }
            if (!decide()) {
                inquire();
                return;
            }
        }
    }

    /** Decides the open round, if that is possible now. */
    private boolean decide() {
        if (hasLostHost) {
            abort(Cause.LOST);
        } else if (!tally.cancelled.isEmpty()) {
            abort(Cause.CANCEL);
        } else if (tally.overflow) {
            abort(Cause.LIMIT);
        } else if (isWhole() && tally.data.isMismatched(roster.size())) {
            abort(Cause.MISMATCH);
        } else if (isWhole()) {
            learn(new LastDecision(tally.round, tally.round, tally.data.toData(), AbortReason.NONE));
        } else if (tally.overdue && isConclusive()) {
            abort(Cause.DEADLINE);
        } else {
            return false;
        }
        return true;
    }

    private boolean isConclusive() {
        tally.isInconclusive = tally.isInconclusive || !census().isConclusive();
        return !tally.isInconclusive;
    }

    private void inquire() {
        if (tally.overdue && !tally.polled) {
            tally.polled = true;
            pollChildren();
            if (self == layout.root()) {
                emit(new FenceEffect.Inquire(tally.round));
            }
        }
    }

    private void pollChildren() {
        if (tally.overdue) {
            send(place.children().minus(tally.got()), new Poll(tally.round, true));
        }
    }

    private void forward() {
        if (isWhole() && !tally.sent) {
            tally.sent = true;
            send(place.parent(), new Contribution(tally.round, news.decided(), tally.data.toData()));
        }
    }

    private void raiseAlarm() {
        if (tally.isAlarmed()) {
            Report report = report();
            if (!Objects.equals(report, tally.reported)) {
                send(place.parent(), report);
            }
            // An equal one is kept too: it shares its sets with the next, so those compare at once.
            tally.reported = report;
        }
    }

    // Decisions

    private void abort(Cause cause) {
        learn(new LastDecision(tally.round, news.completed(), news.data(), census().verdict(cause)));
    }

    private void learn(LastDecision latest) {
        if (!place.audience().isEmpty()) {
            send(place.audience(), latest.toDecision(news.decided()));
        }
        news = latest;
        open(latest.decided() + 1);
        tellDecided();
    }

    /** Any message for a later round proves that all before it are decided, so one tally is enough. */
    private void open(long round) {
        if (round > tally.round) {
            tally = new RoundState(round);
        }
    }

    // What the node knows

    private boolean isWhole() {
        return tally.local.size() == own.length
                && tally.got.size() == place.children().size()
                && !tally.overflow;
    }

    private Report report() {
        Blame census = census();
        return new Report(
                tally.round,
                news.decided(),
                isWhole(),
                tally.overdue,
                tally.overflow,
                census.entered,
                census.cancelled,
                census.heard);
    }

    private Blame census() {
        return Blame.of(self, tally, place.lost(), layout, roster);
    }
}
