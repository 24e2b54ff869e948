package io.espalier.launch.local;

import io.espalier.core.Ranks;
import io.espalier.launch.TraceFiles;
import io.espalier.launch.local.ClusterPlan.Fault;
import io.espalier.launch.start.DaemonJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Runs fences between processes on loopback, round by round, and records their trace. */
public final class LocalCluster {
    static final Duration GRACE = Duration.ofSeconds(2);

    /** For a JVM to start, connect or exit on a busy machine. Round 1 gets at least this as its timeout. */
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private final ClusterPlan plan;
    private final Path folder;
    private final List<WorkerProcess> workers = new CopyOnWriteArrayList<>();
    private final List<WorkerProcess> running = new ArrayList<>();

    private final String secret = WorkerProcess.newSecret();

    /** In a named tree: the port of the node that speaks for all, which is a restarted process's seed. */
    private String seedPort = "";

    /** How a round ended at each node that was running, and at the one that speaks for all. */
    public record Round(int number, CallResult result, Map<Integer, CallResult> answers) {

        public Ranks nodesThatSaw(String outcome) {
            return Ranks.of(answers.entrySet().stream()
                    .filter(answer -> answer.getValue().outcome().equals(outcome))
                    .mapToInt(answer -> answer.getKey()));
        }
    }

    /** The processes broke a guarantee that a trace cannot show. */
    public static final class Violation extends Exception {
        private static final long serialVersionUID = 1;

        Violation(String message) {
            super(message);
        }
    }

    private LocalCluster(ClusterPlan plan, Path folder) {
        this.plan = plan;
        this.folder = folder;
    }

    /** Carries out the plan and writes all nodes' steps to {@code trace}. No process outlives the call. */
    public static void run(ClusterPlan plan, Path trace, Consumer<Round> onRound)
            throws IOException, InterruptedException, Violation {
        LocalCluster cluster = new LocalCluster(plan, Files.createTempDirectory("espalier-cluster"));
        // A frozen worker would not notice that its parent has gone.
        Thread onSignal = new Thread(cluster::cleanUp);
        Runtime.getRuntime().addShutdownHook(onSignal);
        try {
            cluster.start();
            for (int number = 1; number <= plan.rounds(); number++) {
                onRound.accept(cluster.round(number));
            }
            cluster.dismiss();
        } finally {
            try {
                cluster.workers.forEach(WorkerProcess::kill);
                cluster.collect(trace);
            } finally {
                cluster.cleanUp();
            }
        }
    }

    private void start() throws IOException, InterruptedException, Violation {
        for (int id = 0; id < plan.nodes(); id++) {
            running.add(startWorker(id));
        }
        if (!plan.isNamed()) {
            WorkerProcess.introduce(running);
            return;
        }
        // One by one, so that each gets its number as its id.
        List<String> ports = new ArrayList<>();
        for (WorkerProcess worker : running) {
            ports.add(worker.join(secret, ports.isEmpty() ? "0" : ports.get(0)));
        }
        seedPort = ports.get(speaker());
        regroup();
    }

    private WorkerProcess startWorker(int id) throws IOException {
        Integer standbys = plan.standbys();
        WorkerProcess worker = WorkerProcess.start(
                id,
                DaemonJvm.OPTIONS,
                Worker.class,
                List.of(
                        plan.nodes(),
                        plan.shape(),
                        plan.release(),
                        plan.bytes(),
                        traceOf(workers.size()),
                        standbys != null ? standbys : plan.isNamed() ? 0 : -1));
        workers.add(worker);
        return worker;
    }

    /** Returns the lowest node that never fails. One that is only absent has not failed. */
    private int speaker() {
        Fault fault = plan.fault();
        return fault != null && fault.node() == 0 && fault.kind() != Fault.Kind.ABSENT ? 1 : 0;
    }

    /** If the tree has ended, the nodes keep their last view, whose rounds then show that. */
    private void regroup() throws IOException, InterruptedException, Violation {
        for (WorkerProcess worker : running) {
            worker.tell(Worker.REGROUP + running.size());
        }
        for (WorkerProcess worker : running) {
            if (worker.hear(PATIENCE.multipliedBy(2)).isEmpty()) {
                throw new Violation("EveryCallReturns: the regroup of node " + worker.id + " did not end");
            }
        }
    }

    /** Follows the round in which the fault has struck. */
    private void recover(Fault fault) throws IOException, InterruptedException, Violation {
        if (fault.kind() == Fault.Kind.RESTART) {
            WorkerProcess again = startWorker(fault.node());
            again.join(secret, seedPort);
            running.add(again);
        }
        if (fault.kind() != Fault.Kind.ABSENT) {
            regroup();
        }
    }

    private Round round(int number) throws IOException, InterruptedException, Violation {
        Duration timeout = number == 1 && plan.timeout().compareTo(PATIENCE) < 0 ? PATIENCE : plan.timeout();
        List<WorkerProcess> late = new ArrayList<>();
        Fault fault = plan.fault();
        if (fault != null && number == Fault.ROUND + 1 && plan.isNamed()) {
            recover(fault);
        } else if (fault != null && number == Fault.ROUND) {
            WorkerProcess victim = workers.get(fault.node());
            running.remove(victim);
            switch (fault.kind()) {
                case ABSENT -> late.add(victim);
                case KILL, RESTART -> victim.kill();
                case STOP -> victim.freeze();
            }
        }
        Map<Integer, CallResult> answers = new TreeMap<>();
        enter(running, timeout, answers);
        enter(late, timeout, answers);
        running.addAll(late);
        return new Round(number, Optional.ofNullable(answers.get(speaker())).orElseThrow(), answers);
    }

    private static void enter(List<WorkerProcess> entering, Duration timeout, Map<Integer, CallResult> answers)
            throws IOException, InterruptedException, Violation {
        for (WorkerProcess worker : entering) {
            worker.tell(timeout);
        }
        for (WorkerProcess worker : entering) {
            Optional<String> line = worker.hear(timeout.plus(GRACE).plus(PATIENCE));
            if (line.isEmpty()) {
                throw new Violation("EveryCallReturns: the call of node " + worker.id + " did not end");
            }
            CallResult answer = CallResult.parse(line.get());
            if (answer.outcome().equals(CallResult.WRONG_DATA)) {
                throw new Violation("ExactData: node " + worker.id + " got other data than was contributed");
            }
            answers.put(worker.id, answer);
        }
    }

    private void dismiss() throws IOException, InterruptedException {
        // The others would wait for a frozen node to read their last words.
        workers.stream().filter(worker -> !running.contains(worker)).forEach(WorkerProcess::kill);
        for (WorkerProcess worker : running) {
            worker.dismiss();
        }
        for (WorkerProcess worker : running) {
            worker.awaitExit(PATIENCE);
        }
    }

    private void collect(Path trace) throws IOException {
        TraceFiles.join(
                IntStream.range(0, workers.size())
                        .<Path>mapToObj(process -> traceOf(process))
                        .toList(),
                trace);
    }

    private void cleanUp() {
        for (int process = 0; process < workers.size(); process++) {
            workers.get(process).kill();
            traceOf(process).toFile().delete();
        }
        folder.toFile().delete();
    }

    private Path traceOf(int process) {
        return folder.resolve(process + ".jsonl");
    }
}
