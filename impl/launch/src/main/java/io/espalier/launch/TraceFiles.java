package io.espalier.launch;

import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Makes one trace of those of several nodes. */
public final class TraceFiles {
    private TraceFiles() {}

    /** The first part gives the header. A part that is missing is left out. */
    public static void join(List<Path> parts, Path trace) throws IOException {
        try (BufferedWriter out = Files.newBufferedWriter(trace)) {
            for (int index = 0; index < parts.size(); index++) {
                String text = Files.exists(parts.get(index)) ? Files.readString(parts.get(index)) : "";
                // A line that a kill cut short has had no effect.
                out.append(text, index == 0 ? 0 : text.indexOf('\n') + 1, text.lastIndexOf('\n') + 1);
            }
        }
    }
}
