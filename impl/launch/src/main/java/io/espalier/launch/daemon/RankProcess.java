package io.espalier.launch.daemon;

import io.espalier.launch.control.Program;
import io.espalier.launch.control.Report;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.Child;
import io.espalier.launch.os.Descriptor;
import io.espalier.launch.os.Descriptor.Pipe;
import io.espalier.launch.os.LineBuffer;
import io.espalier.launch.os.Reaper;
import io.espalier.launch.os.SearchPath;
import io.espalier.launch.os.SystemException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** One running rank, with the threads that pass on its output and await its end. */
final class RankProcess {
    private static final int READ_BYTES = 16 << 10;
    private static final int IDLE_MILLIS = 200;

    /** A process that has escaped the reaper gets this long, and this much, to end its output after the ranks. */
    private static final long LINGER_NANOS = 2_000_000_000;

    private static final int LINGER_BYTES = 4 << 20;

    private final int rank;
    private final Child child;
    private final Uplink uplink;
    private final CompletableFuture<Boolean> exited = new CompletableFuture<>();
    private final Descriptor output;
    private final Descriptor errors;

    private RankProcess(int rank, Child child, Descriptor output, Descriptor errors, Uplink uplink) {
        this.rank = rank;
        this.child = child;
        this.output = output;
        this.errors = errors;
        this.uplink = uplink;
    }

    static RankProcess start(
            int rank,
            List<String> command,
            Map<String, String> environment,
            Descriptor input,
            Reaper reaper,
            Uplink uplink)
            throws IOException {
        String file = find(command, environment);
        Pipe output = Descriptor.pipe();
        Pipe errors = Descriptor.pipe();
        try {
            Child child = Child.start(file, command, environment, input, output.writing(), errors.writing());
            reaper.watchRank(child);
            return new RankProcess(rank, child, output.reading(), errors.reading(), uplink);
        } catch (IOException e) {
            output.reading().close();
            errors.reading().close();
            throw e;
        } finally {
            output.writing().close();
            errors.writing().close();
        }
    }

    static String find(List<String> command, Map<String, String> environment) throws SystemException {
        return SearchPath.of(environment)
                .after(environment.getOrDefault(Program.SEARCH_FIRST, ""))
                .thenCurrentDirectory()
                .find(command.get(0));
    }

    /** Returns a future that completes when the rank has ended and all its output has been sent. */
    CompletableFuture<?> watch(boolean prompts, Consumer<Child.Ending> onExit, BooleanSupplier stopped) {
        return CompletableFuture.allOf(
                        Background.run("rank", () -> {
                            Child.Ending ending = child.await();
                            exited.complete(true);
                            onExit.accept(ending);
                            awaitWriters(stopped);
                        }),
                        Background.run("output", () -> pump(output, /* isErrors= */ false, prompts, stopped)),
                        Background.run("errors", () -> pump(errors, /* isErrors= */ true, prompts, stopped)))
                .thenRun(() -> List.of(output, errors).forEach(Descriptor::close));
    }

    /** Tells the launcher while something that the rank has left running holds its pipes. */
    private void awaitWriters(BooleanSupplier stopped) throws SystemException {
        boolean held = false;
        while (!stopped.getAsBoolean() && !(output.awaitNoWriter(IDLE_MILLIS) && errors.awaitNoWriter(IDLE_MILLIS))) {
            if (!held) {
                held = true;
                uplink.send(new Report.OutputHeld(rank, true));
            }
        }
        if (held) {
            uplink.send(new Report.OutputHeld(rank, false));
        }
    }

    CompletableFuture<Boolean> exited() {
        return exited;
    }

    void signal(int number) {
        child.signal(number);
    }

    void freeze() {
        child.freeze();
    }

    private void pump(Descriptor pipe, boolean isErrors, boolean prompts, BooleanSupplier stopped)
            throws SystemException, InterruptedException {
        LineBuffer lines = new LineBuffer();
        byte[] buffer = new byte[READ_BYTES];
        long lateNanos = 0;
        long lateBytes = 0;
        while (lateNanos < LINGER_NANOS && lateBytes < LINGER_BYTES) {
            boolean late = stopped.getAsBoolean() && exited.isDone();
            long start = System.nanoTime();
            boolean readable = pipe.awaitReadable(IDLE_MILLIS);
            // Waiting for credit does not count, or a slow reader would lose output.
            lateNanos += late ? System.nanoTime() - start : 0;
            int count = readable ? pipe.read(buffer) : -1;
            if (count == 0) {
                break;
            } else if (count > 0) {
                lateBytes += late ? count : 0;
                send(isErrors, lines.add(buffer, count));
            } else if (prompts) {
                send(isErrors, lines.rest());
            }
        }
        send(isErrors, lines.rest());
        if (lateNanos >= LINGER_NANOS || lateBytes >= LINGER_BYTES) {
            uplink.send(new Report.Note("a process has escaped the job's end, and its further output is dropped"));
        }
    }

    private void send(boolean isErrors, byte[] bytes) throws InterruptedException {
        if (bytes.length > 0) {
            uplink.sendWhenThereIsRoom(new Report.Output(rank, isErrors, ByteBuffer.wrap(bytes)));
        }
    }
}
