package io.espalier.node;

import static io.espalier.core.Tree.ROOT;
import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.WARNING;

import io.espalier.core.Ranks;
import io.espalier.core.daemon.Daemon;
import io.espalier.core.daemon.Envelope;
import io.espalier.core.daemon.Step;
import io.espalier.core.fence.FenceEffect;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.Outcome;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.MembershipEffect;
import io.espalier.core.membership.MembershipInput;
import io.espalier.node.transport.Transport;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * All of a node's mutable state: it turns calls, messages and timers into inputs for the core, and carries out the
 * effects. It is not thread-safe and never blocks; {@link Node} guards it with its lock.
 */
final class Driver {
    private static final System.Logger LOG = System.getLogger(Node.class.getName());

    private final Settings settings;
    private final int id;
    private final Daemon daemon;
    private final Transport transport;
    private final Executor callbacks;
    private final @Nullable TraceFile trace;
    private final SilenceWatch silence;

    private @Nullable Call<?> call;
    private long roundAtLastTick;
    private long ticksSinceHeard;

    /** Why this node is out of the tree, once it is. */
    private @Nullable String ending;

    private boolean ended;
    private boolean closed;

    /** Runs a task on the driver later, under the node's lock. */
    interface Timers {
        Future<?> schedule(Duration delay, Consumer<Driver> task);
    }

    private static final class Call<T> {
        final long round;
        final CompletableFuture<T> future;
        final Function<Gathered, T> result;

        @Nullable
        Future<?> timer;

        Call(long round, CompletableFuture<T> future, Function<Gathered, T> result) {
            this.round = round;
            this.future = future;
            this.result = result;
        }

        void complete(Gathered gathered) {
            future.complete(result.apply(gathered));
        }
    }

    private Timers timers = (delay, task) -> {
        throw new IllegalStateException("not started");
    };

    Driver(Settings settings, Transport transport, Executor callbacks, @Nullable TraceFile trace) {
        this.settings = settings;
        this.id = settings.id();
        this.daemon = new Daemon(id, settings.setup());
        this.transport = transport;
        this.callbacks = callbacks;
        this.trace = trace;
        this.silence = new SilenceWatch(daemon.membership().watched());
    }

    void setTimers(Timers ready) {
        timers = ready;
    }

    /** Messages, timers and cancels that come after the close are of no interest. */
    void run(Consumer<Driver> task) {
        if (!closed) {
            task.accept(this);
        }
    }

    long nextRound() {
        return daemon.fence().roundOf(id) + 1;
    }

    FenceStatus status() {
        return new FenceStatus(daemon.fence().progress());
    }

    // Calls

    <T> void enter(Payload payload, Duration timeout, CompletableFuture<T> future, Function<Gathered, T> result) {
        if (closed) {
            throw new IllegalStateException("node " + id + " is closed");
        }
        if (call != null) {
            throw new IllegalStateException(
                    "node " + id + " is still in round " + call.round + ", and takes one fence at a time");
        }
        Call<T> entered = new Call<>(nextRound(), future, result);
        call = entered;
        entered.timer = timers.schedule(timeout, driver -> driver.onDeadline(entered));
        perform(daemon.toFence(new FenceInput.Enter(id, payload)));
    }

    private void onDeadline(Call<?> overdue) {
        if (isWaitingIn(overdue.round)) {
            Input expire = new FenceInput.Expire(id, overdue.round);
            overdue.timer = timers.schedule(settings.grace(), driver -> driver.toFence(expire));
            toFence(new FenceInput.Deadline(id, overdue.round));
        }
    }

    /** The caller completes the future itself. */
    void cancel(long round) {
        if (isWaitingIn(round)) {
            endCall();
            toFence(new FenceInput.Cancel(id, round));
        }
    }

    private boolean isWaitingIn(long round) {
        return call != null && call.round == round;
    }

    private @Nullable Call<?> endCall() {
        Call<?> last = call;
        call = null;
        if (last != null && last.timer != null) {
            last.timer.cancel(false);
        }
        return last;
    }

    private void tell(Outcome outcome) {
        Call<?> told = endCall();
        if (told == null) {
            return;
        }
        if (outcome instanceof Outcome.Completed completed) {
            Gathered gathered = new Gathered(told.round, settings.setup().size(), completed.data());
            callbacks.execute(() -> told.complete(gathered));
        } else if (outcome instanceof Outcome.Aborted aborted) {
            callbacks.execute(
                    () -> told.future.completeExceptionally(new FenceAbortedException(told.round, aborted.verdict())));
        } else {
            String why = whyUnknown();
            callbacks.execute(() -> told.future.completeExceptionally(new FenceUnknownException(told.round, why)));
        }
    }

