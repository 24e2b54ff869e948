package io.espalier.cli;

import io.espalier.core.Shape;
import io.espalier.kit.sim.LargeFence;
import io.espalier.kit.sim.TimedLinks;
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

    // The overhead and the bandwidth are Node's own, as docs/figures.md measures them.

    @Option(names = "--latency", paramLabel = "US", description = "A link's delay in microseconds. Default: 10.")
    double latency = 10;

    @Option(names = "--overhead", paramLabel = "US", description = "What each end spends on a message. Default: 8.")
    double overhead = 8;

    @Option(names = "--bandwidth", paramLabel = "MB/S", description = "Into or out of one node. Default: 1200.")
    double bandwidth = 1200;

    @Override
    public Integer call() {
        long start = System.nanoTime();
        LargeFence.Result fence =
                LargeFence.run(shape, nodes, bytes, new TimedLinks.Costs(latency, overhead, bandwidth));
        double seconds = secondsSince(start);
        boolean completed = fence.completed() == nodes;
        say(String.format(
                Locale.ROOT,
                "%,d of %,d nodes completed, after %,d messages, %,d hops and %,.3f simulated ms. That took %.2f s.",
                fence.completed(),
                nodes,
                fence.messages(),
                fence.hops(),
                fence.micros() / 1000,
                seconds));
        sayJson(object().put("outcome", completed ? "completed" : "incomplete")
                .put("messages", fence.messages())
                .put("hops", fence.hops())
                .put("simulated_us", Math.round(fence.micros()))
                .put("seconds", seconds));
        return completed ? Exit.OK : Exit.VIOLATED;
    }
}
