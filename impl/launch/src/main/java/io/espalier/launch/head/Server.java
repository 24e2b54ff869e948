package io.espalier.launch.head;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.core.job.Cause;
import io.espalier.launch.control.FromClient;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Program;
import io.espalier.launch.control.Status;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.Descriptor;
import io.espalier.launch.os.ThisProcess;
import io.espalier.placement.Host;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Keeps daemons standing, and runs the jobs that this user's clients submit. */
public final class Server implements HostPool.Listener {
    /** For the jobs to end, once the server is to. */
    private static final Duration ENDING = Duration.ofSeconds(7);

    /** Makes a job of a client's command line. It may block, and is called from several threads. */
    public interface Reader {
        /** {@code hosts} have all their slots. */
        Submission read(FromClient.Submit job, List<Host> hosts) throws Refusal;
    }

    /** The command line cannot be run. */
    public static final class Refusal extends Exception {
        private static final long serialVersionUID = 1;

        final int status;

        public Refusal(int status, String why) {
            super(why);
            this.status = status;
        }
    }

    private final HostTable hosts;
    private final BitSet met = new BitSet();
    private final Map<Integer, String> down = new HashMap<>();
    private final CompletableFuture<Boolean> up = new CompletableFuture<>();
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private volatile boolean ready;

    private Server(HostTable hosts) {
        this.hosts = hosts;
    }

    /** Serves until it is signalled, and exits the process. {@link ThisProcess#prepare} must have been called. */
    public static void runAndExit(List<Host> hosts, TreeOptions options, Path socketFile, Reader reader)
            throws IOException, InterruptedException {
        ServerSocketFile socket = ServerSocketFile.open(socketFile);
        Server server = new Server(new HostTable(hosts));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            server.status.complete(0);
            // The main thread exits the process.
            new CompletableFuture<Boolean>().join();
        }));
        Thread.setDefaultUncaughtExceptionHandler((thread, problem) -> server.fail("" + problem));
        try {
            server.serve(options, socket, reader);
        } catch (IOException | RuntimeException e) {
            server.fail(e instanceof IOException ? String.valueOf(e.getMessage()) : "" + e);
        } finally {
            Background.loudly(() -> socket.close());
            ThisProcess.exit(server.status.getNow(Status.BROKEN));
        }
    }

    private void serve(TreeOptions options, ServerSocketFile socket, Reader reader)
            throws IOException, InterruptedException {
        // With no job to go by, each daemon takes the libpmix that a script would get.
        Order.Prepare prepare = new Order.Prepare(
                List.of(new Program(List.of("/bin/sh"), List.of(), "/")),
                ThisProcess.entries(),
                options.libpmix(),
                /* hardware= */ true);
        HostPool.Setup setup =
                new HostPool.Setup(/* standing= */ true, prepare, options.startTimeout(), options.lossTimeout());
        HeadThread thread = HeadThread.start(hosts, hosts.all(), options, setup, this, text -> log(text));
        thread.post(() -> thread.head.hosts.start(hosts.all()));
        Background.start("clients", () -> {
            up.join();
            WarmUp.run(thread, reader)
                    .filter(why -> !status.isDone())
                    .ifPresent(why -> log("the daemons are not warm: " + why));
            if (!status.isDone()) {
                ready = true;
                Descriptor.OUTPUT.write("ready\n".getBytes(UTF_8));
                accept(socket, thread, reader);
            }
        });
        status.join();
        socket.close();
        endJobs(thread);
        CompletableFuture<Boolean> closed = new CompletableFuture<>();
        thread.post(() -> {
            Background.loudly(() -> thread.close(text -> log(text)));
            closed.complete(true);
        });
        closed.join();
    }

    private static void accept(ServerSocketFile socket, HeadThread thread, Reader reader) throws InterruptedException {
        while (true) {
            try {
                SocketChannel client = socket.accept();
                Background.start("client", () -> ClientSession.serve(client, thread, reader));
            } catch (ClosedChannelException ending) {
                return;
            } catch (IOException e) {
                log("cannot take a client: " + e.getMessage());
                Thread.sleep(1_000);
            }
        }
    }

    private static void endJobs(HeadThread thread) throws InterruptedException {
        thread.post(() -> thread.head
                .jobs()
                .forEach(job -> job.fail(
                        Cause.Reason.LAUNCHER,
                        Status.BROKEN,
                        "espalier serve was told to end, and has ended the job")));
        long start = System.nanoTime();
        while (!thread.ask(() -> thread.head.jobs().isEmpty()).join() && System.nanoTime() - start < ENDING.toNanos()) {
            Thread.sleep(Head.TICK.toMillis());
        }
    }

    @Override
    public void offer(int host, int slots) {
        met.set(host);
        if (down.remove(host) != null) {
            log("the daemon on " + hosts.get(host).name() + " is back");
        } else if (met.cardinality() == hosts.all().size()) {
            up.complete(true);
        }
    }

    @Override
    public void lose(int host, String text) {
        String message = "the daemon on " + hosts.get(host).name() + " " + text;
        if (!ready) {
            fail(message);
        } else if (!text.equals(down.put(host, text))) {
            log(message);
        }
    }

    private void fail(String why) {
        if (!status.isDone()) {
            log(why);
            status.complete(Status.BROKEN);
        }
    }

    /** Text from hosts in it cannot steer the terminal. */
    private static void log(String text) {
        System.err.println("espalier: " + text.replaceAll("\\p{Cc}+", " "));
    }
}
