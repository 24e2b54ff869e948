package io.espalier.kit.vectors;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Terms as values of Apalache's Informal Trace Format. Fields, keys and elements are sorted, because TLC orders strings
 * by when its JVM first met them.
 */
final class Itf {
    /** Shorter text first, so that natural numbers ascend. */
    private static final Comparator<JsonNode> CANONICAL = (a, b) -> {
        String left = Json.line(a);
        String right = Json.line(b);
        return left.length() == right.length() ? left.compareTo(right) : left.length() - right.length();
    };

    private Itf() {}

    static JsonNode of(@Nullable Object term) {
        if (term instanceof Long) {
            return Json.object().put("#bigint", term.toString());
        } else if (term instanceof Boolean flag) {
            return BooleanNode.valueOf(flag);
        } else if (term instanceof String text) {
            return new TextNode(text);
        } else if (term instanceof Set<?> set) {
            List<JsonNode> elements = new ArrayList<>();
            set.forEach(element -> elements.add(of(element)));
            elements.sort(CANONICAL);
            return Json.object().set("#set", Json.array().addAll(elements));
        } else if (term instanceof Map<?, ?> map) {
            // No record of the spec is empty, and no function has strings for arguments.
            return map.keySet().stream().anyMatch(key -> key instanceof String) ? record(map) : function(map);
        }
        throw new IllegalArgumentException("not a term: " + term);
    }

    /** Returns the variant that Quint writes for an argument which the action has. */
    static JsonNode some(JsonNode value) {
        return Json.object().put("tag", "Some").set("value", value);
    }

    static JsonNode none() {
        return Json.object().put("tag", "None").set("value", Json.object().set("#tup", Json.array()));
    }

    private static ObjectNode record(Map<?, ?> record) {
        Map<String, JsonNode> fields = new TreeMap<>();
        // Quint 0.30 takes any object with a field "tag" for a variant.
        record.forEach((name, value) -> fields.put("tag".equals(name) ? "userTag" : String.valueOf(name), of(value)));
        return Json.object().setAll(fields);
    }

    private static ObjectNode function(Map<?, ?> function) {
        Map<JsonNode, JsonNode> sorted = new TreeMap<>(CANONICAL);
        function.forEach((key, value) -> sorted.put(of(key), of(value)));
        ArrayNode pairs = Json.array();
        sorted.forEach((key, value) -> pairs.addArray().add(key).add(value));
        return Json.object().set("#map", pairs);
    }
}
