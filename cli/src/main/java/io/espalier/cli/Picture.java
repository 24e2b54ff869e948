package io.espalier.cli;

import io.espalier.kit.BadInputException;
import io.espalier.kit.TextFiles;
import io.espalier.kit.story.Page;
import io.espalier.kit.story.Story;
import java.nio.file.Path;
import java.util.List;
import org.checkerframework.checker.nullness.qual.Nullable;
import picocli.CommandLine.Option;

/** The option that draws a command's story. */
final class Picture {
    @Option(names = "--html", paramLabel = "FILE", description = "Also draw the story, as one HTML page.")
    @Nullable
    Path file;

    boolean isWanted() {
        return file != null;
    }

    /** The page never takes the place of one of the command's inputs. */
    void draw(Story story, List<Path> inputs) {
        Path page = file;
        if (page == null) {
            return;
        }
        if (inputs.stream()
                .anyMatch(input -> input.toAbsolutePath()
                        .normalize()
                        .equals(page.toAbsolutePath().normalize()))) {
            throw new BadInputException(page + ": the page would overwrite the input");
        }
        TextFiles.write(page, Page.of(story));
    }
}
