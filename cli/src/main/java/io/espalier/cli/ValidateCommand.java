package io.espalier.cli;

import io.espalier.kit.trace.Event;
import io.espalier.kit.trace.Trace;
import io.espalier.kit.trace.TraceValidator;
import io.espalier.kit.trace.TraceValidator.Rejection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "validate", description = "Judge the trace of one run by the spec.")
final class ValidateCommand extends Subcommand {
    @Parameters(arity = "1..*", paramLabel = "FILE", description = "The whole trace, or one file for each node.")
    List<Path> files = new ArrayList<>();

    @Override
    public Integer call() {
        Trace trace = Trace.read(files);
        Optional<Rejection> found = TraceValidator.validate(trace);
        if (found.isEmpty()) {
            say("The spec accepts all " + trace.events().size() + " steps.");
            sayJson(object().put("verdict", "valid")
                    .put("events", trace.events().size()));
            return Exit.OK;
        }
        Rejection rejection = found.get();
        Event event = rejection.event();
        say(event.file() + ":" + event.line() + ": " + explain(rejection));
        sayJson(object().put("verdict", "violation")
                .put("property", rejection.property())
                .put("file", event.file().toString())
                .put("line", event.line())
                .put("node", event.node())
                .put("reason", rejection.reason()));
        return Exit.VIOLATED;
    }

    static String explain(Rejection rejection) {
        return "node " + rejection.event().node() + " departs from " + rejection.property() + ": " + rejection.reason();
    }
}
