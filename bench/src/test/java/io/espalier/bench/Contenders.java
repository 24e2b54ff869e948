package io.espalier.bench;

import io.espalier.core.Shape;
import io.espalier.launch.local.Benchmark;
import io.espalier.launch.local.TimedNode;
import java.util.Map;

/** Times one of the contenders on the JVM: {@code NAME NODES BYTES ROUNDS WARMUP}. It prints what peers.sh prints. */
public final class Contenders {
    private static final Map<String, Class<?>> BY_NAME = Map.of(
            "node",
            TimedNode.class,
            "nio",
            BareNio.class,
            "jgroups",
            JGroupsBarrier.class,
            "allreduce",
            Sums.Reduced.class,
            "gather-add",
            Sums.GatheredAndAdded.class,
            "node-burst",
            Bursts.OfNode.class,
            "jgroups-burst",
            Bursts.OfJGroups.class);

    private Contenders() {}

    public static void main(String[] arguments) throws Exception {
        Benchmark benchmark = new Benchmark(
                Integer.parseInt(arguments[1]),
                Shape.flat(),
                Integer.parseInt(arguments[2]),
                Integer.parseInt(arguments[3]),
                Integer.parseInt(arguments[4]));
        benchmark.check();
        Benchmark.Result result = benchmark.run(BY_NAME.get(arguments[0]));
        System.out.printf(
                "{\"peer\":\"%s\",\"nodes\":%d,\"bytes\":%d,\"rounds\":%d,\"median_us\":%d,\"p99_us\":%d}%n",
                arguments[0],
                benchmark.nodes(),
                benchmark.bytes(),
                benchmark.rounds(),
                result.medianMicros(),
                result.p99Micros());
    }
}
