package io.espalier.launch.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.node.FenceAbortedException;
import io.espalier.node.Gathered;
import io.espalier.node.Node;
import io.espalier.node.NodeBuilder;
import io.espalier.node.View;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * One process of a {@link LocalCluster}. It reads the secret and the root's port, prints the port once it has started,
 * and then enters one round for each timeout that it reads. In a named tree it also takes {@link #REGROUP}. It ends with its standard input, and so with its parent.
 */
public final class Worker {
    /** The order to regroup, which the number of members follows. The answer is that number, or else 0. */
    static final String REGROUP = "regroup ";

    private final Node node;
    private final int bytes;
    private @Nullable View view;
    private int round;

    private Worker(Node node, int bytes) {
        this.node = node;
        this.bytes = bytes;
    }

    /** The arguments are id, size, shape, release mode, payload bytes, trace file, and the standbys of a named tree or -1. */
    public static void main(String[] arguments) throws IOException {
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        String secret = orders.readLine();
        String portOrZero = orders.readLine();
        if (secret == null || portOrZero == null) {
            return;
        }
        try (Node node = builder(arguments, Integer.parseInt(portOrZero))
                .shape(Shape.parse(arguments[2]))
                .releaseMode(Release.parse(arguments[3]))
                .trace(Path.of(arguments[5]))
                .transports("tcp")
                .logLevel(System.Logger.Level.WARNING)
                .secret(HexFormat.of().parseHex(secret))
                .grace(LocalCluster.GRACE)
                .start()) {
            System.out.println(node.address().getPort());
            Worker worker = new Worker(node, Integer.parseInt(arguments[4]));
            for (String order = orders.readLine(); order != null; order = orders.readLine()) {
                System.out.println(
                        order.startsWith(REGROUP)
                                ? worker.regroup(Integer.parseInt(order.substring(REGROUP.length())))
                                : worker.enter(Duration.parse(order)).toLine());
            }
        }
    }

    private static NodeBuilder builder(String[] arguments, int port) {
        InetSocketAddress other = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        int standbys = Integer.parseInt(arguments[6]);
        if (standbys < 0) {
            return Node.builder(Integer.parseInt(arguments[0]), Integer.parseInt(arguments[1]))
                    .root(other);
        }
        NodeBuilder named = Node.builder(arguments[0]).standbys(standbys);
        return port == 0 ? named : named.seeds(other);
    }

    private String regroup(int members) {
        try {
            View next = node.regroup(members, members, LocalCluster.PATIENCE).join();
            view = next;
            round = 0;
            return Integer.toString(next.size());
        } catch (CompletionException noTreeLeft) {
            return "0";
        }
    }

    private CallResult enter(Duration timeout) {
        View among = view;
        int number = ++round;
        int size = among == null ? node.size() : among.size();
        byte[] payload = payload(among == null ? node.id() : among.rank(), number, bytes);
        long start = System.nanoTime();
        try {
            Gathered result = (among == null
                            ? node.allgather(payload, timeout)
                            : among.fence().allgather(payload, timeout))
                    .join();
            long micros = microsSince(start);
            boolean exact = IntStream.range(0, size)
                    .allMatch(member -> Arrays.equals(result.get(member), payload(member, number, bytes)));
            return new CallResult(
                    exact ? "completed" : CallResult.WRONG_DATA, size, Ranks.of(), Ranks.of(), micros, "");
        } catch (CompletionException e) {
            Throwable cause = e.getCause();
            String message = cause == null ? "" : String.valueOf(cause.getMessage());
            return cause instanceof FenceAbortedException aborted
                    ? new CallResult("aborted", size, aborted.blamed(), aborted.unheard(), microsSince(start), message)
                    : new CallResult("unknown", size, Ranks.of(), Ranks.of(), microsSince(start), message);
        }
    }

    private static long microsSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1000;
    }

    /** Differs by member and round, so that stale or misplaced data shows. */
    static byte[] payload(int member, int round, int bytes) {
        byte[] payload = new byte[bytes];
        new Random(1000L * round + member).nextBytes(payload);
        return payload;
    }
}
