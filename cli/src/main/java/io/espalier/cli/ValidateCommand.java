package io.espalier.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.kit.TextFiles;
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
        TextFiles.requireApart(picture.file, files);
        Trace trace = Trace.read(files);
        Optional<Rejection> found = TraceValidator.validate(trace);
        Story story = Stories.of(String.valueOf(files.get(0).getFileName()), trace, found);
        say(found.isEmpty() ? story.verdict() : story.text());
        sayJson(found.map(ValidateCommand::toJson)
                .orElse(object().put("verdict", "valid")
                        .put("events", trace.events().size())));
        picture.draw(story);
        return found.isEmpty() ? Exit.OK : Exit.VIOLATED;
    }

    private static ObjectNode toJson(Rejection rejection) {
        Event event = rejection.event();
        return object().put("verdict", "violation")
                .put("property", rejection.property())
                .put("file", event.file().toString())
                .put("line", event.line())
                .put("node", event.node())
                .put("reason", rejection.reason());
    }
}
