package io.espalier.kit.trace;

import io.espalier.kit.Term;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One line of a trace.
 *
 * @param received the message that it takes in, as the spec's record [from, to, message]
 * @param sent the messages that it sends, likewise
 */
public record Event(
        Path file,
        long line,
        int node,
        String protocol,
        Term input,
        Term effects,
        Optional<Object> received,
        List<Object> sent) {

    static Event of(Path file, long line, Term step) {
        int node = step.get("node").number();
        Term input = step.get("input");
        Term effects = step.get("effects");
        Optional<Object> received = input.kind().equals("receive")
                ? Optional.of(packet(input.get("from").number(), node, input))
                : Optional.empty();
        List<Object> sent = effects.elements().stream()
                .filter(effect -> effect.kind().equals("send"))
                .map(send -> packet(node, send.get("to").number(), send))
                .toList();
        return new Event(file, line, node, step.get("protocol").text(), input, effects, received, sent);
    }

    private static Object packet(long from, long to, Term carrier) {
        return Map.of("from", from, "to", to, "message", carrier.get("message").value());
    }
}
