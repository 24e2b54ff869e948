package io.espalier.kit.story;

import io.espalier.kit.TextFiles;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.sim.Violation;
import java.nio.file.Path;

/** A failing schedule on disk, beside its picture. */
public record Saved(Path schedule, Path picture, Story story) {
    /** The name comes from the content, so one failure never overwrites another. */
    public static Saved in(Path folder, Simulator.Result failure) {
        Violation violation = failure.violation().orElseThrow();
        Script script = failure.script().withNote(violation.property() + ": " + violation.reason());
        String name =
                violation.property() + "-" + Integer.toHexString(script.text().hashCode());
        Saved saved =
                new Saved(folder.resolve(name + ".schedule"), folder.resolve(name + ".html"), Stories.of(name, script));
        TextFiles.write(saved.schedule(), script.text());
        TextFiles.write(saved.picture(), Page.of(saved.story()));
        return saved;
    }

    public String command() {
        String path = schedule.toAbsolutePath().normalize().toString();
        return "./espalier replay " + (path.matches("[\\w./-]+") ? path : "'" + path.replace("'", "'\\''") + "'");
    }

    public String report() {
        return story.text() + "\nPicture: " + picture + "\nReplay it: " + command();
    }
}
