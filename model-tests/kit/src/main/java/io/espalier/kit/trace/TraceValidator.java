package io.espalier.kit.trace;

import io.espalier.core.machine.Terms;
import io.espalier.core.node.Protocols;
import io.espalier.kit.Model;
import io.espalier.kit.Rejection;
import io.espalier.kit.Term;
import io.espalier.kit.tlc.Evaluator;
import io.espalier.kit.tlc.Evaluator.State;
import io.espalier.kit.tlc.Tlc;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Code to spec: has TLC's evaluator take each step of a trace, and compares the effects. */
public final class TraceValidator {
    private TraceValidator() {}

    /** Returns nothing if the trace is a behaviour of the spec. */
    public static Optional<Rejection> validate(Trace trace) {
        Map<List<Object>, List<TraceLine>> instances = new LinkedHashMap<>();
        for (TraceLine event : trace.inCausalOrder()) {
            instances
                    .computeIfAbsent(event.instance(), unused -> new ArrayList<>())
                    .add(event);
        }
        List<String> judged = trace.setup().isNamed() ? TraceModels.OF_TERMS : TraceModels.PROTOCOLS;
        return instances.values().stream()
                .filter(events -> judged.contains(events.get(0).protocol()))
                .sorted(Comparator.<List<TraceLine>>comparingInt(
                        events -> judged.indexOf(events.get(0).protocol())))
                .flatMap(events -> validate(trace, events).stream())
                .findFirst();
    }

    /** Judges the steps of one protocol, or of one group's fence. */
    private static Optional<Rejection> validate(Trace trace, List<TraceLine> events) {
        boolean fence = events.get(0).protocol().equals("fence");
        Model model = TraceModels.of(trace, events);
        String property = model.name();
        Map<Object, Integer> lastArrival = lastArrivals(events);
        try (Evaluator spec = Tlc.bundled().load(model)) {
            State state = spec.initialStates().get(0);
            if (events.get(0).group() != Protocols.WORLD) {
                // A group opens in the middle of the tree's history, and may be released before its end.
                state = state.with("views", TraceModels.views(trace));
            }
            for (int i = 0; i < events.size(); i++) {
                TraceLine event = events.get(i);
                List<State> next = take(state, event, spent(event, i, lastArrival));
                if (next.isEmpty()) {
                    return Optional.of(reject(event, property, impossible(event), "another input"));
                }
                state = next.get(0);
                Object allowed = state.get("recorded");
                if (!allowed.equals(event.effects().value())) {
                    return Optional.of(
                            reject(event, property, "its effects are not the spec's", Terms.toJson(allowed)));
                }
                while (fence && !new Term(state.get("outbox")).elements().isEmpty()) {
                    state = state.successors().get(0);
                }
            }
            // The invariants speak of histories, which only grow, so the last state stands for all.
            TraceLine last = events.get(events.size() - 1);
            return state.violatedInvariant()
                    .map(name -> new Rejection(
                            last.place(), last.node(), name, "it is violated by the end", "a run that keeps it"));
        }
    }

    private static Rejection reject(TraceLine event, String protocol, String why, String allowed) {
        String reason = "node " + event.node() + " departs from the protocol, as " + why;
        return new Rejection(event.place(), event.node(), protocol, reason, allowed);
    }

    private static List<State> take(State state, TraceLine event, Set<Object> spent) {
        Object line = Map.of("node", (long) event.node(), "input", event.input().value(), "spent", spent);
        try {
            return state.with("event", line).successors();
        } catch (Evaluator.Failure e) {
            throw event.place().bad("the spec cannot read this step: " + e.getMessage());
        }
    }

    private static String impossible(TraceLine event) {
        return event.received().isPresent()
                ? "this message had not been sent"
                : "the input '" + event.input().kind() + "' cannot happen here";
    }

    private static Map<Object, Integer> lastArrivals(List<TraceLine> events) {
        Map<Object, Integer> last = new HashMap<>();
        for (int i = 0; i < events.size(); i++) {
            int index = i;
            events.get(i).received().ifPresent(packet -> last.put(packet, index));
        }
        return last;
    }

    private static Set<Object> spent(TraceLine event, int index, Map<Object, Integer> lastArrival) {
        List<Object> packets = new ArrayList<>(event.sent());
        event.received().ifPresent(packets::add);
        packets.removeIf(packet -> lastArrival.getOrDefault(packet, -1) > index);
        return new HashSet<>(packets);
    }
}
