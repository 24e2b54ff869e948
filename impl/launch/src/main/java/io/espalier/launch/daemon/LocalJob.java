package io.espalier.launch.daemon;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.espalier.core.NodeMap;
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
import io.espalier.launch.pmi.JobLayout;
import io.espalier.launch.pmi.Pmi1Server;
import io.espalier.launch.pmix.Libpmix;
import io.espalier.launch.pmix.PmixOff;
import io.espalier.launch.pmix.PmixServer;
import io.espalier.launch.start.SlurmGpus;
import io.espalier.node.Fence;
import io.espalier.node.Node;
import io.espalier.placement.Topology;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;

/** One host's part of the job: it starts the two servers and the ranks, and ends them. */
final class LocalJob {
    private final Node node;
    private final DaemonContext context;
    private final Reaper reaper;
    private final Uplink uplink;
    private final Map<Integer, RankProcess> processes = new ConcurrentHashMap<>();
    private final BlockingQueue<ByteBuffer> input = new LinkedBlockingQueue<>();
    private final CompletableFuture<Preparation> preparation = new CompletableFuture<>();
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();

    private volatile Optional<PmixServer> pmix = Optional.empty();
    private volatile boolean stopped;

    /** The host cannot run the job. */
    private static final class Refusal extends IOException {
        private static final long serialVersionUID = 1;

        final int status;

        Refusal(int status, String why) {
            super(why);
            this.status = status;
        }
    }

    LocalJob(Node node, DaemonContext context, Reaper reaper, Uplink uplink) {
        this.node = node;
        this.context = context;
        this.reaper = reaper;
        this.uplink = uplink;
    }

    void prepare(Order.Prepare order) {
        try {
            String hardware = order.hardware() ? Topology.discover().encode() : "";
            Preparation made = Preparation.of(order, context);
            preparation.complete(made);
            report(new Report.Ready(made.libpmix().map(Libpmix::version).orElse(""), hardware));
        } catch (IOException e) {
            refuse(e);
        }
    }

    /** Returns when the ranks have ended and their output has been sent. */
    void run(Order.Start job) {
        List<CompletableFuture<?>> running = new ArrayList<>();
        try {
            Fence fence = node.job(Jobs.JOB, Jobs.FOREVER).join();
            if (!fence.localMembers().isEmpty()) {
                start(job, fence, running);
            }
        } catch (IOException e) {
            refuse(e);
        }
        started.complete(true);
        running.forEach(rank -> rank.join());
        uplink.send(new Report.Drained());
    }

    private void refuse(IOException problem) {
        int status = problem instanceof Refusal refusal ? refusal.status : Status.BROKEN;
        report(new Report.Failed(status, String.valueOf(problem.getMessage())));
    }

    private void start(Order.Start job, Fence fence, List<CompletableFuture<?>> running) throws IOException {
        Preparation prepared = preparation.join();
        Ranks allowed = ThisProcess.cpus();
        Ranks ranks = fence.localMembers();
        JobLayout layout = layout(job, ranks.size() > allowed.size());
        Duration limit = job.fenceTimeoutMillis() == 0 ? Jobs.FOREVER : Duration.ofMillis(job.fenceTimeoutMillis());
        Supervisor supervisor =
                new Supervisor(new JobFences(node, fence, limit, this::report), processes, this::report);
        Pmi1Server pmi = Pmi1Server.start(layout, supervisor);
        Map<String, String> ofAll = new LinkedHashMap<>(context.variables());
        ofAll.put(Reaper.MARK, "" + reaper.folder());
        if (job.whyNoPmix().isEmpty()) {
            pmix = Optional.of(
                    PmixServer.start(prepared.libpmix().orElseThrow(), node, layout, reaper.folder(), supervisor));
        } else {
            ofAll.putAll(PmixOff.variables(job.whyNoPmix(), supervisor));
        }
        // libpmix must know all local ranks before the first one fences.
        Map<Integer, Map<String, String>> admissions = new LinkedHashMap<>();
        boolean underSlurm = prepared.environment().containsKey("SLURM_JOB_ID");
        for (int rank : ranks) {
            Map<String, String> own = new LinkedHashMap<>(ofAll);
            own.putAll(pmi.admit(rank));
            own.putAll(pmix.isPresent() ? pmix.orElseThrow().admit(rank) : Map.<String, String>of());
            own.putAll(RankEnvironment.identity(layout, rank, ranks.size(), underSlurm));
            admissions.put(rank, own);
        }
        for (Map.Entry<Integer, Map<String, String>> admission : admissions.entrySet()) {
            int rank = admission.getKey();
            Program program = prepared.programs().get(layout.programOf(rank));
            // Each layer replaces those before it.
            Map<String, String> environment = new LinkedHashMap<>();
            pmix.ifPresent(server -> environment.putAll(server.defaults()));
            environment.putAll(prepared.environment());
            environment.putAll(
                    SlurmGpus.ofRank(prepared.environment(), layout.map().localRank(rank)));
            environment.putAll(ThisProcess.variables(program.variables()));
            environment.putAll(admission.getValue());
            bind(rank, job.cpus().get(rank), allowed);
            startRank(rank, program, environment)
                    .ifPresent(process -> running.add(process.watch(
                            job.prompts() && rank == 0,
                            ending -> supervisor.exited(rank, ending),
                            () -> stopped && reaper.hasStoppedRanks())));
        }
    }

