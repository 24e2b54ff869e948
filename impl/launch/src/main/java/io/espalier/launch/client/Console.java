package io.espalier.launch.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.launch.control.OutputSettings;
import io.espalier.launch.control.Records;
import io.espalier.launch.control.Report;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.Descriptor;
import io.espalier.launch.os.SystemException;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.os.WorkingDirectory;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** The client's standard output and error. Each has a thread, so a stalled reader holds up nothing but the writers. */
final class Console {
    private static final long LAUNCHER = -1;

    private final BlockingQueue<Piece> output = new LinkedBlockingQueue<>();
    private final BlockingQueue<Piece> errors;
    private final AtomicInteger unwritten = new AtomicInteger();

    private final Map<Integer, OutputFiles> files = new ConcurrentHashMap<>();
    private volatile OutputSettings options = new OutputSettings(true, false, "", false);

    private record Piece(long writer, String tag, ByteBuffer bytes, Runnable written) {}

    private Console(boolean oneStream) {
        this.errors = oneStream ? output : new LinkedBlockingQueue<>();
    }

    static Console open(Consumer<IOException> onFailure) throws SystemException {
        // Two threads on one pipe would cut each other's lines.
        boolean oneStream = ThisProcess.outputAndErrorsAreOne();
        Console console = new Console(oneStream);
        Background.start("output", () -> console.write(console.output, Descriptor.OUTPUT, onFailure));
        if (!oneStream) {
            Background.start("errors", () -> console.write(console.errors, Descriptor.ERRORS, onFailure));
        }
        return console;
    }

    void configure(OutputSettings settings) {
        options = settings;
    }

    /** Makes the files of a world's ranks. */
    void expect(int world, int ranks) throws IOException {
        File folder =
                options.numbered() || world > 1 ? new File(options.folder(), "" + world) : new File(options.folder());
        files.put(world, WorkingDirectory.unchanged(() -> OutputFiles.create(folder, ranks)));
    }

    void print(int world, Report.Output report, Runnable written) {
        long writer = ((long) world << Integer.SIZE) + 2L * report.rank() + (report.errors() ? 1 : 0);
        String tag = options.tagged() ? "[" + (world > 1 ? world + "," : "") + report.rank() + "] " : "";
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

    private void keep(long writer, byte[] bytes, Consumer<IOException> onFailure) {
        try {
            OutputFiles ofWorld = files.get((int) (writer >> Integer.SIZE));
            if (ofWorld != null) {
                ofWorld.append((int) writer / 2, writer % 2 == 1, bytes);
            }
        } catch (IOException e) {
            onFailure.accept(e);
        }
    }

    private void write(BlockingQueue<Piece> pieces, Descriptor stream, Consumer<IOException> onFailure)
            throws InterruptedException {
        LineMerger lines = new LineMerger();
        boolean broken = false;
        while (true) {
            Piece piece = pieces.take();
            byte[] bytes = Records.toArray(piece.bytes());
            if (piece.writer() != LAUNCHER) {
                keep(piece.writer(), bytes, onFailure);
            }
            try {
                if (!broken && (options.shown() || piece.writer() == LAUNCHER)) {
                    stream.write(lines.add(piece.writer(), piece.tag(), bytes));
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
