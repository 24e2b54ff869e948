package io.espalier.node.runtime;

import io.espalier.core.node.Timer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * The calls that have ended, and whose futures wait for their turn among the callbacks. Each call's timer runs on
 * meanwhile. If it fires, the completion overtakes the others (F4). Thread-safe.
 */
final class Completions {
    private final Clock clock;
    private final UserExecutor executor;
    private final Map<Timer, Completion> waiting = new ConcurrentHashMap<>();
    private volatile boolean isLast;

    Completions(Clock clock, UserExecutor executor) {
        this.clock = clock;
        this.executor = executor;
    }

    /** Without a timer, the call's time is up. */
    <T> void add(@Nullable Timer timer, Caller<T> caller, T end) {
        Ending<T> completion = new Ending<>(caller, end);
        if (timer == null) {
            executor.execute(completion);
            executor.overtake(completion);
        } else if (executor.handOver(completion)) {
            clock.cancel(timer);
        } else {
            completion.timer = timer;
            waiting.put(timer, completion);
            executor.execute(completion);
        }
    }

    private final class Ending<T> extends Completion {
        private final Caller<T> caller;
        private final T end;

        /** It is set if the completion has to wait for its turn. */
        private @Nullable Timer timer;

        Ending(Caller<T> caller, T end) {
            super(caller.future());
            this.caller = caller;
            this.end = end;
        }

        @Override
        void complete() {
            Timer running = timer;
            if (running != null) {
                clock.cancel(running);
                waiting.remove(running);
                stopClockIfIdle();
            }
            caller.complete(end);
        }
    }

    /** Returns whether the timer is that of a call which has ended. */
    boolean fire(Timer timer) {
        Completion completion = waiting.get(timer);
        if (completion != null) {
            executor.overtake(completion);
        }
        return completion != null;
    }

    /** Stops the clock once the last completion has no more need of it. */
    void finish() {
        isLast = true;
        stopClockIfIdle();
    }

    private void stopClockIfIdle() {
        if (isLast && waiting.isEmpty()) {
            clock.stop();
        }
    }
}