    private JobLayout layout(Order.Start job, boolean moreRanksThanCpus) {
        NodeMap nodes = node.nodeMap();
        return new JobLayout(
                context.name(),
                IntStream.range(0, nodes.size() - 1).mapToObj(nodes::host).toList(),
                node.processMap(Jobs.JOB),
                node.id() - 1,
                job.programSizes(),
                job.cpus(),
                moreRanksThanCpus || job.oversubscribed().contains(node.id()));
    }

    /** The rank inherits this thread's CPUs. */
    private static void bind(int rank, Ranks cpus, Ranks allowed) throws IOException {
        if (!ThisProcess.bind(cpus.isEmpty() ? allowed : cpus)) {
            throw new IOException("cannot bind rank " + rank + " to CPUs " + cpus + ", as the host allows only "
                    + allowed + "; see --topology");
        }
    }

    /** Synchronized, so that no rank starts after the reaper has ended or suspended the others. */
    private synchronized Optional<RankProcess> startRank(int rank, Program program, Map<String, String> environment)
            throws IOException {
        if (stopped) {
            return Optional.empty();
        }
        try {
            ThisProcess.enter(program.directory());
        } catch (SystemException e) {
            throw new IOException("cannot enter " + Raw.toText(program.directory()) + ": " + e.getMessage(), e);
        }
        Descriptor stdin = rank == 0 ? feed() : Descriptor.NOTHING;
        try {
            RankProcess process = RankProcess.start(rank, program.command(), environment, stdin, reaper, uplink);
            processes.put(rank, process);
            return Optional.of(process);
        } catch (SystemException e) {
            throw new Refusal(
                    e.isNotFound() ? Status.NOT_FOUND : Status.CANNOT_EXECUTE,
                    "cannot run '" + Raw.toText(program.command().get(0)) + "': " + e.getMessage());
        } finally {
            if (rank == 0) {
                stdin.close();
            }
        }
    }

    /** Returns the end of a pipe that rank 0 reads. */
    private Descriptor feed() throws SystemException {
        Descriptor.Pipe pipe = Descriptor.pipe();
        Background.start("input", () -> {
            try {
                for (ByteBuffer bytes = input.take(); bytes.hasRemaining(); bytes = input.take()) {
                    pipe.writing().write(Records.toArray(bytes));
                    uplink.send(new Report.InputTaken());
                }
            } catch (SystemException rankHasClosedIt) {
                // With no word of this piece, the launcher reads no more.
            }
            pipe.writing().close();
        });
        return pipe.reading();
    }

    /** A signal that comes while the ranks are starting waits for the last of them. */
    void signal(int number) {
        var unused = started.thenRun(() -> processes.values().forEach(process -> process.signal(number)));
    }

    synchronized void whileSuspended(Runnable wait) {
        reaper.suspendRanks(true);
        wait.run();
        reaper.suspendRanks(false);
    }

    void takeInput(ByteBuffer bytes) {
        input.add(bytes);
    }

    private void report(Report report) {
        if (!stopped) {
            uplink.send(report);
        }
    }

    synchronized void stop() {
        if (!stopped) {
            stopped = true;
            reaper.stopRanks();
        }
    }

    /** Ends the ranks, and then has libpmix remove what they leave. It takes at most 4 s. */
    void close() {
        stop();
        CompletableFuture.allOf(processes.values().stream()
                        .<CompletableFuture<?>>map(RankProcess::exited)
                        .toArray(count -> new CompletableFuture<?>[count]))
                .<Boolean>thenApply(unused -> true)
                .completeOnTimeout(false, 3, SECONDS)
                .join();
        pmix.ifPresent(server -> Background.run("pmix-close", () -> server.close())
                .completeOnTimeout(false, 1, SECONDS)
                .join());
    }
}
