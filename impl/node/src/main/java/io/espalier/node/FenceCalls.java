package io.espalier.node;

import io.espalier.core.daemon.Listing;
import io.espalier.core.fence.Outcome;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Supplier;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import org.checkerframework.checker.nullness.qual.Nullable;

/** The fence calls that are waiting at one node: at most one for each member of each group. */
final class FenceCalls {
    /** A record's own two methods go through method handles, which are slow until fully compiled. */
    record Seat(long group, int member) {
        @Override
        @SuppressWarnings("lock:instanceof.pattern.unsafe") // Immutable, so no lock guards it.
        public boolean equals(@GuardSatisfied Seat this, @GuardSatisfied @Nullable Object other) {
            return other instanceof Seat seat && group == seat.group && member == seat.member;
        }

        @Override
        public int hashCode(@GuardSatisfied Seat this) {
            return 31 * (int) group + member;
        }
    }

    /** One call, with the timer that it is waiting for. */
    static final class Call<T> {
        final Listing group;
        final int member;
        final long round;
        private final NodeFuture<T> future;
        private final Function<Gathered, T> result;

        @Nullable
        Future<?> timer;

        Call(Listing group, int member, long round, NodeFuture<T> future, Function<Gathered, T> result) {
            this.group = group;
            this.member = member;
            this.round = round;
            this.future = future;
            this.result = result;
        }

        Seat seat() {
            return new Seat(group.id(), member);
        }

        private void end(Outcome outcome, String whyUnknown) {
            if (outcome instanceof Outcome.Completed completed) {
                future.succeed(result.apply(new Gathered(round, group.roster().size(), completed.data())));
            } else if (outcome instanceof Outcome.Aborted aborted) {
                future.fail(new FenceAbortedException(group, round, aborted.verdict()));
            } else {
                future.fail(new FenceUnknownException(group, round, whyUnknown));
            }
        }
    }

    private final Executor callbacks;
    private final Map<Seat, Call<?>> waiting = new HashMap<>();

    FenceCalls(Executor callbacks) {
        this.callbacks = callbacks;
    }

    void add(Call<?> call) {
        Call<?> earlier = waiting.putIfAbsent(call.seat(), call);
        if (earlier != null) {
            throw new IllegalStateException("member " + call.member + " of '" + call.group.name()
                    + "' is still in round " + earlier.round + ", and makes one call at a time");
        }
    }

    boolean isWaiting(Seat seat, long round) {
        Call<?> call = waiting.get(seat);
        return call != null && call.round == round;
    }

    @Nullable
    Call<?> remove(Seat seat) {
        Call<?> call = waiting.remove(seat);
        if (call != null && call.timer != null) {
            call.timer.cancel(false);
        }
        return call;
    }

    void tell(Seat seat, Outcome outcome, Supplier<String> whyUnknown) {
        Call<?> call = remove(seat);
        if (call != null) {
            String why = outcome instanceof Outcome.Unknown ? whyUnknown.get() : "";
            callbacks.execute(new Callbacks.Completion(call.future, () -> call.end(outcome, why)));
        }
    }
}
