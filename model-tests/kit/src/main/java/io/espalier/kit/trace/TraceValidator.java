package io.espalier.kit.trace;

import io.espalier.core.machine.Terms;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.Term;
import io.espalier.kit.tlc.Evaluator;
import io.espalier.kit.tlc.Evaluator.State;
import io.espalier.kit.tlc.Tlc;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Code to spec: has TLC's evaluator take each step of a trace, and compares the effects. */
public final class TraceValidator {
    static final Map<String, String> MODULES = Map.of("fence", "FenceTrace", "membership", "MembershipTrace");

    /** Where and why the spec does not allow a trace. The property is the protocol's module, or an invariant. */
    public record Rejection(Event event, String property, String reason) {}

    private TraceValidator() {}

    /** Returns nothing if the trace is a behaviour of the spec. */
    public static Optional<Rejection> validate(Trace trace) {
        List<Event> order = CausalOrder.of(trace.events());
        // Membership first: the fence's steps rest on its epochs.
        return validate(trace, order, "membership", "Membership")
                .or(() -> validate(trace, order, "fence", "TreeFence"));
    }

    private static Optional<Rejection> validate(Trace trace, List<Event> order, String protocol, String property) {
        List<Event> events = order.stream()
                .filter(event -> event.protocol().equals(protocol))
                .toList();
        if (events.isEmpty()) {
            return Optional.empty();
        }
        boolean fence = protocol.equals("fence");
        String module = MODULES.getOrDefault(protocol, "");
        Model model = Models.of(protocol, module, module).on(trace.setup().layout());
        Map<Object, Integer> lastArrival = lastArrivals(events);
        try (Evaluator spec =
                Tlc.bundled().load(fence ? model.with("Limit=" + trace.setup().resultLimit()) : model)) {
            State state = spec.initialStates().get(0);
            for (int i = 0; i < events.size(); i++) {
                Event event = events.get(i);
                List<State> next = take(state, event, spent(event, i, lastArrival));
                if (next.isEmpty()) {
                    return Optional.of(new Rejection(event, property, impossible(event)));
                }
                state = next.get(0);
                Object allowed = state.get("recorded");
                if (!allowed.equals(event.effects().value())) {
                    return Optional.of(new Rejection(event, property, "the effects must be " + Terms.toJson(allowed)));
                }
                while (fence && !new Term(state.get("outbox")).elements().isEmpty()) {
                    state = state.successors().get(0);
                }
            }
            // The invariants speak of histories, which only grow, so the last state stands for all.
            return state.violatedInvariant()
                    .map(name -> new Rejection(events.get(events.size() - 1), name, "it is violated by the end"));
        }
    }

    private static List<State> take(State state, Event event, Set<Object> spent) {
        Object line = Map.of("node", (long) event.node(), "input", event.input().value(), "spent", spent);
        try {
            return state.with("event", line).successors();
        } catch (Evaluator.Failure e) {
            throw new BadInputException(
                    event.file() + ":" + event.line() + ": the spec cannot read this step: " + e.getMessage());
        }
    }

    private static String impossible(Event event) {
        return event.received().isPresent()
                ? "this message had not been sent"
                : "the input '" + event.input().kind() + "' cannot happen here";
    }

    private static Map<Object, Integer> lastArrivals(List<Event> events) {
        Map<Object, Integer> last = new HashMap<>();
        for (int i = 0; i < events.size(); i++) {
            int index = i;
            events.get(i).received().ifPresent(packet -> last.put(packet, index));
        }
        return last;
    }

    private static Set<Object> spent(Event event, int index, Map<Object, Integer> lastArrival) {
        List<Object> packets = new ArrayList<>(event.sent());
        event.received().ifPresent(packets::add);
        packets.removeIf(packet -> lastArrival.getOrDefault(packet, -1) > index);
        return new HashSet<>(packets);
    }
}
