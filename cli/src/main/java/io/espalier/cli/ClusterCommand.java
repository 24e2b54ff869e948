package io.espalier.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Rejection;
import io.espalier.kit.Validation;
import io.espalier.launch.local.CallResult;
import io.espalier.launch.local.ClusterPlan;
import io.espalier.launch.local.ClusterPlan.Fault;
import io.espalier.launch.local.LocalCluster;
import io.espalier.launch.local.LocalCluster.Round;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.checkerframework.checker.nullness.qual.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "cluster",
        sortOptions = false,
        description = "Run fences between processes on loopback, and judge their trace by the spec.")
final class ClusterCommand extends Subcommand {
    @Option(names = "--nodes", paramLabel = "N", description = "The number of processes. Default: 8.")
    int nodes = 8;

    @Option(names = "--shape", paramLabel = "S", description = "radix:K, binomial, slurm:W or flat. Default: radix:2.")
    Shape shape = Shape.radix(2);

    @Option(names = "--release", paramLabel = "MODE", description = "tree or direct. Default: tree.")
    Release release = Release.TREE;

    @Option(names = "--rounds", paramLabel = "R", description = "The number of fences. Default: 3.")
    int rounds = 3;

    @Option(names = "--bytes", paramLabel = "B", description = "What each node brings to a fence. Default: 1024.")
    int bytes = 1024;

    @Option(
            names = "--timeout",
            paramLabel = "T",
            description = "Each call's timeout. Round 1 includes start-up, and gets at least 60s. Default: 2s.")
    Duration timeout = Duration.ofSeconds(2);

    @Option(
            names = "--fault",
            paramLabel = "KIND:NODE",
            description = "Strike NODE before it enters round 2. KIND is absent, kill, stop or restart.")
    @Nullable
    Fault fault;

    @Option(
            names = "--standbys",
            paramLabel = "K",
            description = "Nodes 1 to K can replace the root. It takes 2 to outlast a loss.")
    @Nullable
    Integer standbys;

    @Option(names = "--trace", paramLabel = "FILE", description = "Keep the trace in this file.")
    @Nullable
    Path keptTrace;

    @Override
    public Integer call() throws IOException, InterruptedException {
        ClusterPlan plan = new ClusterPlan(nodes, shape, release, rounds, bytes, timeout, fault, standbys);
        try {
            plan.check();
        } catch (IllegalArgumentException e) {
            throw new BadInputException(String.valueOf(e.getMessage()));
        }
        if (keptTrace != null) {
            Inputs.requireWritable(keptTrace);
        }
        Path trace = Files.createTempFile("espalier-trace", ".jsonl");
        trace.toFile().deleteOnExit();
        note("Starting " + nodes + " processes on loopback, shape " + shape + ".");
        ObjectNode result = object();
        ArrayNode seen = result.putArray("rounds");
        boolean held = true;
        try {
            LocalCluster.run(plan, trace, round -> report(round, seen.addObject()));
        } catch (LocalCluster.Violation violation) {
            say("Violated: " + violation.getMessage());
            result.put("violation", String.valueOf(violation.getMessage()));
            held = false;
        } finally {
            if (keptTrace != null) {
                Files.write(keptTrace, Files.readAllBytes(trace));
            }
        }
        held &= judge(Validation.of(List.of(trace), /* everyStep= */ true), result);
        sayJson(result);
        return held ? Exit.OK : Exit.VIOLATED;
    }

    private void report(Round round, ObjectNode result) {
        CallResult answer = round.result();
        Ranks unknown = round.nodesThatSaw("unknown");
        result.put("outcome", answer.outcome());
        result.put("members", answer.members());
        addAll(result.putArray("blamed"), answer.blamed());
        addAll(result.putArray("unheard"), answer.unheard());
        String line = String.format(
                Locale.ROOT, "round %-3d %-9s %8.1f ms", round.number(), answer.outcome(), answer.micros() / 1000.0);
        String why = answer.message().isEmpty() ? "" : "  " + answer.message().replaceFirst("^.*?: ", "");
        say(line
                + (answer.members() == nodes ? "" : "  among " + answer.members())
                + why
                + (unknown.isEmpty() ? "" : " (outcome unknown at " + unknown + ")"));
    }

    private boolean judge(Validation trace, ObjectNode result) {
        Optional<Rejection> rejection = trace.rejection();
        result.put("trace", rejection.isEmpty() ? "valid" : "invalid");
        if (rejection.isEmpty()) {
            say("trace accepted by the spec: " + trace.events() + " steps of " + nodes + " nodes");
        } else {
            String why = "line " + rejection.get().place().line() + ": "
                    + rejection.get().property() + ": " + rejection.get().reason();
            say("trace rejected by the spec at " + why);
            result.put("violation", why);
        }
        return rejection.isEmpty();
    }
}
