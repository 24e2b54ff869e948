package io.espalier.kit.history;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.machine.Terms;
import io.espalier.kit.history.Operation.Delivered;
import io.espalier.kit.history.ServiceSpecs.Answer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Has the spec judge the broadcasts, one position of their order at a time. */
final class BroadcastSpecChecker {
    /** The mark of every delivery, which may be some newcomer's launch. */
    static final Object CURE = "delivery";

    private record Accepted(Delivered entry, HistoryEvent first) {}

    private final ServiceSpecs specs;
    private final Failures failures;

    /** The broadcasts that no node has delivered yet, by origin and data. */
    private final Map<Object, Deque<HistoryEvent>> asked = new HashMap<>();

    private final List<Accepted> order = new ArrayList<>();

    /** Where in the order each node is. A newcomer has no place until its launch. */
    private final Map<Integer, Integer> positions = new TreeMap<>();

    BroadcastSpecChecker(ServiceSpecs specs, Failures failures, int founders) {
        this.specs = specs;
        this.failures = failures;
        for (int node = 0; node < founders; node++) {
            positions.put(node, 0);
        }
    }

    static Object cureByRequest(int origin, Value data) {
        return List.of(origin, data);
    }

    void request(HistoryEvent event, Value data) {
        asked.computeIfAbsent(cureByRequest(event.node(), data), unused -> new ArrayDeque<>())
                .add(event);
    }

    Optional<SpecViolation> deliver(HistoryEvent event, Delivered entry) {
        Object request = cureByRequest(entry.from(), entry.data());
        Deque<HistoryEvent> requests = asked.getOrDefault(request, new ArrayDeque<>());
        // In a named tree, a node may become the root before it has delivered anything.
        if (entry.from() == event.node() && entry.joins().contains(event.node())) {
            positions.putIfAbsent(event.node(), order.size());
        }
        Integer position = positions.get(event.node());
        if (position == null) {
            return Optional.of(SpecViolation.to(event, "AllOrLost", "no broadcast has made it join", "nothing")
                    .curedBy(cures -> cures.contains(CURE)));
        }
        boolean isNew = position == order.size();
        boolean isOwed = !requests.isEmpty() || isAhead(entry, position);
        List<Object> accepted =
                isOwed ? List.of(term(isNew ? entry : order.get(position).entry())) : List.of();
        Answer answer = specs.ask(Map.of("kind", "delivered", "accepted", accepted, "entry", term(entry)));
        if (!answer.isAccepted()) {
            return Optional.of(
                    isOwed
                            ? outOfOrder(event, answer.broken(), order.get(position))
                            : SpecViolation.to(
                                            event,
                                            answer.broken(),
                                            "that was not broadcast, or not so often",
                                            "nothing")
                                    .curedBy(cures -> isNew && cures.contains(request)));
        }
        if (isNew) {
            requests.removeFirst();
            order.add(new Accepted(entry, event));
            entry.joins().forEach(newcomer -> positions.putIfAbsent(newcomer, position));
        }
        positions.put(event.node(), position + 1);
        return Optional.empty();
    }

    private boolean isAhead(Delivered entry, int position) {
        return order.subList(position, order.size()).stream()
                .anyMatch(next -> next.entry().from() == entry.from()
                        && next.entry().data().equals(entry.data()));
    }

    private static SpecViolation outOfOrder(HistoryEvent event, String property, Accepted due) {
        return SpecViolation.to(
                event,
                property,
                "at that point " + due.first().sentence() + due.first().place().cited(),
                due.entry().data().text() + " from " + due.entry().from());
    }

    private static Object term(Delivered entry) {
        return Map.of("origin", (long) entry.from(), "data", entry.data().id(), "joins", Terms.of(entry.joins()));
    }

    /** Returns objections for what survivors have broadcast in vain, and for the first entry that one of them lacks. */
    Stream<SpecViolation> unfinished() {
        String allowed = "its delivery at every survivor";
        Stream<SpecViolation> ignored = asked.values().stream()
                .<HistoryEvent>flatMap(requests -> requests.stream())
                .filter(request -> !failures.isCutOff(request.node()))
                .map(request -> SpecViolation.to(request, "AllOrLost", "no node delivers it", allowed));
        if (failures.isCutOff(Tree.ROOT)) {
            return ignored;
        }
        int least = positions.entrySet().stream()
                .filter(node -> !failures.isCutOff(node.getKey()))
                .mapToInt(node -> node.getValue())
                .min()
                .orElse(order.size());
        if (least == order.size()) {
            return ignored;
        }
        Ranks lacking = Ranks.of(positions.entrySet().stream()
                .filter(node -> node.getValue() == least && !failures.isCutOff(node.getKey()))
                .mapToInt(node -> node.getKey()));
        return Stream.concat(
                Stream.of(SpecViolation.to(
                        order.get(least).first(), "AllOrLost", "it never reaches " + lacking, allowed)),
                ignored);
    }
}
