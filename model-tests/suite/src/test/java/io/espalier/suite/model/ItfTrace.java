package io.espalier.suite.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.espalier.kit.Term;
import io.espalier.suite.support.Checkout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A committed trace, read by the rules of docs/vectors.md and with none of the code that wrote it. */
record ItfTrace(String name, JsonNode constants, Term initial, List<Step> steps) {
    record Step(String action, int node, Term input, Term effects, Term nodes) {}

    static List<ItfTrace> committed() throws IOException {
        return Checkout.filesUnder(Checkout.ROOT.resolve("vectors/traces")).stream()
                .sorted()
                .map(ItfTrace::read)
                .toList();
    }

    private static ItfTrace read(Path file) {
        try {
            JsonMapper mapper = new JsonMapper();
            JsonNode trace = mapper.readTree(file.toFile());
            JsonNode states = trace.required("states");
            List<Step> steps = new ArrayList<>();
            for (int index = 1; index < states.size(); index++) {
                JsonNode state = states.get(index);
                steps.add(new Step(
                        state.required("mbt::actionTaken").asText(),
                        term(state.requiredAt("/mbt::nondetPicks/node/value")).number(),
                        term(state.requiredAt("/mbt::nondetPicks/input/value")),
                        term(state.required("effects")),
                        term(state.required("node"))));
            }
            JsonNode constants =
                    mapper.readTree(trace.requiredAt("/#meta/constants").asText());
            return new ItfTrace(file.getFileName().toString(), constants, term(states.requiredAt("/0/node")), steps);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Term constant(String constant) {
        return term(constants.required(constant));
    }

    String protocol() {
        return name.startsWith("reduction-") ? "fence" : name.substring(0, name.indexOf('-'));
    }

    private static Term term(JsonNode json) {
        return new Term(value(json));
    }

    private static Object value(JsonNode json) {
        if (json.isBoolean()) {
            return json.asBoolean();
        } else if (json.isTextual()) {
            return json.asText();
        } else if (json.has("#bigint")) {
            return Long.valueOf(json.get("#bigint").textValue());
        } else if (json.has("#set")) {
            Set<Object> set = new HashSet<>();
            json.get("#set").forEach(element -> set.add(value(element)));
            return set;
        } else if (!json.isObject() || json.has("tag")) {
            throw new IllegalArgumentException("not a value of the spec: " + json);
        }
        Map<Object, Object> map = new HashMap<>();
        if (json.has("#map")) {
            json.get("#map").forEach(pair -> map.put(value(pair.get(0)), value(pair.get(1))));
        } else {
            json.properties()
                    .forEach(field -> map.put(field.getKey().replace("userTag", "tag"), value(field.getValue())));
        }
        return map;
    }

    @Override
    public String toString() {
        return name;
    }
}
