package io.espalier.kit.tlc;

import io.espalier.kit.BadInputException;
import io.espalier.kit.Model;
import io.espalier.kit.tlc.Verdict.Result;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Makes a verdict of TLC's exit status and text. */
final class TlcOutput {
    private static final int FIRST_VIOLATION_STATUS = 10;
    private static final int LAST_VIOLATION_STATUS = 14;
    private static final int SPEC_UNREADABLE = 150;

    private TlcOutput() {}

    static Verdict read(Model model, int status, String output) {
        boolean isViolation = status >= FIRST_VIOLATION_STATUS && status <= LAST_VIOLATION_STATUS;
        Optional<String> missing =
                status == 0 || isViolation ? Optional.empty() : MissingFeatures.explain(model, output);
        if (missing.isPresent()) {
            throw new BadInputException(model.name() + ": " + missing.get());
        } else if (status == SPEC_UNREADABLE || (output.contains("configuration file") && status > SPEC_UNREADABLE)) {
            throw new BadInputException(model.name() + ": " + complaint(output));
        }
        long states =
                number(model.walks() > 0 ? "([\\d,]+) states checked" : "([\\d,]+) distinct states found", output);
        long transitions = number("([\\d,]+) states generated, ", output) - number("initial states: (\\d+) ", output);
        // An exit status of 0 with no state visited would be a pass that checked nothing.
        Result result = status == 0 && states > 0 ? Result.HOLDS : isViolation ? Result.VIOLATED : Result.BROKEN;
        return new Verdict(
                result, result == Result.VIOLATED ? violated(model, output) : "", states, transitions, output);
    }

    private static String violated(Model model, String output) {
        // TLC does not say which of several temporal properties it was.
        return last(
                        "Error: (?:Invariant|Action property|Property|Temporal property) (\\w+) (?:is|was) violated",
                        output)
                .or(() -> last("Error: (?:The first argument of )?(Deadlock|Assumption|Assert)", output))
                .or(() -> last("(?m)^PROPERT\\w+ +(.*)", model.config())
                        .map(names -> names.strip().replace(" ", " or ")))
                .orElse("a property");
    }

    static String complaint(String output) {
        return output.lines()
                .filter(line -> !line.matches("\\s*|(TLC2 V|pcal.trans V|Running |Parsing (file|completed)|"
                        + "Semantic proc|Starting|Finished|\\tat |tla2sany).*"))
                .limit(6)
                .map(String::strip)
                .collect(Collectors.joining(" "));
    }

    private static long number(String pattern, String output) {
        return Long.parseLong(last(pattern, output).orElse("0").replace(",", ""));
    }

    static Optional<String> last(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> text.substring(match.start(1), match.end(1)))
                .reduce((earlier, later) -> later);
    }
}
