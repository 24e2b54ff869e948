package io.espalier.launch.daemon;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.espalier.core.ProcessMap;
import io.espalier.core.Ranks;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Records;
import io.espalier.launch.control.Report;
import io.espalier.launch.control.Status;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.Descriptor;
import io.espalier.launch.os.Raw;
import io.espalier.launch.os.SystemException;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.os.Warden;
import io.espalier.launch.pmi.JobLayout;
import io.espalier.launch.pmi.Pmi1Server;
import io.espalier.launch.pmix.Libpmix;
import io.espalier.launch.pmix.PmixOff;
import io.espalier.launch.pmix.PmixServer;
import io.espalier.node.Fence;
import io.espalier.node.Node;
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

/** One host's part of the job: it starts the two servers and the ranks, and ends them. */
final class LocalJob {
    private final Node node;
    private final Site site;
    private final Warden warden;
    private final Uplink uplink;
    private final Map<Integer, RankProcess> processes = new ConcurrentHashMap<>();
    private final BlockingQueue<ByteBuffer> input = new LinkedBlockingQueue<>();

    private volatile Optional<PmixServer> pmix = Optional.empty();
    private volatile boolean stopped;

    /**
     * What the daemon knows before the job comes.
     *
     * @param name the job's name in PMI, which no other job has
     * @param variables for every rank
     */
    record Site(String name, boolean srun, Optional<Libpmix> libpmix, Map<String, String> variables) {}

    /** The host cannot run the job. */
    private static final class Refusal extends IOException {
        private static final long serialVersionUID = 1;

        final int status;

        Refusal(int status, String why) {
            super(why);
            this.status = status;
        }
    }

    LocalJob(Node node, Site site, Warden warden, Uplink uplink) {
        this.node = node;
        this.site = site;
        this.warden = warden;
        this.uplink = uplink;
    }

    /** Returns when the ranks have ended and their output has been sent. */
    void run(Order.Start job) {
        List<CompletableFuture<?>> running = new ArrayList<>();
        try {
            start(job, node.job(Jobs.JOB, Jobs.FOREVER).join(), running);
        } catch (IOException e) {
            int status = e instanceof Refusal refusal ? refusal.status : Status.BROKEN;
            report(new Report.Failed(status, String.valueOf(e.getMessage())));
        }
        running.forEach(rank -> rank.join());
        uplink.send(new Report.Drained());
    }

    private void start(Order.Start job, Fence fence, List<CompletableFuture<?>> running) throws IOException {
        try {
            ThisProcess.enter(job.directory());
        } catch (SystemException e) {
            throw new IOException("cannot enter " + Raw.toText(job.directory()) + ": " + e.getMessage(), e);
        }
        ProcessMap map = node.processMap(Jobs.JOB);
        Duration limit = job.fenceTimeoutMillis() == 0 ? Jobs.FOREVER : Duration.ofMillis(job.fenceTimeoutMillis());
        Supervisor supervisor =
                new Supervisor(new JobFences(node, fence, limit, this::report), processes, this::report);
        List<String> hosts = new ArrayList<>();
        for (int host = 0; host < node.nodeMap().size() - 1; host++) {
            hosts.add(node.nodeMap().host(host));
        }
        JobLayout layout = new JobLayout(site.name(), hosts, map, node.id() - 1, List.of(map.size()), job.cpus(), false);
        Pmi1Server pmi = Pmi1Server.start(layout, supervisor);
        if (job.pmix()) {
            pmix = Optional.of(
                    PmixServer.start(site.libpmix().orElseThrow(), node, layout, warden.folder(), supervisor));
        }
        Map<String, String> shared =
                RankEnvironment.of(ThisProcess.variables(job.environment()), ThisProcess.environment(), site.srun());
        shared.putAll(site.variables());
        if (!job.pmix()) {
            shared.putAll(PmixOff.variables("a host has no libpmix that fits", supervisor));
        }
        shared.put("ESPALIER_TMPDIR", "" + warden.folder());
        shared.put("ESPALIER_SIZE", "" + map.size());
        // libpmix must know all local ranks before the first one fences.
        Map<Integer, Map<String, String>> admissions = new LinkedHashMap<>();
        for (int rank : fence.localMembers()) {
            Map<String, String> own = new LinkedHashMap<>(pmi.admit(rank));
            own.putAll(pmix.isPresent() ? pmix.orElseThrow().admit(rank) : Map.<String, String>of());
            own.put("ESPALIER_RANK", "" + rank);
            own.put("ESPALIER_LOCAL_RANK", "" + map.localRank(rank));
            admissions.put(rank, own);
        }
        Ranks allowed = ThisProcess.cpus();
        for (Map.Entry<Integer, Map<String, String>> admission : admissions.entrySet()) {
            int rank = admission.getKey();
            Map<String, String> environment = new LinkedHashMap<>(shared);
            environment.putAll(admission.getValue());
            startRank(job, rank, environment, allowed)
                    .ifPresent(process -> running.add(process.watch(
                            job.prompts() && rank == 0,
                            ending -> supervisor.exited(rank, ending),
                            text -> supervisor.note(text))));
        }
    }

    /** Synchronized with {@link #stop}, so that no rank starts after the warden has ended the others. */
    private synchronized Optional<RankProcess> startRank(
            Order.Start job, int rank, Map<String, String> environment, Ranks allowed) throws IOException {
        if (stopped) {
            return Optional.empty();
        }
        // The rank inherits this thread's CPUs.
        Ranks cpus = job.cpus().get(rank).isEmpty() ? allowed : job.cpus().get(rank);
        if (!ThisProcess.bind(cpus)) {
            throw new IOException("cannot bind rank " + rank + " to CPUs " + cpus + ", as the host allows only "
                    + allowed + "; see --topology");
        }
        Descriptor stdin = rank == 0 ? feed() : Descriptor.NOTHING;
        try {
            RankProcess process = RankProcess.start(rank, job.command(), environment, stdin, warden, uplink);
            processes.put(rank, process);
            return Optional.of(process);
        } catch (SystemException e) {
            throw new Refusal(
                    e.isNotFound() ? Status.NOT_FOUND : Status.CANNOT_EXECUTE,
                    "cannot run '" + Raw.toText(job.command().get(0)) + "': " + e.getMessage());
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

    void alert() {
        processes.values().forEach(RankProcess::alert);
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
            warden.stopRanks();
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
