package io.espalier.kit.trace;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Interleaves the nodes' events so that no message arrives before it is sent. Traces need no clock. */
final class CausalOrder {
    private CausalOrder() {}

    /** If a message was never sent, the order ends with an event that receives one, which the spec then rejects. */
    static List<TraceLine> of(List<TraceLine> events) {
        Map<Integer, Deque<TraceLine>> byNode = new TreeMap<>();
        for (TraceLine event : events) {
            byNode.computeIfAbsent(event.node(), node -> new ArrayDeque<>()).add(event);
        }
        List<TraceLine> order = new ArrayList<>();
        Set<Object> sent = new HashSet<>();
        for (int before = -1; order.size() > before; ) {
            before = order.size();
            for (Deque<TraceLine> pending : byNode.values()) {
                while (!pending.isEmpty() && isDue(pending.getFirst(), sent)) {
                    TraceLine event = pending.removeFirst();
                    noteSent(event, sent);
                    order.add(event);
                }
            }
        }
        // Of the nodes that are stuck, most only wait for the one whose message is in nobody's trace.
        events.forEach(event -> noteSent(event, sent));
        byNode.values().stream()
                .filter(pending -> !pending.isEmpty())
                .map(pending -> pending.getFirst())
                .min((a, b) -> Boolean.compare(isDue(a, sent), isDue(b, sent)))
                .ifPresent(order::add);
        return order;
    }

    private static boolean isDue(TraceLine event, Set<Object> sent) {
        // A welcome is no message of the protocols, but it follows the start of its term.
        if (event.input().kind().equals("start") && event.input().get("term").number() > 0) {
            return sent.contains(event.input().get("term").value());
        }
        return event.received()
                .map(packet -> sent.contains(event.qualify(packet)))
                .orElse(true);
    }

    private static void noteSent(TraceLine event, Set<Object> sent) {
        event.sent().forEach(packet -> sent.add(event.qualify(packet)));
        event.changes().forEach(change -> sent.add(change.get("term").value()));
    }
}
