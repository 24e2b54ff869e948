package io.espalier.node.runtime;

import io.espalier.core.Member;
import io.espalier.core.NodeMap;
import io.espalier.core.Ranks;
import io.espalier.core.node.ProtocolEvent.Arrived;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.checkerframework.checker.nullness.qual.Nullable;

/** The user's receivers and listeners at one node. A listener that is added late is first told what it has missed. */
final class Listeners {
    private final UserExecutor executor;
    private final Map<Integer, Consumer<Arrived>> receivers = new HashMap<>();
    private final List<Consumer<Ranks>> ofLoss = new ArrayList<>();
    private final List<Consumer<Member>> ofJoin = new ArrayList<>();
    private final List<Consumer<NodeMap>> ofGrowth = new ArrayList<>();
    private @Nullable NodeMap map;

    Listeners(UserExecutor executor) {
        this.executor = executor;
    }

    void addReceiver(int tag, Consumer<Arrived> receiver) {
        receivers.put(tag, receiver);
    }

    /** Returns whether it was still the tag's receiver. */
    boolean removeReceiver(int tag, Consumer<Arrived> receiver) {
        return receivers.remove(tag, receiver);
    }

    void deliver(Arrived message) {
        Consumer<Arrived> receiver = receivers.get(message.tag());
        if (receiver == null) {
            throw new IllegalStateException("the core handed over tag " + message.tag() + ", which has no receiver");
        }
        call(receiver, message);
    }

    Runnable addLossListener(Consumer<Ranks> listener, Ranks lostSoFar) {
        if (!lostSoFar.isEmpty()) {
            call(listener, lostSoFar);
        }
        return add(ofLoss, listener);
    }

    void lose(Ranks nodes) {
        ofLoss.forEach(listener -> call(listener, nodes));
    }

    Runnable addJoinListener(Consumer<Member> listener, List<Member> soFar) {
        soFar.forEach(member -> call(listener, member));
        return add(ofJoin, listener);
    }

    void join(List<Member> members) {
        ofJoin.forEach(listener -> members.forEach(member -> call(listener, member)));
    }

    Runnable addGrowthListener(Consumer<NodeMap> listener) {
        if (map != null) {
            call(listener, map);
        }
        return add(ofGrowth, listener);
    }

    void grow(NodeMap installed) {
        map = installed;
        ofGrowth.forEach(listener -> call(listener, installed));
    }

    /** The same listener may be added twice, so each addition is an object of its own. */
    private static <T> Runnable add(List<Consumer<T>> listeners, Consumer<T> listener) {
        Consumer<T> own = value -> listener.accept(value);
        listeners.add(own);
        return () -> listeners.remove(own);
    }

    private <T> void call(Consumer<T> listener, T value) {
        executor.execute(() -> {
            try {
                listener.accept(value);
            } catch (RuntimeException | Error e) {
                executor.listenerFailed(e);
            }
        });
    }
}
