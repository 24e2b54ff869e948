package io.espalier.cli;

import io.espalier.kit.BadInputException;
import io.espalier.kit.TextFiles;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;

/** Turns what the libraries refuse of a user's text or file into bad input. */
final class Inputs {
    interface Reader<T> {
        T read(Path file) throws IOException;
    }

    private Inputs() {}

    static <T> T parse(Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw new BadInputException(String.valueOf(e.getMessage()));
        }
    }

    /** Fails now and not after a run. Appending leaves an older file alone until there is a new one. */
    static void requireWritable(Path file) {
        try {
            new FileOutputStream(file.toFile(), true).close();
        } catch (IOException e) {
            throw new BadInputException(String.valueOf(e.getMessage()));
        }
    }

    static <T> T read(Path file, Reader<T> reader) {
        return parse(() -> {
            try {
                return reader.read(file);
            } catch (IOException e) {
                throw TextFiles.problem(file, e);
            }
        });
    }
}
