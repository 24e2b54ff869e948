package io.espalier.launch.start;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.launch.os.Descriptor;
import io.espalier.launch.os.SystemException;

/** The standard input of a {@link Starter}, which several threads write. */
final class Lifeline {
    private final Descriptor pipe;
    private boolean closed;

    Lifeline(Descriptor pipe) {
        this.pipe = pipe;
    }

    synchronized void write(String line) {
        try {
            if (!closed) {
                pipe.write(line.getBytes(UTF_8));
            }
        } catch (SystemException starterHasEnded) {
            // Its output says why.
        }
    }

    synchronized void close() {
        closed = true;
        pipe.close();
    }
}
