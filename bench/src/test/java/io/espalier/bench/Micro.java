package io.espalier.bench;

import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.fence.FenceEffect;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.GroupMembers;
import io.espalier.core.fence.TreeFence;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Payload;
import io.espalier.core.node.Envelope;
import io.espalier.core.routing.Router;
import io.espalier.core.routing.Routing;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.Frames;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The parts of a fence that are not the kernel's, for 16 nodes of 1 KiB, and a hop among a million. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
public class Micro {
    private static final int NODES = 16;
    private static final int MANY = 1_000_000;

    private final Payload payload = Payload.wrap(new byte[1024]);
    private final Layout flat = new Layout(Shape.flat().tree(NODES), Release.TREE);
    private final List<TreeFence> fences = IntStream.range(0, NODES)
            .mapToObj(node -> new TreeFence(node, flat, GroupMembers.onePerNode(NODES), Long.MAX_VALUE))
            .toList();
    private final Router router = Router.ofDaemon(
            Routing.TREE,
            ProcessName.daemon(0, 0),
            new Layout(Shape.radix(64).tree(MANY), Release.TREE),
            Ranks.of(),
            Ranks.of());
    private final Frame decision = new Frame.Post(new Envelope(0, 0, round()));
    private final byte[] encoded = Frames.encode(decision);

    /** The outcomes of all rounds so far. */
    long told;

    private int target;

    /** One round at all nodes. Returns its decision. */
    @Benchmark
    public final Message round() {
        Message last = null;
        for (int node = 0; node < NODES; node++) {
            last = react(node, new FenceInput.Enter(node, payload));
        }
        return last;
    }

    /** Delivers at once what follows from the input, and returns the last message of it. */
    private Message react(int node, Input input) {
        Message last = null;
        for (Effect effect : fences.get(node).react(input)) {
            if (effect instanceof Effect.Send send) {
                Message later = react(send.to(), new Input.Receive(node, send.message()));
                last = later == null ? send.message() : later;
            } else if (effect instanceof FenceEffect.Tell) {
                told++;
            }
        }
        return last;
    }

    @Benchmark
    public byte[] encodeDecision() {
        return Frames.encode(decision);
    }

    @Benchmark
    public Frame decodeDecision() {
        return Frames.decode(encoded, NODES);
    }

    @Benchmark
    public Optional<ProcessName> nextHop() {
        target = (target + 7919) % MANY;
        return router.nextHop(ProcessName.daemon(0, target));
    }
}
