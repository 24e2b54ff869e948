package io.espalier.kit.tlc;

import io.espalier.kit.Model;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/** A model as files in a temporary folder, which is how TLC wants it. */
record Workspace(Path folder) implements AutoCloseable {
    static final String CONFIG = "Checked";

    static Workspace of(Model model) {
        return of(model.withFile(CONFIG + ".cfg", model.config()).files());
    }

    static Workspace of(Map<String, String> files) {
        try {
            Path folder = Files.createTempDirectory("espalier-tlc");
            for (Map.Entry<String, String> file : files.entrySet()) {
                Files.writeString(folder.resolve(file.getKey()), file.getValue());
            }
            return new Workspace(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close(@GuardSatisfied Workspace this) {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
