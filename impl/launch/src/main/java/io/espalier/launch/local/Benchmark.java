package io.espalier.launch.local;

import io.espalier.core.Shape;
import io.espalier.launch.local.LocalCluster.Violation;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Times fences between processes on loopback. A sample is one process's time in one round. */
public record Benchmark(int nodes, Shape shape, int bytes, int rounds, int warmUp) {
    private static final int MOST_ROUNDS = 1_000_000;
    private static final int MOST_SAMPLES = 10_000_000;

    /** A process that cannot finish ends by its own timeout. */
    private static final Duration PATIENCE = Duration.ofDays(1);

    /** Percentiles of all samples, by nearest rank. */
    public record Result(long medianMicros, long p99Micros) {}

    /** Throws {@link IllegalArgumentException} if it cannot be carried out. */
    public void check() {
        ClusterPlan.checkSize(nodes, bytes);
        int most = Math.min(MOST_ROUNDS, MOST_SAMPLES / nodes);
        ClusterPlan.require(rounds >= 1 && rounds <= most, "the number of rounds must be from 1 to " + most);
        ClusterPlan.require(
                warmUp >= 0 && warmUp <= MOST_ROUNDS, "the warm-up must be from 0 to " + MOST_ROUNDS + " rounds");
    }

    /** Runs the main class, which must call {@link TimedRounds#run}, once for each node. */
    public Result run(Class<?> contender) throws IOException, InterruptedException, Violation {
        List<WorkerProcess> workers = new ArrayList<>();
        try {
            for (int id = 0; id < nodes; id++) {
                workers.add(
                        WorkerProcess.start(id, List.of(), contender, List.of(nodes, shape, bytes, rounds, warmUp)));
            }
            WorkerProcess.introduce(workers);
            List<long[]> times = new ArrayList<>();
            for (WorkerProcess worker : workers) {
                String line = worker.hear(PATIENCE).orElseThrow();
                if (line.equals(CallResult.WRONG_DATA)) {
                    throw new Violation("ExactData: node " + worker.id + " got other data than was contributed");
                }
                times.add(Arrays.stream(line.split(" ", -1))
                        .mapToLong(Long::parseLong)
                        .toArray());
            }
            return summarise(times);
        } finally {
            // The root goes last, or the others would report its loss.
            Collections.reverse(workers);
            workers.forEach(WorkerProcess::kill);
        }
    }

    /** Each process gives its times of entry and exit, round by round, on the clock that all share. */
    static Result summarise(List<long[]> times) throws Violation {
        int rounds = times.get(0).length / 2;
        long[] samples = new long[rounds * times.size()];
        for (int round = 0; round < rounds; round++) {
            long lastIn = Long.MIN_VALUE;
            long firstOut = Long.MAX_VALUE;
            for (int node = 0; node < times.size(); node++) {
                long in = times.get(node)[2 * round];
                long out = times.get(node)[2 * round + 1];
                lastIn = Math.max(lastIn, in);
                firstOut = Math.min(firstOut, out);
                samples[round * times.size() + node] = out - in;
            }
            if (firstOut < lastIn) {
                throw new Violation("Barrier: a node left timed round " + (round + 1) + " before all had entered it");
            }
        }
        Arrays.sort(samples);
        return new Result(percentile(samples, 50), percentile(samples, 99));
    }

    private static long percentile(long[] sortedNanos, int percent) {
        return Math.round(sortedNanos[(int) ((sortedNanos.length * (long) percent + 99) / 100) - 1] / 1000.0);
    }
}
