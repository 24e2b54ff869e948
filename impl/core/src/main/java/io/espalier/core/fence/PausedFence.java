package io.espalier.core.fence;

import io.espalier.core.Ranks;
import io.espalier.core.fence.AbortReason.Cause;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.StoredName;
import io.espalier.core.term.HandoverMessage.News;
import java.util.Arrays;

/**
 * A fence in a named tree that gathers nothing: during a handover, or for good once a member is lost. Calls still begin
 * and end. Each method is the operator of that name in the spec's {@code PausedFenceNode}.
 */
public final class PausedFence extends LocalFence {
    /**
     * The input by which the fence ends for the loss of these nodes.
     *
     * @param doubted an earlier root may have completed the rounds up to this one, and told only a lost member
     */
    @StoredName("lose")
    public record Lose(Ranks nodes, long doubted) implements Input {}

    /** The input by which a peer that knows the rounds up to {@code known} is sent the news. */
    @StoredName("share")
    public record Share(int to, long known) implements Input {}

    private boolean isDoubtful;

    public PausedFence(int self, Ranks members) {
        super(self, members);
    }

    public PausedFence(TreeFence earlier) {
        super(earlier);
    }

    /** Returns the last round that all of this node's members have entered. */
    public long entered() {
        return Arrays.stream(own).mapToLong(call -> call.round).min().orElse(0);
    }

    @Override
    public long openRound() {
        return news.decided() + 1;
    }

    @Override
    public boolean isUnderWay() {
        return !ended && !news.isFinal() && latestRound() > news.decided();
    }

    @Override
    public Progress progress() {
        Ranks members = Ranks.of(Arrays.stream(own).mapToInt(call -> call.member));
        Ranks done = members.filter(member -> roundOf(member) > news.decided());
        Progress.Phase phase = ended || news.isFinal()
                ? Progress.Phase.ENDED
                : isUnderWay() ? Progress.Phase.GATHERING : Progress.Phase.IDLE;
        return new Progress(openRound(), phase, done, members.minus(done));
    }

    @Override
    public boolean isDoubted(long round) {
        return isDoubtful && round > news.completed() && round < news.decided();
    }

    @Override
    protected void handle(Input input) {
        if (onCall(input) >= 0 || ended) {
            return;
        } else if (input instanceof Share share) {
            send(share.to(), new News(isDoubtful, news.toDecision(share.known())));
        } else if (input instanceof Input.Receive receive && receive.message() instanceof News theirs) {
            newsIn(theirs.decision()).ifPresent(latest -> learn(latest, theirs.isDoubtful()));
        } else if (input instanceof Lose lose && !news.isFinal()) {
            long round = Math.max(news.decided(), lose.doubted()) + 1;
            learn(
                    new LastDecision(round, news.completed(), news.data(), AbortReason.of(Cause.LOST, lose.nodes())),
                    lose.doubted() > news.decided());
        } else if (input instanceof Input.End) {
            onEnd();
        }
    }

    private void learn(LastDecision latest, boolean doubts) {
        news = latest;
        isDoubtful = doubts;
        tellDecided();
    }
}
