package io.espalier.launch.daemon;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.espalier.core.MapException;
import io.espalier.core.Ranks;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Program;
import io.espalier.launch.control.Records;
import io.espalier.launch.control.Report;
import io.espalier.launch.control.Status;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.Descriptor;
import io.espalier.launch.os.Raw;
import io.espalier.launch.os.Reaper;
import io.espalier.launch.os.SystemException;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.os.WorkingDirectory;
import io.espalier.launch.pmi.JobLayout;
import io.espalier.launch.pmi.OwnUserListener;
import io.espalier.launch.pmi.Pmi1Server;
import io.espalier.launch.pmi.RankServices;
import io.espalier.launch.pmix.PmixOff;
import io.espalier.launch.pmix.PmixServer;
import io.espalier.launch.start.SlurmGpus;
import io.espalier.node.Fence;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.LinkedBlockingQueue;

/** One host's part of a world: it starts the ranks with their servers, ends them, and removes what they leave. */
final class LocalWorld {
    /** For word of the launch, which the launcher has sent ahead of its order. */
    private static final Duration LAUNCH_TIMEOUT = Duration.ofMinutes(1);

    private final Daemon daemon;
    private final Order.Start order;
    private final int number;
    private final Uplink uplink;
    private final Map<Integer, RankProcess> processes = new ConcurrentHashMap<>();
    private final BlockingQueue<ByteBuffer> input = new LinkedBlockingQueue<>();
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();

    /** What undoes the start so far, the latest first. */
    private final Deque<Background.Task> undoing = new ConcurrentLinkedDeque<>();

    private volatile Optional<Reaper> reaper = Optional.empty();
    private volatile Optional<WorldFences> fences = Optional.empty();
    private volatile boolean stopped;
    private volatile boolean closed;
    private boolean suspended;
    private CompletableFuture<Boolean> lastOrder = CompletableFuture.completedFuture(true);

    /** The host cannot run the program. */
    private static final class Refusal extends IOException {
        private static final long serialVersionUID = 1;

        final int status;

        Refusal(int status, String why) {
            super(why);
            this.status = status;
        }
    }

    LocalWorld(Daemon daemon, Order.Start order) {
        this.daemon = daemon;
        this.order = order;
        this.number = order.info().number();
        this.uplink = new Uplink(daemon.node, number);
    }

    /** Returns when the ranks have ended and their output has been sent. */
    void run() {
        List<CompletableFuture<?>> running = new ArrayList<>();
        try {
            start(daemon.node.job(number, LAUNCH_TIMEOUT).join(), running);
            report(new Report.Started());
        } catch (IOException | CompletionException | MapException | OutOfMemoryError e) {
            int status = e instanceof Refusal refusal ? refusal.status : Status.BROKEN;
            report(new Report.Failed(status, String.valueOf(e.getMessage())));
        } finally {
            started.complete(true);
        }
        running.forEach(rank -> rank.join());
        uplink.send(new Report.Drained());
    }

    private void start(Fence fence, List<CompletableFuture<?>> running) throws IOException {
        Ranks allowed = ThisProcess.cpus();
        int self = daemon.node.id();
        JobLayout layout = JobLayout.of(order.info(), daemon.namePrefix + number, daemon.node.processMap(number), self)
                .startedBy(
                        order,
                        fence.localMembers().size() > allowed.size()
                                || order.oversubscribed().contains(self));
        Duration limit = order.fenceTimeoutMillis() == 0 ? Jobs.FOREVER : Duration.ofMillis(order.fenceTimeoutMillis());
        WorldFences own = new WorldFences(daemon.node, number, fence, limit, report -> report(report));
        fences = Optional.of(own);
        WorldServices services = new WorldServices(own, uplink, processes, report -> report(report));
        Reaper ofRanks = daemon.reaperOf(number);
        reaper = Optional.of(ofRanks);

        Map<String, String> ofHost = RankEnvironment.ofHost(order.environment(), daemon.context);
        Map<Integer, Map<String, String>> admissions = admit(layout, services, ofRanks.folder());
        for (Map.Entry<Integer, Map<String, String>> admission : admissions.entrySet()) {
            int rank = admission.getKey();
            Program program = order.programs().get(layout.programOf(rank));
            // Each layer replaces those before it.
            Map<String, String> environment = new LinkedHashMap<>(
                    order.whyNoPmix().isEmpty() ? PmixServer.defaults(layout) : Map.<String, String>of());
            environment.putAll(ofHost);
            environment.putAll(SlurmGpus.ofRank(ofHost, layout.map().localRank(rank)));
            environment.putAll(ThisProcess.variables(program.variables()));
            if (order.parent().exists()) {
                // The parent's library may have passed on its own.
                environment.keySet().removeIf(name -> RankEnvironment.isOfServer(name));
            }
            environment.putAll(admission.getValue());
            environment.putAll(
                    RankEnvironment.identity(layout, rank, admissions.size(), ofHost.containsKey("SLURM_JOB_ID")));
            bind(rank, order.cpus().get(rank), allowed);
            startRank(rank, program, environment, ofRanks)
                    .ifPresent(process -> running.add(process.watch(
                            order.prompts() && rank == 0,
                            ending -> services.exited(rank, ending),
                            () -> closed || (stopped && ofRanks.hasStoppedRanks()))));
        }
    }

