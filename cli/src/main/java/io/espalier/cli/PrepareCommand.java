package io.espalier.cli;

import io.espalier.launch.start.ClassArchive;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;

@Command(
        name = "prepare",
        description = "Make the class-data archives now, which the first job would make, for this Java and this copy.")
final class PrepareCommand extends Subcommand {
    @Override
    public Integer call() throws IOException, InterruptedException {
        Path archive = ClassArchive.create(JobMain.class);
        say("Wrote " + archive);
        sayJson(object().put("archive", "" + archive));
        return Exit.OK;
    }
}
