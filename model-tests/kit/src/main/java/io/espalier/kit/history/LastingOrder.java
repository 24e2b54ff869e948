package io.espalier.kit.history;

import io.espalier.core.Ranks;
import io.espalier.kit.Term;
import io.espalier.kit.trace.TraceLine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Which deliveries in a named tree's trace the order of broadcasts speaks of (M4). It leaves out only what a node delivered
 * in the term in which it was lost, from the point at which the survivors' order differs.
 */
final class LastingOrder {
    private record Delivery(int node, int number, Object parcel) {}

    private final Set<List<Integer>> undone = new HashSet<>();
    private final Map<Integer, Integer> firstNumbers = new HashMap<>();

    LastingOrder(List<TraceLine> steps) {
        Map<Integer, Object> order = new HashMap<>();
        Map<Integer, List<Delivery>> tentative = new HashMap<>();
        Ranks lost = Ranks.of();
        for (TraceLine step : steps) {
            List<Delivery> own = tentative.computeIfAbsent(step.node(), unused -> new ArrayList<>());
            for (Term effect : step.effects().elements()) {
                if (effect.kind().equals("change")) {
                    lost = lost.union(effect.get("change").get("lost").ranks());
                } else if (effect.kind().equals("level")) {
                    keep(own, order);
                } else if (effect.kind().equals("deliver") && step.protocol().equals("broadcast")) {
                    own.add(new Delivery(
                            step.node(),
                            effect.get("number").number(),
                            effect.get("entry").value()));
                }
            }
        }
        for (Map.Entry<Integer, List<Delivery>> tail : tentative.entrySet()) {
            if (!lost.contains(tail.getKey())) {
                keep(tail.getValue(), order);
            }
        }
        for (List<Delivery> tail : tentative.values()) {
            boolean differs = false;
            for (Delivery delivery : tail) {
                differs = differs
                        || !order.computeIfAbsent(delivery.number(), unused -> delivery.parcel())
                                .equals(delivery.parcel());
                if (differs) {
                    undone.add(List.of(delivery.node(), delivery.number()));
                } else {
                    firstNumbers.putIfAbsent(delivery.node(), delivery.number());
                }
            }
        }
    }

    private void keep(List<Delivery> deliveries, Map<Integer, Object> order) {
        for (Delivery delivery : deliveries) {
            order.putIfAbsent(delivery.number(), delivery.parcel());
            firstNumbers.putIfAbsent(delivery.node(), delivery.number());
        }
        deliveries.clear();
    }

    boolean isUndone(int node, int number) {
        return undone.contains(List.of(node, number));
    }

    /** Returns the nodes whose first broadcast this is. */
    Ranks joinersAt(int number) {
        return Ranks.of(firstNumbers.entrySet().stream()
                .filter(first -> first.getValue() == number)
                .mapToInt(first -> first.getKey()));
    }
}
