package io.espalier.kit.vectors;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Shape;
import io.espalier.core.Tree;
import io.espalier.core.machine.Layout;
import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.Term;
import io.espalier.kit.tlc.Evaluator;
import io.espalier.kit.tlc.Evaluator.State;
import io.espalier.kit.tlc.Tlc;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Each {@link Scenario} as an ITF trace, evaluated by TLC. No Java machine takes part. */
final class TraceVectors {
    private static final String ACTION = "mbt::actionTaken";
    private static final String PICKS = "mbt::nondetPicks";

    /** Operators, and the sets from which a scenario has picked. */
    private static final Set<String> UNRECORDED = Set.of("Observe", "Offer", "Layouts", "Pair");

    private TraceVectors() {}

    static Map<String, ObjectNode> all() {
        Map<String, ObjectNode> traces = new TreeMap<>();
        for (String name : Scenario.ALL.stream().map(Scenario::model).distinct().toList()) {
            Model model = Models.named(name);
            try (Evaluator spec = Tlc.bundled().load(showingConstants(model))) {
                List<State> starts = spec.initialStates();
                for (Scenario scenario : Scenario.ALL) {
                    if (scenario.model().equals(name)) {
                        traces.put(scenario.name(), trace(scenario, model, starts));
                    }
                }
            }
        }
        return traces;
    }

    /** The evaluator shows only variables, so one more variable holds the constants' values. */
    private static Model showingConstants(Model model) {
        String fields = model.config()
                .lines()
                .filter(line -> line.startsWith(" "))
                .map(line -> line.strip().split(" ", 2)[0])
                .filter(name -> !UNRECORDED.contains(name))
                .map(name -> name + " |-> " + name)
                .collect(Collectors.joining(", "));
        Model wrapped = model.extending(
                "Vectors",
                "\nVARIABLE constants\nVectorInit == ReplayInit /\\ constants = [" + fields
                        + "]\nVectorNext == ReplayNext /\\ UNCHANGED constants");
        String config = model.config().replace("ReplayInit", "VectorInit").replace("ReplayNext", "VectorNext");
        return new Model(model.name(), wrapped.module(), wrapped.files(), config, null, 0);
    }

    private static ObjectNode trace(Scenario scenario, Model model, List<State> starts) {
        int size = Integer.parseInt(model.constant("Size"));
        ArrayNode parents = parents(Shape.parse(scenario.shape()).tree(size));
        State start = starts.stream()
                .filter(state -> {
                    Layout layout = new Term(state.get("layout")).layout();
                    return parents(layout.tree()).equals(parents)
                            && layout.release().equals(scenario.release());
                })
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(model.name() + " lacks the tree of " + scenario.name()));

        ObjectNode constants = Json.object().put("release", scenario.release().toString());
        constants.set("parents", parents);
        Itf.of(start.get("constants")).properties().forEach(field -> constants.set(field.getKey(), field.getValue()));

        ObjectNode trace = Json.object();
        trace.putObject("#meta")
                .put("format", "ITF")
                .put("format-description", "https://apalache-mc.org/docs/adr/015adr-trace.html")
                .put("source", model.module() + ".tla")
                .put("description", scenario.description())
                .put("version", Integer.toString(Vectors.VERSION))
                // As text, because Rust's itf crate refuses any other value under a key that it does not know.
                .put("constants", Json.line(constants));
        trace.putArray("vars").add(ACTION).add(PICKS).add("effects").add("node");
        ArrayNode states = trace.putArray("states");
        add(states, start, "init", Itf.none(), Itf.none(), Set.of());
        for (State state : Walk.follow(scenario, start, size)) {
            Term step = Walk.step(state);
            add(
                    states,
                    state,
                    step.get("input").kind(),
                    Itf.some(Itf.of(step.get("node").value())),
                    Itf.some(Itf.of(step.get("input").value())),
                    step.get("effects").value());
        }
        return trace;
    }

    private static void add(
            ArrayNode states, State state, String action, JsonNode node, JsonNode input, Object effects) {
        ObjectNode json = Json.object();
        json.putObject("#meta").put("index", states.size());
        ObjectNode picks = json.put(ACTION, action).putObject(PICKS);
        picks.set("node", node);
        picks.set("input", input);
        json.set("effects", Itf.of(effects));
        json.set("node", Itf.of(state.get("node")));
        states.add(json);
    }

    private static ArrayNode parents(Tree tree) {
        return Json.array(IntStream.range(0, tree.size()).map(tree::parent));
    }
}
