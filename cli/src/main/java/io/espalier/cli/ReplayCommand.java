package io.espalier.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.kit.TextFiles;
import io.espalier.kit.sim.Observer;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.story.Stories;
import io.espalier.kit.story.Story;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "replay", description = "Run a saved schedule, and tell its story.")
final class ReplayCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "A schedule, as fuzz saves them.")
    Path file = Path.of("");

    @Mixin
    Picture picture = new Picture();

    @Override
    public Integer call() {
        TextFiles.requireApart(picture.file, List.of(file));
        Script script = Script.read(file);
        Simulator.Result run = Simulator.run(script, Observer.NONE);
        int taken = run.script().actions().size();
        Story story = Stories.of(String.valueOf(file.getFileName()), script);
        if (run.violation().isEmpty() && taken < script.actions().size()) {
            note(script.actions().size() - taken + " of " + script.actions().size()
                    + " steps could not happen, and were skipped.");
        }
        say(story.text());
        ObjectNode result = object().put("verdict", run.violation().isEmpty() ? "pass" : "violation")
                .put("steps", taken);
        run.violation()
                .ifPresent(violation ->
                        result.put("property", violation.property()).put("reason", violation.reason()));
        sayJson(result);
        picture.draw(story);
        return run.violation().isEmpty() ? Exit.OK : Exit.VIOLATED;
    }
}
