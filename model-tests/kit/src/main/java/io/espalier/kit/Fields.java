package io.espalier.kit;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.core.Ranks;
import java.util.ArrayList;
import java.util.List;

/** Takes a user's JSON object apart. A field that is missing or of the wrong type is bad input, and is named. */
public record Fields(JsonNode json) {
    public Fields {
        if (!json.isObject()) {
            throw new BadInputException("not a JSON object: " + JsonLines.shortened(json.toString()));
        }
    }

    /** Many loggers write null for what they do not have, so that counts as missing. */
    public boolean has(String name) {
        return json.hasNonNull(name);
    }

    public JsonNode get(String name) {
        if (!has(name)) {
            throw new BadInputException("\"" + name + "\" is missing");
        }
        return json.path(name);
    }

    public String text(String name) {
        return require(name, get(name), get(name).isTextual(), "a string").asText();
    }

    public String oneOf(String name, List<String> choices) {
        return require(name, get(name), choices.contains(text(name)), "one of " + String.join(", ", choices))
                .asText();
    }

    public boolean flag(String name) {
        return require(name, get(name), get(name).isBoolean(), "true or false").asBoolean();
    }

    public long number(String name) {
        return number(name, get(name), Long.MAX_VALUE);
    }

    public int number(String name, int most) {
        return (int) number(name, get(name), most);
    }

    public List<JsonNode> array(String name) {
        List<JsonNode> elements = new ArrayList<>();
        require(name, get(name), get(name).isArray(), "an array").forEach(element -> elements.add(element));
        return elements;
    }

    public List<Integer> numbers(String name, int most) {
        return array(name).stream()
                .<Integer>map(element -> (int) number(name, element, most))
                .toList();
    }

    public Ranks ranks(String name, int most) {
        return Ranks.of(numbers(name, most).stream().mapToInt(rank -> rank));
    }

    /** Some languages print every number with a point. */
    private static long number(String name, JsonNode value, long most) {
        boolean fits = value.canConvertToLong()
                && value.canConvertToExactIntegral()
                && value.asLong() >= 0
                && value.asLong() <= most;
        return require(name, value, fits, "a whole number from 0 to " + most).asLong();
    }

    private static JsonNode require(String name, JsonNode value, boolean fits, String expected) {
        if (!fits) {
            throw new BadInputException(
                    "\"" + name + "\" has " + JsonLines.shortened(value.toString()) + " in place of " + expected);
        }
        return value;
    }
}
