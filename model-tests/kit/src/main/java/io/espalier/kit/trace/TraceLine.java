package io.espalier.kit.trace;

import io.espalier.kit.SourceLine;
import io.espalier.kit.Term;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One line of a trace.
 *
 * @param received the message that it takes in from a node of this tree, as the spec's record [from, to, message]
 * @param sent the messages that it sends, likewise
 */
public record TraceLine(
        SourceLine place,
        int node,
        String protocol,
        int group,
        Term input,
        Term effects,
        Optional<Object> received,
        List<Object> sent) {

    static TraceLine of(SourceLine place, Term step) {
        int node = step.get("node").number();
        Term input = step.get("input");
        Term effects = step.get("effects");
        Optional<Object> received = received(node, input);
        List<Object> sent = effects.elements().stream()
                .filter(effect -> effect.kind().equals("send"))
                .map(send -> packet(
                        node, send.get("to").number(), send.get("message").value()))
                .toList();
        return new TraceLine(
                place, node, step.get("protocol").text(), step.get("group").number(), input, effects, received, sent);
    }

    private static Optional<Object> received(int node, Term input) {
        if (input.kind().equals("postpone")) {
            Object suspicion =
                    Map.of("kind", "suspicion", "nodes", input.get("nodes").value());
            return Optional.of(packet(input.get("from").number(), node, suspicion));
        }
        return input.kind().equals("receive") && input.get("from").number() >= 0
                ? Optional.of(packet(
                        input.get("from").number(), node, input.get("message").value()))
                : Optional.empty();
    }

    /** Returns the changes of members that this step goes through. */
    List<Term> changes() {
        return effects.elements().stream()
                .filter(effect -> effect.kind().equals("change"))
                .<Term>map(effect -> effect.get("change"))
                .toList();
    }

    /** Returns the highest id that those give, or 0. */
    int highestJoiner() {
        return changes().stream()
                .<Term>flatMap(change -> change.get("joined").elements().stream())
                .mapToInt(joiner -> joiner.get("id").number())
                .max()
                .orElse(0);
    }

    /** Returns what names the machines, one at each node, that this step belongs to. */
    List<Object> instance() {
        return List.of(protocol, group);
    }

    /** Tells a packet from an equal one of another group. Its numbers are spelt out, as a map's hash mixes them badly. */
    Object qualify(Object packet) {
        Term fields = new Term(packet);
        Term message = fields.get("message");
        Object serial =
                message.has("round") ? message.get("round") : message.has("number") ? message.get("number") : "";
        return List.of(instance(), fields.get("from") + " " + fields.get("to") + " " + serial, message);
    }

    private static Object packet(long from, long to, Object message) {
        return Map.of("from", from, "to", to, "message", message);
    }
}