    private String whyUnknown() {
        int parent = settings.setup().layout().parent(id, daemon.membership().lost());
        String troubles = Ranks.of(ROOT, Math.max(ROOT, parent)).stream()
                .filter(peer -> peer != id)
                .mapToObj(peer ->
                        transport.trouble(peer).map(trouble -> "; " + trouble).orElse(""))
                .collect(Collectors.joining());
        return (ending != null ? ending : "no decision reached node " + id + " within the grace period") + troubles;
    }

    // The network and the clock

    void receive(int from, Envelope envelope) {
        heard(from);
        perform(daemon.receive(from, envelope));
    }

    void heard(int peer) {
        silence.heard(peer);
        ticksSinceHeard = 0;
    }

    void tick() {
        if (ended) {
            return;
        }
        var unused = timers.schedule(settings.heartbeat(), Driver::tick);
        perform(daemon.toMembership(new Input.Tick()));
        // A round that began since the last tick has had no time to lose anything.
        if (daemon.fence().openRound() == roundAtLastTick) {
            toFence(new Input.Tick());
        }
        roundAtLastTick = daemon.fence().openRound();
        silence.tick(daemon.membership().watched()).forEach(this::judgeSilence);
        ticksSinceHeard++;
        endIfNothingIsComing();
    }

    private void judgeSilence(int peer, long ticks) {
        long limit = settings.ticksIn(settings.lossTimeout());
        if (ticks > limit && daemon.membership().watched().contains(peer)) {
            log(
                    WARNING,
                    "node " + id + " has heard nothing from node " + peer + " for "
                            + settings.lossTimeout().toMillis() + " ms"
                            + transport.trouble(peer).map(why -> "; " + why).orElse(""));
            perform(daemon.toMembership(new MembershipInput.Suspect(peer)));
        } else if (ticks == limit / 2 + 1) {
            transport.reset(peer);
        }
    }

    // Leaving

    void close() {
        if (closed) {
            return;
        }
        if (ending == null) {
            ending = "node " + id + " was closed";
        }
        perform(daemon.toMembership(new MembershipInput.Leave()));
        end();
        closed = true;
        if (trace != null) {
            trace.close();
        }
    }

    /** Word that the root has closed may overtake its last release, which is worth waiting for while bytes flow. */
    private void endIfNothingIsComing() {
        boolean mayStillCome = id != ROOT
                && daemon.membership().lost().contains(ROOT)
                && daemon.fence().isUnderWay()
                && ticksSinceHeard <= settings.ticksIn(settings.grace());
        if (ending != null && !mayStillCome) {
            end();
        }
    }

    private void end() {
        if (!ended) {
            ended = true;
            toFence(new FenceInput.End());
            var unused = transport.close(settings.closeTimeout());
        }
    }

    // Effects

    private void toFence(Input input) {
        perform(daemon.toFence(input));
    }

    private void perform(List<Step> steps) {
        if (trace != null) {
            steps.forEach(trace::record);
        }
        for (Step step : steps) {
            for (Effect effect : step.effects()) {
                perform(step.group(), effect);
            }
        }
        endIfNothingIsComing();
    }

    private void perform(long group, Effect effect) {
        if (effect instanceof Effect.Send send) {
            transport.send(send.to(), new Envelope(group, daemon.membership().epoch(), send.message()));
        } else if (effect instanceof FenceEffect.Tell tell) {
            tell(tell.outcome());
        } else if (effect instanceof FenceEffect.Inquire inquire) {
            // The other half of the grace period is for the verdict's way down.
            Input conclude = new FenceInput.Conclude(inquire.round());
            var unused = timers.schedule(settings.grace().dividedBy(2), driver -> driver.toFence(conclude));
        } else if (effect instanceof Effect.Refuse refuse) {
            log(DEBUG, "node " + id + " refused a message that was not node " + refuse.from() + "'s to send");
        } else if (effect instanceof MembershipEffect.Adopt adopt) {
            log(DEBUG, "node " + id + " goes on without " + adopt.lost());
        } else if (effect instanceof MembershipEffect.End && ending == null) {
            Ranks lost = daemon.membership().lost();
            ending = lost.contains(ROOT)
                    ? "the root has closed"
                    : "node " + id + (lost.contains(id) ? " was declared lost" : " has lost the root");
        }
    }

    /** A logger is the user's code, so it runs outside the lock. */
    private void log(System.Logger.Level level, String message) {
        callbacks.execute(() -> LOG.log(level, message));
    }
}
