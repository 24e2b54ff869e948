package io.espalier.node;

import static java.lang.System.Logger.Level.WARNING;

import io.espalier.core.NodeMap;
import io.espalier.core.Ranks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.checkerframework.checker.nullness.qual.Nullable;

/** The user's receivers and listeners at one node. One that is added late is first told what it has missed. */
final class Listeners {
    private static final System.Logger LOG = System.getLogger(Node.class.getName());
    private static final int HOLD_LIMIT = 64 << 20;
    private static final int OVERHEAD_BYTES = 128;

    private final Executor callbacks;
    private final Map<Integer, Consumer<Delivery>> receivers = new HashMap<>();
    private final Map<Integer, List<Delivery>> held = new HashMap<>();
    private final List<Consumer<Ranks>> ofLoss = new ArrayList<>();
    private final List<Consumer<NodeMap>> ofGrowth = new ArrayList<>();
    private long heldBytes;
    private Ranks lost = Ranks.of();
    private @Nullable NodeMap map;

    Listeners(Executor callbacks) {
        this.callbacks = callbacks;
    }

    void addReceiver(int tag, Consumer<Delivery> receiver) {
        if (receivers.putIfAbsent(tag, receiver) != null) {
            throw new IllegalStateException("tag " + tag + " has a receiver already");
        }
        for (Delivery early : held.getOrDefault(tag, List.of())) {
            heldBytes -= weight(early);
            call(receiver, early);
        }
        held.remove(tag);
    }

    void deliver(Delivery delivery) {
        Consumer<Delivery> receiver = receivers.get(delivery.tag());
        if (receiver != null) {
            call(receiver, delivery);
        } else if (heldBytes < HOLD_LIMIT) {
            heldBytes += weight(delivery);
            held.computeIfAbsent(delivery.tag(), unused -> new ArrayList<>()).add(delivery);
        } else {
            log(
                    WARNING,
                    delivery.target() + " drops a message from " + delivery.source() + ": tag " + delivery.tag()
                            + " has no receiver, and 64 MiB of such messages are held already");
        }
    }

    private static long weight(Delivery delivery) {
        return (long) OVERHEAD_BYTES + delivery.view().remaining();
    }

    void addLossListener(Consumer<Ranks> listener) {
        ofLoss.add(listener);
        if (!lost.isEmpty()) {
            call(listener, lost);
        }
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

    void addGrowthListener(Consumer<NodeMap> listener) {
        NodeMap latest = map;
        ofGrowth.add(listener);
        if (latest != null) {
            call(listener, latest);
        }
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
