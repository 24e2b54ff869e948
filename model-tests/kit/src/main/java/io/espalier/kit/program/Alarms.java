package io.espalier.kit.program;

import io.espalier.kit.sim.VirtualClock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;

/** The virtual timers behind {@code orTimeout} and its like. */
final class Alarms {
    private record Alarm(long time, SimulatedFuture<?> future, Runnable action) {}

    private final List<Alarm> alarms = new ArrayList<>();

    void set(long time, SimulatedFuture<?> future, Runnable action) {
        alarms.add(new Alarm(time, future, action));
    }

    /** Returns when the next is due, and forgets those that have nothing left to do. */
    long next(IntPredicate isCrashed) {
        alarms.removeIf(alarm ->
                alarm.future().isDone() || isCrashed.test(alarm.future().node()));
        return alarms.stream().mapToLong(alarm -> alarm.time()).min().orElse(VirtualClock.NEVER);
    }

    void forget(int node) {
        alarms.removeIf(alarm -> alarm.future().node() == node);
    }

    /** Hands over the node and the action of each that is due. */
    void ring(long now, BiConsumer<Integer, Runnable> callBack) {
        alarms.stream()
                .filter(alarm -> alarm.time() <= now)
                .forEach(alarm -> callBack.accept(alarm.future().node(), alarm.action()));
        alarms.removeIf(alarm -> alarm.time() <= now);
    }
}
