package io.espalier.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.kit.Rejection;
import io.espalier.kit.Validation;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A command whose result is the spec's verdict on a history or a trace. */
abstract class JudgingCommand extends Subcommand {
    /** Says what a pass covers, and returns the verdict as JSON. The caller tells the story of a violation. */
    final ObjectNode report(Validation validation) {
        Optional<Rejection> rejection = validation.rejection();
        ObjectNode result = object().put("verdict", rejection.isEmpty() ? "valid" : "violation");
        rejection.ifPresentOrElse(found -> reject(found, result), () -> accept(validation, result));
        result.put("events", validation.events()).put("completed", validation.completedRounds());
        sayUnchecked(rejection.isEmpty() ? validation.unchecked() : Map.of(), result);
        return result;
    }

    private void accept(Validation validation, ObjectNode result) {
        say(String.format(
                Locale.ROOT,
                "The spec accepts all %,d events. Completed rounds: %,d.",
                validation.events(),
                validation.completedRounds()));
        result.put("barrier_rounds", validation.barrierRounds());
        if (validation.barrierRounds() > 0 && validation.barrierRounds() < validation.completedRounds()) {
            say(String.format(
                    Locale.ROOT,
                    "Barrier was checked in only %,d of them. In the others, no data or time would show an early exit.",
                    validation.barrierRounds()));
        }
    }

    private static void reject(Rejection rejection, ObjectNode result) {
        result.put("property", rejection.property())
                .put("file", rejection.place().file().toString())
                .put("line", rejection.place().line())
                .put("node", rejection.node())
                .put("reason", rejection.reason())
                .put("allowed", rejection.allowed());
    }
}
