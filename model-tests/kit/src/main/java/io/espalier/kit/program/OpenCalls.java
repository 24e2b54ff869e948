package io.espalier.kit.program;

import io.espalier.core.node.Output;
import io.espalier.core.node.Timer;
import io.espalier.kit.check.Violation;
import io.espalier.kit.sim.VirtualClock;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.checkerframework.checker.nullness.qual.Nullable;

/** The futures that one node has given its program, with the time by which each must be done (F4). */
final class OpenCalls {
    private record Call(CompletableFuture<?> future, long due) {}

    /** By the timer that bounds the call now. */
    private final Map<Timer, Call> calls = new LinkedHashMap<>();

    /** A call makes its future, and then sets its timer. */
    private @Nullable CompletableFuture<?> latest;

    void made(CompletableFuture<?> future) {
        latest = future;
    }

    void forgetAll() {
        calls.clear();
    }

    void timerSet(Output.SetTimer set, long now) {
        Timer timer = set.timer();
        CompletableFuture<?> future = null;
        if (timer.kind() == Timer.Kind.DEADLINE || timer.kind() == Timer.Kind.REQUEST) {
            future = latest;
        } else if (timer.kind() == Timer.Kind.GRACE) {
            Call overdue = calls.remove(new Timer(Timer.Kind.DEADLINE, timer.group(), timer.member(), timer.number()));
            future = overdue == null ? null : overdue.future();
        }
        if (future != null) {
            calls.put(timer, new Call(future, now + VirtualClock.millis(set.nanos())));
        }
    }

    /** The node's timers have fired, and it has no callback that could run. */
    void requireEnded(int node, long now) {
        calls.values().removeIf(call -> call.future().isDone());
        if (calls.values().stream().anyMatch(call -> call.due() <= now)) {
            throw Violation.stuck("EveryCallReturns", "a call of node " + node + " still waits after its timeout");
        }
    }
}
