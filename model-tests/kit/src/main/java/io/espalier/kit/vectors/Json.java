package io.espalier.kit.vectors;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** The JSON that all vector files are made of. */
final class Json {
    private static final JsonMapper MAPPER =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private Json() {}

    static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    static ArrayNode array() {
        return MAPPER.createArrayNode();
    }

    static ArrayNode array(IntStream numbers) {
        ArrayNode array = array();
        numbers.forEachOrdered(number -> array.add(number));
        return array;
    }

    static String hex(byte[] bytes) {
        return HexFormat.of().formatHex(bytes);
    }

    /** Gives each case or state one line, which keeps files small and their diffs readable. */
    static String text(ObjectNode file) {
        StringJoiner fields = new StringJoiner(",\n", "{\n", "\n}\n");
        for (Map.Entry<String, JsonNode> field : file.properties()) {
            JsonNode value = field.getValue();
            fields.add(
                    line(new TextNode(field.getKey())) + ":" + (value.path(0).isObject() ? lines(value) : line(value)));
        }
        return fields.toString();
    }

    private static String lines(JsonNode array) {
        StringJoiner lines = new StringJoiner(",\n", "[\n", "\n]");
        array.forEach(element -> lines.add(line(element)));
        return lines.toString();
    }

    static String line(JsonNode value) {
        try {
            return MAPPER.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
