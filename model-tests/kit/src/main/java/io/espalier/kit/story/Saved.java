package io.espalier.kit.story;

import io.espalier.kit.TextFiles;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.sim.Violation;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/**
 * A failing schedule on disk, beside its picture.
 *
 * @param program the command that it drives, or nothing for the core
 */
public record Saved(Path schedule, Path picture, Story story, List<String> program) {
    public static Saved in(Path folder, Simulator.Result failure) {
        Violation violation = failure.violation().orElseThrow();
        return in(folder, violation.property(), violation.reason(), failure.script(), Stories::of, List.of());
    }

    /** The name comes from the content, so one failure never overwrites another. */
    public static Saved in(
            Path folder,
            String what,
            String why,
            Script steps,
            BiFunction<String, Script, Story> storyByTitle,
            List<String> program) {
        Script script = steps.withNote(Story.printable(what + ": " + why));
        String name = what + "-" + Integer.toHexString(script.text().hashCode());
        Saved saved = new Saved(
                folder.resolve(name + ".schedule"),
                folder.resolve(name + ".html"),
                storyByTitle.apply(name, script),
                program);
        TextFiles.write(saved.schedule(), script.text());
        TextFiles.write(saved.picture(), Page.of(saved.story()));
        return saved;
    }

    /** {@code espalier} is how the reader calls that command. */
    public String command(String espalier) {
        return quoted(espalier) + " replay "
                + quoted(schedule.toAbsolutePath().normalize().toString())
                + (program.isEmpty() ? "" : " --")
                + program.stream().map(word -> " " + quoted(word)).collect(Collectors.joining());
    }

    private static String quoted(String word) {
        return word.matches("[\\w./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    public String report(String espalier) {
        return story.text() + "\nPicture: " + picture + "\nReplay it: " + command(espalier);
    }
}
