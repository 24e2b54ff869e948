package io.espalier.cli;

import io.espalier.kit.BadInputException;
import io.espalier.launch.control.OutputSettings;
import java.util.List;
import java.util.Locale;
import org.checkerframework.checker.nullness.qual.Nullable;
import picocli.CommandLine.Option;

/** The options that say where a job's output goes. */
final class OutputOptions {
    @Option(
            names = {"-l", "--tag-output", "--prepend-rank"},
            description = "Put [RANK] before each line.")
    boolean tagged;

    @Option(
            names = "--output-filename",
            paramLabel = "FOLDER",
            description = "Also keep each rank's output in FOLDER/1/rank.N. It may end in :nocopy or :nojobid.")
    @Nullable
    String folder;

    @Option(names = "--report-bindings", description = "Say which CPUs each rank is bound to.")
    boolean bindings;

    OutputSettings toSettings() {
        String given = folder;
        if (given == null) {
            return new OutputSettings(/* shown= */ true, tagged, "", /* numbered= */ false);
        }
        // Any other colon is part of the name, as in a time of day.
        String name = given.replaceFirst("(?i):(nocopy|nojobid)([,:](nocopy|nojobid))?$", "");
        if (name.isEmpty()) {
            throw new BadInputException("--output-filename needs the name of a folder");
        } else if (name.contains("\uFFFD")) {
            // The JDK would write to a folder with question marks in its name.
            throw new BadInputException(
                    "the name after --output-filename has bytes that the locale cannot read; set LC_ALL=C.UTF-8, or choose another");
        }
        List<String> flags =
                List.of(given.substring(name.length()).toLowerCase(Locale.ROOT).split("[,:]", -1));
        return new OutputSettings(!flags.contains("nocopy"), tagged, name, !flags.contains("nojobid"));
    }
}
