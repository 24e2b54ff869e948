package io.espalier.kit.driver;

import io.espalier.core.Ranks;
import io.espalier.kit.sim.Action;
import io.espalier.kit.sim.Script;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * What driven programs have from the start, wherever its steps stand in the schedule.
 *
 * @param numbers the schedule's number for each group
 * @param builtin the nodes that Espalier's core plays
 * @param steps those that it comes from
 */
record Scene(List<List<Integer>> groups, List<Integer> numbers, Ranks builtin, List<Action> steps) {
    static Scene of(Script script, Declaration declaration) {
        int size = script.setup().size();
        Map<Integer, List<Integer>> groups = new LinkedHashMap<>();
        List<Integer> world = IntStream.range(0, size).boxed().toList();
        groups.put(0, world);
        Ranks builtin = Ranks.of();
        List<Action> steps = new ArrayList<>();
        for (Action action : script.actions()) {
            if (action.verb() == Action.Verb.BUILTIN) {
                declaration.requireWire();
                builtin = builtin.union(action.nodes());
                steps.add(action);
            } else if (action.verb() == Action.Verb.LAUNCH && declaration.has(Declaration.GROUPS)) {
                List<Integer> homes = action.homes();
                boolean fits =
                        homes.stream().filter(node -> node < size).distinct().count() == homes.size();
                if (fits && groups.putIfAbsent(action.at(1), homes) == null) {
                    steps.add(action);
                }
            }
        }
        for (Action action : script.actions()) {
            if (action.verb() == Action.Verb.GROUPS && declaration.has(Declaration.GROUPS)) {
                // Each starts at another node, so that neighbouring groups differ in their order.
                for (int number = 1; groups.size() < action.at(0); number++) {
                    List<Integer> homes = new ArrayList<>(world);
                    Collections.rotate(homes, -number);
                    groups.putIfAbsent(number, homes);
                }
                steps.add(action);
            }
        }
        return new Scene(List.copyOf(groups.values()), List.<Integer>copyOf(groups.keySet()), builtin, steps);
    }
}
