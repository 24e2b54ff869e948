package io.espalier.cli;

import io.espalier.core.Shape;
import io.espalier.kit.sim.LargeFence;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "simulate", sortOptions = false, description = "Run one fence of many nodes over simulated links.")
final class SimulateCommand extends Subcommand {
    @Option(names = "--nodes", required = true, paramLabel = "N", description = "Up to 2,000,000.")
    int nodes;

    @Option(names = "--shape", paramLabel = "S", description = "radix:K, binomial, slurm:W or flat. Default: radix:64.")
    Shape shape = Shape.radix(64);

    @Option(names = "--bytes", paramLabel = "B", description = "What each node brings. Default: 0, a barrier.")
    int bytes;

    @Override
    public Integer call() {
        long start = System.nanoTime();
        LargeFence.Result fence = LargeFence.run(shape, nodes, bytes);
        double seconds = secondsSince(start);
        boolean completed = fence.completed() == nodes;
        say(String.format(
                Locale.ROOT,
                "%,d of %,d nodes completed, after %,d messages and %,d hops. That took %.2f s.",
                fence.completed(),
                nodes,
                fence.messages(),
                fence.hops(),
                seconds));
        sayJson(object().put("outcome", completed ? "completed" : "incomplete")
                .put("messages", fence.messages())
                .put("hops", fence.hops())
                .put("seconds", seconds));
        return completed ? Exit.OK : Exit.VIOLATED;
    }
}
