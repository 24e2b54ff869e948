package io.espalier.launch.client;

import io.espalier.launch.control.FromClient;
import io.espalier.launch.control.Status;
import io.espalier.launch.control.ToClient;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.Descriptor;
import io.espalier.launch.os.SystemException;
import io.espalier.launch.os.ThisProcess;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/** The user's end of a job: its streams, its signals and its exit status. The launcher may be in this process or another. */
public final class Client {
    private final BlockingQueue<Background.Task> events = new LinkedBlockingQueue<>();
    private final CompletableFuture<Consumer<FromClient>> launcher = new CompletableFuture<>();
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private final CompletableFuture<IOException> unwritable = new CompletableFuture<>();
    private final InputFeed input = new InputFeed();
    private final Console console;
    private volatile boolean launched;
    private volatile boolean interrupted;

    /** Submits the job, and returns what takes the client's words. That may be called from any thread. */
    public interface Submitter {
        Consumer<FromClient> submit(Consumer<ToClient> client) throws IOException;
    }

    private Client() throws SystemException {
        CompletableFuture<IOException> failure = unwritable;
        console = Console.open(problem -> failure.complete(problem));
    }

    public static boolean hasTerminal() {
        return Descriptor.INPUT.isTerminal() && Descriptor.OUTPUT.isTerminal();
    }

    /** Follows a job and exits the process with its status. {@link ThisProcess#prepare} must have been called. */
    public static void runAndExit(Submitter submitter) throws InterruptedException, SystemException {
        Client client = new Client();
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        // After a signal the JVM exits, with 128 plus its number, when this returns.
        Thread onSignal = new Thread(() -> {
            client.interrupted = true;
            client.send(new FromClient.Interrupt());
            over.join();
        });
        Runtime.getRuntime().addShutdownHook(onSignal);
        Thread.setDefaultUncaughtExceptionHandler(
                (thread, problem) -> client.send(new FromClient.Failed(Status.BROKEN, "" + problem)));
        int status = Status.BROKEN;
        try {
            status = client.run(submitter);
        } catch (IOException | RuntimeException | LinkageError e) {
            System.err.println("espalier: " + (e instanceof IOException ? String.valueOf(e.getMessage()) : e));
        } finally {
            over.complete(true);
        }
        if (onSignal.getState() == Thread.State.NEW) {
            ThisProcess.exit(status);
        }
        Thread.currentThread().join();
    }

    private int run(Submitter submitter) throws IOException, InterruptedException {
        SignalRelay signals = SignalRelay.install(() -> events.add(() -> {}));
        var unused = unwritable.thenAccept(problem -> send(failureOf(problem)));
        launcher.complete(submitter.submit(word -> events.add(() -> hear(word))));
        Background.start("input", () -> input.run(piece -> send(piece)));
        while (!status.isDone()) {
            Background.loudly(events.take());
            if (launched && !status.isDone()) {
                signals.passOn(word -> send(word));
            }
        }
        flush();
        if (status.join() != 0 || !unwritable.isDone()) {
            return status.join();
        }
        // The last output has failed to be written.
        FromClient.Failed failure = failureOf(unwritable.join());
        if (!failure.why().isEmpty()) {
            console.note(failure.why());
        }
        flush();
        return failure.status();
    }

    private void send(FromClient word) {
        var unused = launcher.thenAccept(taker -> taker.accept(word));
    }

    private void hear(ToClient word) {
        if (word instanceof ToClient.Output output) {
            console.print(output.world(), output.piece(), () -> send(output.receipt()));
        } else if (word instanceof ToClient.Note note) {
            console.note(note.text());
        } else if (word instanceof ToClient.InputWanted) {
            input.want();
        } else if (word instanceof ToClient.Accepted accepted) {
            console.configure(accepted.output());
        } else if (word instanceof ToClient.Expect expected) {
            expect(expected);
        } else if (word instanceof ToClient.Launched) {
            launched = true;
        } else if (word instanceof ToClient.End end) {
            status.complete(end.status());
        }
    }

    private void expect(ToClient.Expect expected) {
        try {
            console.expect(expected.world(), expected.ranks());
            send(new FromClient.Expecting());
        } catch (IOException e) {
            send(new FromClient.Failed(Status.BROKEN, String.valueOf(e.getMessage())));
        }
    }

    /** Like any program in a pipeline, it ends without a word when its reader has had enough. */
    private static FromClient.Failed failureOf(IOException problem) {
        return problem instanceof SystemException refusal && refusal.isBrokenPipe()
                ? new FromClient.Failed(Status.NO_READER, "")
                : new FromClient.Failed(Status.BROKEN, "cannot write the job's output: " + problem.getMessage());
    }

    /** Waits for the reader, for as long as it takes unless the process is interrupted. */
    private void flush() throws InterruptedException {
        for (int patience = 500; console.isBusy() && patience > 0; patience -= interrupted ? 1 : 0) {
            Thread.sleep(1);
        }
    }
}
