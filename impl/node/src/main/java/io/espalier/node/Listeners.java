package io.espalier.node;

import static java.lang.System.Logger.Level.WARNING;

import io.espalier.core.NodeMap;
import io.espalier.core.Ranks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.checkerframework.checker.nullness.qual.Nullable;

/** The user's receivers and listeners at one node. One that is added late is first told what it has missed. */
final class Listeners {
    private static final System.Logger LOG = System.getLogger(Node.class.getName());
    private static final int OVERHEAD_BYTES = 128;

    private final Executor callbacks;
    private final int inboxLimit;
    private final Map<Integer, Consumer<Delivery>> receivers = new HashMap<>();
    private final Map<Integer, List<Delivery>> held = new HashMap<>();
    private final List<Consumer<Ranks>> ofLoss = new ArrayList<>();
    private final List<Consumer<NodeMap>> ofGrowth = new ArrayList<>();

    /** What is held, or is on its way to a receiver. The callbacks' thread counts it down. */
    private final AtomicLong inboxBytes = new AtomicLong();

    private boolean warned;
    private Ranks lost = Ranks.of();
    private @Nullable NodeMap map;

    Listeners(Executor callbacks, int inboxLimit) {
        this.callbacks = callbacks;
        this.inboxLimit = inboxLimit;
    }

    /** Like the other two that add, it returns what undoes it. */
    Runnable addReceiver(int tag, Consumer<Delivery> receiver) {
        Consumer<Delivery> counting = delivery -> {
            inboxBytes.addAndGet(-weight(delivery));
            receiver.accept(delivery);
        };
        if (receivers.putIfAbsent(tag, counting) != null) {
            throw new IllegalStateException("tag " + tag + " has a receiver already");
        }
        held.getOrDefault(tag, List.of()).forEach(early -> call(counting, early));
        held.remove(tag);
        return () -> receivers.remove(tag, counting);
    }

    void deliver(Delivery delivery) {
        inboxBytes.addAndGet(weight(delivery));
        Consumer<Delivery> receiver = receivers.get(delivery.tag());
        if (receiver != null) {
            call(receiver, delivery);
            return;
        }
        held.computeIfAbsent(delivery.tag(), unused -> new ArrayList<>()).add(delivery);
        if (isFull() && !warned) {
            warned = true;
            log(
                    WARNING,
                    delivery.target() + " is at its inbox limit of " + inboxLimit
                            + " bytes, and takes no more messages or broadcasts until these tags have receivers: "
                            + held.keySet());
        }
    }

    boolean isFull() {
        return inboxBytes.get() >= inboxLimit;
    }

    private static long weight(Delivery delivery) {
        return (long) OVERHEAD_BYTES + delivery.view().remaining();
    }

    Runnable addLossListener(Consumer<Ranks> listener) {
        if (!lost.isEmpty()) {
            call(listener, lost);
        }
        return add(ofLoss, listener);
    }

    Ranks lost() {
        return lost;
    }

    void lose(Ranks nodes) {
        Ranks fresh = nodes.minus(lost);
        if (!fresh.isEmpty()) {
            lost = lost.union(fresh);
            ofLoss.forEach(listener -> call(listener, fresh));
        }
    }

    Runnable addGrowthListener(Consumer<NodeMap> listener) {
        if (map != null) {
            call(listener, map);
        }
        return add(ofGrowth, listener);
    }

    /** The same listener may be added twice, so each addition is an object of its own. */
    private static <T> Runnable add(List<Consumer<T>> listeners, Consumer<T> listener) {
        Consumer<T> own = value -> listener.accept(value);
        listeners.add(own);
        return () -> listeners.remove(own);
    }

    void grow(NodeMap installed) {
        map = installed;
        ofGrowth.forEach(listener -> call(listener, installed));
    }

    /** A logger is the user's code too, so it runs outside the lock. */
    void log(System.Logger.Level level, String message) {
        callbacks.execute(() -> LOG.log(level, message));
    }

    private <T> void call(Consumer<T> listener, T value) {
        callbacks.execute(() -> {
            try {
                listener.accept(value);
            } catch (RuntimeException e) {
                LOG.log(WARNING, "a listener failed", e);
            }
        });
    }
}
