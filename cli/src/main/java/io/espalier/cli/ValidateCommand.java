package io.espalier.cli;

import io.espalier.kit.story.Stories;
import io.espalier.kit.story.Story;
import io.espalier.kit.trace.Event;
import io.espalier.kit.trace.Trace;
import io.espalier.kit.trace.TraceValidator;
import io.espalier.kit.trace.TraceValidator.Rejection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "validate", description = "Judge the trace of one run by the spec.")
final class ValidateCommand extends Subcommand {
    @Parameters(arity = "1..*", paramLabel = "FILE", description = "The whole trace, or one file for each node.")
    List<Path> files = new ArrayList<>();

    @Mixin
    Picture picture = new Picture();

    @Override
    public Integer call() {
        Trace trace = Trace.read(files);
        Optional<Rejection> found = TraceValidator.validate(trace);
        Story story = Stories.of(String.valueOf(files.get(0).getFileName()), trace, found);
        picture.draw(story, files);
        say(found.isEmpty() ? story.verdict() : story.text());
        if (found.isEmpty()) {
            sayJson(object().put("verdict", "valid")
                    .put("events", trace.events().size()));
            return Exit.OK;
        }
        Rejection rejection = found.get();
        Event event = rejection.event();
        sayJson(object().put("verdict", "violation")
                .put("property", rejection.property())
                .put("file", event.file().toString())
                .put("line", event.line())
                .put("node", event.node())
                .put("reason", rejection.reason()));
        return Exit.VIOLATED;
    }
}
