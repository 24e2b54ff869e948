package io.espalier.kit.history;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.kit.JsonLines;
import java.util.HashMap;
import java.util.Map;

/** A payload, as a number that only equal ones share, and the start of its text. The specs only ever compare them. */
public record Datum(long id, String text) {
    static final Datum NONE = new Datum(0, "\"\"");

    /** Stands where a result is too short or too long. It equals nothing that was contributed. */
    static final Datum MISFIT = new Datum(-1, "nothing");

    /** Numbers the payloads of one history. */
    static final class Table {
        private final Map<Object, Datum> known = new HashMap<>();

        Datum of(JsonNode json) {
            if (json.isMissingNode()
                    || json.isNull()
                    || (json.isTextual() && json.asText().isEmpty())) {
                return NONE;
            }
            return ofValue(json);
        }

        Datum ofValue(Object value) {
            return known.computeIfAbsent(
                    value, unused -> new Datum(known.size() + 1L, JsonLines.shortened(value.toString())));
        }
    }
}
