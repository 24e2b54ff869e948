package io.espalier.kit.history;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.core.machine.Operation;
import io.espalier.core.machine.Payload;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Fields;
import io.espalier.kit.JsonLines;
import java.util.List;
import java.util.stream.Stream;

/** Reads the {@code values} of a reduction's call or result. */
final class ArrayReader {
    static final List<String> OPERATIONS = Stream.of(Operation.values())
            .<String>map(operation -> operation.id())
            .toList();

    /** JSON has no number for these. */
    private static final List<String> NOT_FINITE = List.of("NaN", "Infinity", "-Infinity");

    private ArrayReader() {}

    static Payload read(String id, Fields line) {
        Operation operation = Operation.withId(id).orElseThrow();
        Stream<JsonNode> values = line.array("values").stream();
        return operation.isOfDoubles()
                ? Payload.of(values.mapToDouble(value -> toDouble(value)).toArray(), operation)
                : Payload.of(values.mapToLong(value -> toLong(value)).toArray(), operation);
    }

    private static long toLong(JsonNode value) {
        if (!value.canConvertToLong() || !value.canConvertToExactIntegral()) {
            throw bad(value, "a whole number of 64 bits");
        }
        return value.asLong();
    }

    /** Not every writer or reader of JSON keeps the sign of a zero, so adding 0 drops it. */
    private static double toDouble(JsonNode value) {
        if (!value.isNumber() && !(value.isTextual() && NOT_FINITE.contains(value.asText()))) {
            throw bad(value, "a number, or one of " + String.join(", ", NOT_FINITE) + " as a string");
        }
        return Double.parseDouble(value.asText()) + 0.0;
    }

    private static BadInputException bad(JsonNode value, String expected) {
        return new BadInputException(
                "\"values\" has " + JsonLines.shortened(value.toString()) + " in place of " + expected);
    }
}
