import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.node.FenceException;
import io.espalier.node.Gathered;
import io.espalier.node.Node;
import io.espalier.node.Reduction;
import io.espalier.node.View;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/** Mini-batch k-means in the plane, which goes on when any of its processes is killed and restarted. */
public final class KMeans {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int K = 4;
    private static final int BATCH = 256;
    // Integers add up to the same bits however they are shared out. A wide range lets one step move a centre.
    private static final long[] POINTS =
            new Random(1).longs(2 * 10_000, 0, 100_000_000).toArray();
    // The state is each cluster's sum of x, sum of y and count, and then the number of steps done.
    private static final int STEP = 3 * K;

    private KMeans() {}

    public static void main(String[] args) {
        String secret = System.getenv("KMEANS_SECRET");
        if (args.length < 4 || secret == null) {
            System.err.println("usage: KMeans NAME PORT STEPS SEED_PORT..., with the secret in KMEANS_SECRET");
            System.exit(2);
        }
        try (Node node = Node.builder(args[0])
                .secret(secret.getBytes(UTF_8))
                .standbys(2)
                .listen(loopback(args[1]))
                .seeds(Arrays.stream(args).skip(3).map(KMeans::loopback).toArray(InetSocketAddress[]::new))
                .start()) {
            // Alone, the founder could finish before the other seeds have joined, and leave them without a tree.
            if (node.id() == 0) {
                node.regroup(args.length - 3, 256, TIMEOUT).join();
            }
            long[] centres = run(node, Integer.parseInt(args[2]), line -> System.out.println(line));
            System.out.println("centres " + Arrays.toString(centres));
        }
    }

    /** Returns x and y of each centre. The caller must then close the node, or a later regroup would wait for it. */
    public static long[] run(Node node, int steps, Consumer<String> log) {
        long[] state = new long[STEP + 1];
        Arrays.setAll(state, i -> i == STEP ? 0 : i % 3 == 2 ? 1 : POINTS[i / 3 * 2 + i % 3]);
        do {
            try {
                // A minimum of 1 lets a process finish even if all the others have.
                View view = node.regroup(1, 256, TIMEOUT).join();
                takeNewest(view, state);
                log.accept("view " + view.number() + " of " + view.names() + ", root "
                        + view.names().get(0) + ", at step " + state[STEP]);
                while (state[STEP] < steps) {
                    long[] sums = view.fence()
                            .allreduce(share(view, state), Reduction.SUM, TIMEOUT)
                            .join();
                    Arrays.setAll(state, i -> i == STEP ? state[i] + 1 : state[i] + sums[i]);
                }
            } catch (CompletionException e) {
                // A failed fence only asks for a new view. After anything else the process should be restarted.
                if (!(e.getCause() instanceof FenceException)) {
                    throw e;
                }
            }
        } while (state[STEP] < steps);
        return centres(state);
    }

    /** A newcomer has no state, and survivors can be one step apart. */
    private static void takeNewest(View view, long[] state) {
        ByteBuffer mine = ByteBuffer.allocate(Long.BYTES * state.length);
        mine.asLongBuffer().put(state);
        Gathered all = view.fence().allgather(mine.array(), TIMEOUT).join();
        for (int rank = 0; rank < view.size(); rank++) {
            ByteBuffer theirs = ByteBuffer.wrap(all.get(rank));
            if (theirs.getLong(Long.BYTES * STEP) > state[STEP]) {
                theirs.asLongBuffer().get(state);
            }
        }
    }

    /** The batch depends only on the step, so any number of processes computes the same sums. */
    private static long[] share(View view, long[] state) {
        int[] batch = new Random(state[STEP]).ints(BATCH, 0, POINTS.length / 2).toArray();
        long[] centres = centres(state);
        long[] sums = new long[STEP];
        for (int i = view.rank(); i < BATCH; i += view.size()) {
            long x = POINTS[2 * batch[i]];
            long y = POINTS[2 * batch[i] + 1];
            int nearest = 0;
            for (int k = 1; k < K; k++) {
                nearest = distance(centres, k, x, y) < distance(centres, nearest, x, y) ? k : nearest;
            }
            sums[3 * nearest] += x;
            sums[3 * nearest + 1] += y;
            sums[3 * nearest + 2]++;
        }
        return sums;
    }

    private static long distance(long[] centres, int k, long x, long y) {
        return (x - centres[2 * k]) * (x - centres[2 * k]) + (y - centres[2 * k + 1]) * (y - centres[2 * k + 1]);
    }

    private static long[] centres(long[] state) {
        long[] centres = new long[2 * K];
        Arrays.setAll(centres, i -> state[i / 2 * 3 + i % 2] / state[i / 2 * 3 + 2]);
        return centres;
    }

    private static InetSocketAddress loopback(String port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
    }
}
