package io.espalier.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Ranks;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** What the commands share: results go to standard output, for people or as one JSON object; the rest to errors. */
abstract class Subcommand implements Callable<Integer> {
    @Spec
    CommandSpec spec = CommandSpec.create();

    @Option(names = "--json", description = "Print the result as one JSON object.")
    boolean json;

    final void say(String line) {
        if (!json) {
            spec.commandLine().getOut().println(line);
        }
    }

    final void sayJson(ObjectNode result) {
        if (json) {
            spec.commandLine().getOut().println(result);
        }
    }

    /** Lists the guarantees that a verdict does not cover, by reason. */
    final void sayUnchecked(Map<String, String> reasons, ObjectNode result) {
        ArrayNode names = result.putArray("unchecked");
        Map<String, List<String>> byReason = new LinkedHashMap<>();
        reasons.forEach((name, reason) -> {
            names.add(name);
            byReason.computeIfAbsent(reason, unused -> new ArrayList<>()).add(name);
        });
        byReason.forEach((reason, group) -> say("Not checked, as " + reason + ": " + String.join(", ", group) + "."));
    }

    final void note(String line) {
        spec.commandLine().getErr().println(line);
    }

    static double secondsSince(long startNanos) {
        return Math.round((System.nanoTime() - startNanos) / 1e6) / 1000.0;
    }

    static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    static void addAll(ArrayNode array, Ranks ranks) {
        for (int rank : ranks) {
            array.add(rank);
        }
    }
}