    /** Returns the variables by which each rank gets in. libpmix must know all of them before the first one fences. */
    private Map<Integer, Map<String, String>> admit(JobLayout layout, RankServices services, Path folder)
            throws IOException {
        Pmi1Server pmi = Pmi1Server.start(layout, services);
        undoing.push(() -> pmi.close());
        Map<String, String> ofAll = new LinkedHashMap<>(daemon.context.forJavaRanks(number));
        ofAll.put(Reaper.MARK, "" + folder);
        Map<Integer, Map<String, String>> byPmix = Map.of();
        if (order.whyNoPmix().isEmpty()) {
            byPmix = daemon.pmix(layout).admit(layout, folder, services);
        } else {
            OwnUserListener off = PmixOff.listen(order.whyNoPmix(), services);
            undoing.push(() -> off.close());
            ofAll.putAll(PmixOff.variables(off.port()));
        }
        Map<Integer, Map<String, String>> admissions = new LinkedHashMap<>();
        for (int rank : layout.localRanks()) {
            Map<String, String> own = new LinkedHashMap<>(ofAll);
            own.putAll(pmi.admit(rank));
            own.putAll(byPmix.getOrDefault(rank, Map.of()));
            admissions.put(rank, own);
        }
        return admissions;
    }

    /** The rank inherits this thread's CPUs. */
    private static void bind(int rank, Ranks cpus, Ranks allowed) throws IOException {
        if (!ThisProcess.bind(cpus.isEmpty() ? allowed : cpus)) {
            throw new IOException("cannot bind rank " + rank + " to CPUs " + cpus + ", as the host allows only "
                    + allowed + "; see --topology");
        }
    }

    /** Synchronized, so that no rank starts after the reaper has ended or suspended the others. */
    private synchronized Optional<RankProcess> startRank(
            int rank, Program program, Map<String, String> environment, Reaper ofRanks) throws IOException {
        try {
            while (suspended && !stopped) {
                wait();
            }
        } catch (InterruptedException e) {
            throw new IOException(e);
        }
        if (stopped) {
            return Optional.empty();
        }
        boolean reads = rank == 0 && !order.parent().exists();
        Descriptor stdin = reads ? feed() : Descriptor.NOTHING;
        try {
            RankProcess process = WorkingDirectory.within(
                    program.directory(),
                    () -> RankProcess.start(rank, program.command(), environment, stdin, ofRanks, uplink));
            processes.put(rank, process);
            return Optional.of(process);
        } catch (SystemException e) {
            throw new Refusal(
                    e.isNotFound() ? Status.NOT_FOUND : Status.CANNOT_EXECUTE,
                    "cannot run '" + Raw.toText(program.command().get(0)) + "': " + e.getMessage());
        } finally {
            if (reads) {
                stdin.close();
            }
        }
    }

    /** Returns the end of a pipe that rank 0 reads. */
    private Descriptor feed() throws SystemException {
        Descriptor.Pipe pipe = Descriptor.pipe();
        undoing.push(() -> input.add(ByteBuffer.allocate(0)));
        Background.start("input", () -> {
            try {
                for (ByteBuffer bytes = nextInput(); bytes.hasRemaining(); bytes = nextInput()) {
                    pipe.writing().write(Records.toArray(bytes));
                }
            } catch (SystemException rankHasClosedIt) {
                // It is not asked for more, so the client reads no more.
            }
            pipe.writing().close();
        });
        return pipe.reading();
    }

    private ByteBuffer nextInput() throws InterruptedException {
        uplink.send(new Report.InputWanted());
        return input.take();
    }

    void obey(Order next) {
        if (next instanceof Order.Input piece) {
            input.add(piece.bytes());
        } else if (next instanceof Order.Credit credit) {
            uplink.credit(credit.weight());
        } else if (next instanceof Order.Answer answer) {
            uplink.answer(answer.number(), answer.reply());
        } else if (next instanceof Order.Signal signal) {
            // A signal that comes while the ranks are starting waits for the last of them.
            var unused = started.thenRun(() -> processes.values().forEach(process -> process.signal(signal.number())));
        } else if (next instanceof Order.Suspend suspension) {
            inTurn(() -> suspend(suspension.suspended()));
        } else if (next instanceof Order.Stop) {
            inTurn(() -> stop());
        }
    }

    /** These wait for a rank's start, which a stalled file system can hold up. Other worlds' orders must not wait too. */
    private void inTurn(Background.Task task) {
        lastOrder = lastOrder.thenCompose(unused -> Background.run("order", task));
    }

    synchronized void suspend(boolean isSuspended) {
        suspended = isSuspended;
        reaper.ifPresent(own -> own.suspendRanks(isSuspended));
        notifyAll();
    }

    /** Follows the end of another world. */
    void forget(int world) {
        fences.ifPresent(own -> own.forget(world));
    }

    private void report(Report report) {
        if (!stopped || report instanceof Report.Opened) {
            uplink.send(report);
        }
    }

    private synchronized void stop() {
        if (!stopped) {
            stopped = true;
            reaper.ifPresent(own -> own.stopRanks());
            notifyAll();
        }
    }

    /** Ends the ranks and all that they have started, and removes their folder. */
    void close() throws IOException {
        CompletableFuture<?> exited = started.thenCompose(unused -> CompletableFuture.allOf(processes.values().stream()
                .<CompletableFuture<?>>map(process -> process.exited())
                .toArray(count -> new CompletableFuture<?>[count])));
        if (!exited.isDone()) {
            stop();
        }
        stopped = true;
        exited.<Boolean>thenApply(unused -> true)
                .completeOnTimeout(false, 3, SECONDS)
                .join();
        if (reaper.isPresent()) {
            daemon.reaper.dismiss(reaper.orElseThrow());
        }
        closed = true;
        uplink.close();
        fences.ifPresent(own -> own.close());
        for (Background.Task step = undoing.poll(); step != null; step = undoing.poll()) {
            Background.loudly(step);
        }
    }
}
