package io.espalier.kit.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.espalier.kit.JsonLines;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A payload, as a number that only equal ones share, and the start of its text. The specs only ever compare them. */
public record Value(long id, String text) {
    static final Value NONE = new Value(0, "\"\"");

    /** Stands where a result is too short or too long. It equals nothing that was contributed. */
    static final Value MISFIT = new Value(-1, "nothing");

    boolean isArray() {
        return id < MISFIT.id;
    }

    /** Numbers the payloads of one history. */
    static final class Table {
        private final Map<String, Value> known = new HashMap<>();

        Value of(JsonNode json) {
            if (json.isMissingNode()
                    || json.isNull()
                    || (json.isTextual() && json.asText().isEmpty())) {
                return NONE;
            }
            return of(json.isTextual() ? '"' + json.asText() : canonical(json), json);
        }

        /** Only equal payloads have equal keys. {@code shown} is what a message says of it. */
        Value of(String key, Object shown) {
            return known.computeIfAbsent(
                    key, unused -> new Value(known.size() + 1L, JsonLines.shortened(shown.toString())));
        }

        /** Returns what stands for every array of this operation and size. */
        Value ofArray(String operation, int bytes) {
            String text = "a " + operation + " of length " + bytes / Long.BYTES;
            return known.computeIfAbsent(text + "," + bytes, unused -> new Value(MISFIT.id - 1 - known.size(), text));
        }

        /** Neither the order of fields nor the spelling of a number matters. */
        private static String canonical(JsonNode json) {
            List<String> parts = new ArrayList<>();
            if (json.isArray()) {
                json.forEach(element -> parts.add(canonical(element)));
                return "[" + String.join(",", parts) + "]";
            } else if (json.isObject()) {
                json.properties()
                        .forEach(field -> parts.add(new TextNode(field.getKey()) + canonical(field.getValue())));
                Collections.sort(parts);
                return "{" + String.join(",", parts) + "}";
            }
            return json.isNumber() ? json.decimalValue().stripTrailingZeros().toString() : json.toString();
        }
    }
}
