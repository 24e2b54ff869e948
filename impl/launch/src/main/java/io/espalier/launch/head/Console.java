package io.espalier.launch.head;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.launch.control.Records;
import io.espalier.launch.control.Report;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.Descriptor;
import io.espalier.launch.os.SystemException;
import io.espalier.launch.os.ThisProcess;
import java.nio.ByteBuffer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** The launcher's standard output and error. Each has a thread, so a stalled reader holds up nothing but the writers. */
final class Console {
    private static final long LAUNCHER = -1;

    private final boolean tagged;
    private final BlockingQueue<Piece> output = new LinkedBlockingQueue<>();
    private final BlockingQueue<Piece> errors;
    private final AtomicInteger unwritten = new AtomicInteger();

    private record Piece(long writer, String tag, ByteBuffer bytes, Runnable written) {}

    private Console(boolean tagged, boolean oneStream) {
        this.tagged = tagged;
        this.errors = oneStream ? output : new LinkedBlockingQueue<>();
    }

    static Console open(boolean tagged, Consumer<SystemException> onFailure) throws SystemException {
        // Two threads on one pipe would cut each other's lines.
        boolean oneStream = ThisProcess.outputAndErrorsAreOne();
        Console console = new Console(tagged, oneStream);
        Background.start("output", () -> console.write(console.output, Descriptor.OUTPUT, onFailure));
        if (!oneStream) {
            Background.start("errors", () -> console.write(console.errors, Descriptor.ERRORS, onFailure));
        }
        return console;
    }

    void print(Report.Output report, Runnable written) {
        long writer = 2L * report.rank() + (report.errors() ? 1 : 0);
        String tag = tagged ? "[" + report.rank() + "] " : "";
        unwritten.incrementAndGet();
        (report.errors() ? errors : output).add(new Piece(writer, tag, report.bytes(), written));
    }

    /** Prints one line of the launcher's own. Text from ranks and hosts in it cannot steer the terminal. */
    void note(String text) {
        String line = "espalier: " + text.replaceAll("\\p{Cc}+", " ") + "\n";
        unwritten.incrementAndGet();
        errors.add(new Piece(LAUNCHER, "", UTF_8.encode(line), () -> {}));
    }

    boolean isBusy() {
        return unwritten.get() > 0;
    }

    private void write(BlockingQueue<Piece> pieces, Descriptor stream, Consumer<SystemException> onFailure)
            throws InterruptedException {
        LineMerger lines = new LineMerger();
        boolean broken = false;
        while (true) {
            Piece piece = pieces.take();
            try {
                if (!broken) {
                    stream.write(lines.add(piece.writer(), piece.tag(), Records.toArray(piece.bytes())));
                }
            } catch (SystemException e) {
                broken = true;
                onFailure.accept(e);
            }
            piece.written().run();
            unwritten.decrementAndGet();
        }
    }
}
