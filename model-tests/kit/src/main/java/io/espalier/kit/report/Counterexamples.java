package io.espalier.kit.report;

import static io.espalier.kit.report.Timeline.NONE;

import io.espalier.core.Tree;
import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.Term;
import io.espalier.kit.tlc.Behaviour;
import io.espalier.kit.tlc.Behaviour.Action;
import io.espalier.kit.tlc.Tlc;
import io.espalier.kit.tlc.Verdict;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The story of a behaviour that TLC has found to violate a property. */
public final class Counterexamples {
    private static final String MARK = "espalier-step";
    private static final List<String> TOLD_AS_STEPS = List.of("layout", "node", "net", "crashed");

    private Counterexamples() {}

    public static Timeline of(Tlc tlc, Model model, Verdict verdict) {
        Behaviour behaviour = Behaviour.read(verdict.output());
        List<Map<String, String>> states = behaviour.states();
        boolean hasNodes = !states.isEmpty() && states.get(0).keySet().containsAll(TOLD_AS_STEPS);
        try {
            return model.module().equals(SlurmTimelines.MODULE)
                    ? SlurmTimelines.of(model, verdict, behaviour)
                    : tell(tlc, model, verdict, behaviour, hasNodes);
        } catch (IllegalArgumentException | IndexOutOfBoundsException notOurs) {
            // A user's spec may have our variables' names and not their form. Any behaviour can be told as changes.
            return tell(tlc, model, verdict, behaviour, false);
        }
    }

    private static Timeline tell(Tlc tlc, Model model, Verdict verdict, Behaviour behaviour, boolean hasNodes) {
        List<Map<String, String>> states = behaviour.states();
        Map<Integer, Term> steps = hasNodes ? stepsOf(tlc, model, states) : Map.of();
        TimelineBuilder builder = new TimelineBuilder();
        for (int index = 0; index < states.size(); index++) {
            Map<String, String> before = index == 0 ? Map.of() : states.get(index - 1);
            Term step = steps.get(index);
            Optional<Action> action = behaviour.actions().get(index);
            // Espalier's own actions are told in the protocol's words, which say more than their names.
            if (!hasNodes
                    || (action.isPresent()
                            && !Models.isBundled(model, action.get().module()))) {
                String changes = changes(before, states.get(index), hasNodes ? TOLD_AS_STEPS : List.of());
                builder.say(
                        hasNodes ? NONE : Tree.ROOT,
                        action.isEmpty()
                                ? changes
                                : (changes + "  (by " + action.get().name() + ")").strip());
            }
            if (step != null) {
                builder.step(
                        step.get("node").number(),
                        0,
                        step.get("input"),
                        step.get("effects").elements());
            } else if (hasNodes && index > 0) {
                tellFault(builder, before, states.get(index));
            }
        }
        behaviour.ending().ifPresent(ending -> builder.say(NONE, ending));
        Tree tree = hasNodes ? value(states.get(0), "layout").layout().tree() : Tree.ofParents(-1);
        return builder.finish(model.name(), "Violated " + verdict.violated() + ".", List.of(), tree, true);
    }

    static Term value(Map<String, String> state, String variable) {
        return Behaviour.parse(state.getOrDefault(variable, ""), 0);
    }

    private static String changes(Map<String, String> before, Map<String, String> after, List<String> leftOut) {
        return after.entrySet().stream()
                .filter(variable -> !leftOut.contains(variable.getKey()))
                .filter(variable -> !variable.getValue().equals(before.get(variable.getKey())))
                .map(variable -> variable.getKey() + " = " + variable.getValue().replaceAll("\\s+", " "))
                .collect(Collectors.joining(", "));
    }

    private static void tellFault(TimelineBuilder builder, Map<String, String> before, Map<String, String> after) {
        value(after, "crashed").ranks().minus(value(before, "crashed").ranks()).forEach(node -> {
            builder.setDown(node, true);
            builder.say(node, "node " + node + " crashes");
        });
        if (value(after, "net").elements().size()
                < value(before, "net").elements().size()) {
            builder.say(NONE, "a node's connections drop, with all that they carried");
        }
    }

    /**
     * TLC prints states, and not the inputs between them. So it runs again, held to those states, and each step that
     * leads from one to the next prints itself through the spec's hook {@code Observe}.
     */
    private static Map<Integer, Term> stepsOf(Tlc tlc, Model model, List<Map<String, String>> states) {
        if (states.size() < 2 || model.config().contains("Observe")) {
            return Map.of();
        }
        List<String> variables = List.<String>copyOf(states.get(0).keySet());
        String path = states.stream()
                .map(state -> variables.stream()
                        .map(name -> name + " |-> " + state.get(name))
                        .collect(Collectors.joining(",\n", "[", "]")))
                .collect(Collectors.joining(",\n", "<<", ">>"));
        String isAt =
                variables.stream().map(name -> name + " = ThePath[i]." + name).collect(Collectors.joining(" /\\ "));
        String definitions =
                "ThePath == " + path + "\nIsAt(i) == " + isAt + "\nOnThePath == \\E i \\in DOMAIN ThePath : IsAt(i)\n"
                        + "PrintStep(n, input, effects) == \\A i \\in 2 .. Len(ThePath) :\n"
                        + "  IF IsAt(i - 1) /\\ node' = ThePath[i].node /\\ net' = ThePath[i].net /\\ (node' # node \\/ net' # net)\n"
                        + "  THEN PrintT(<<\"" + MARK
                        + "\", [index |-> i - 1, node |-> n, input |-> input, effects |-> effects]>>) ELSE TRUE";
        String config = model.config().replaceAll("(?m)^(INVARIANT|PROPERT|VIEW).*\n", "")
                + "\nCONSTRAINT OnThePath\nCONSTANT Observe <- PrintStep\n";
        Model guided = model.extending("Guided", ", TLC, Sequences\n" + definitions);
        String output = tlc.check(
                        new Model(model.name(), guided.module(), guided.files(), config, null, 0), 1, line -> {})
                .output();
        Map<Integer, Term> steps = new TreeMap<>();
        for (int at = output.indexOf(MARK); at >= 0; at = output.indexOf(MARK, at + 1)) {
            Term step = Behaviour.parse(output, output.indexOf('[', at));
            steps.putIfAbsent(step.get("index").number(), step);
        }
        return steps;
    }
}
