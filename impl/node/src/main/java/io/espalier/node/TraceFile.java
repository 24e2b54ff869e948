package io.espalier.node;

import static java.lang.System.Logger.Level.WARNING;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.core.daemon.Event;
import io.espalier.core.daemon.Setup;
import io.espalier.core.daemon.Step;
import io.espalier.core.daemon.TraceFormat;
import io.espalier.core.machine.Input;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A node's trace. The lines of one input are one unbuffered write, made before any has an effect, so that the trace of a killed
 * process holds everything that others have seen of it.
 */
final class TraceFile {
    private static final System.Logger LOG = System.getLogger(Node.class.getName());

    private final Path path;
    private final OutputStream out;
    private boolean closed;

    TraceFile(Path path, Setup setup) {
        this.path = path;
        try {
            // Not a channel, which a caller's interrupt would close.
            this.out = new FileOutputStream(path.toFile());
            out.write((TraceFormat.header(setup) + "\n").getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write the trace: " + e.getMessage(), e);
        }
    }

    void record(List<Event> events) {
        StringBuilder lines = new StringBuilder();
        for (Event event : events) {
            if (event instanceof Step step
                    && !(step.input() instanceof Input.Tick && step.effects().isEmpty())) {
                lines.append(TraceFormat.line(step)).append('\n');
            }
        }
        if (closed || lines.isEmpty()) {
            return;
        }
        try {
            out.write(lines.toString().getBytes(UTF_8));
        } catch (IOException e) {
            // A full disk must not stop the job.
            LOG.log(WARNING, "the trace " + path + " ends here", e);
            close();
        }
    }

    void close() {
        closed = true;
        try {
            out.close();
        } catch (IOException e) {
            LOG.log(WARNING, "cannot close the trace " + path, e);
        }
    }
}
