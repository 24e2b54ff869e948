package io.espalier.cli;

import io.espalier.kit.Rejection;
import io.espalier.kit.TextFiles;
import io.espalier.kit.Validation;
import io.espalier.kit.report.Timeline;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "validate", description = "Judge the history or the trace of one run by the spec.")
final class ValidateCommand extends JudgingCommand {
    @Parameters(arity = "1..*", paramLabel = "FILE", description = "The whole run, or one file for each node.")
    List<Path> files = new ArrayList<>();

    @Option(names = "--every-step", description = "Take even a large trace through the protocols' specs too.")
    boolean everyStep;

    @Mixin
    Picture picture = new Picture();

    @Override
    public Integer call() {
        TextFiles.requireApart(picture.file, files);
        Validation validation = Validation.of(files, everyStep);
        Optional<Rejection> rejection = validation.rejection();
        sayJson(report(validation));
        if (picture.isWanted() || (rejection.isPresent() && !json)) {
            Timeline story = validation.story().get();
            rejection.ifPresent(unused -> say(story.text()));
            picture.draw(story);
        }
        return rejection.isEmpty() ? Exit.OK : Exit.VIOLATED;
    }
}
