package io.espalier.suite.network;

import io.espalier.core.Shape;
import io.espalier.node.Delivery;
import io.espalier.node.DeliveryException;
import io.espalier.node.FenceException;
import io.espalier.node.Node;
import io.espalier.node.Reduction;
import io.espalier.node.View;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;

/**
 * One process of {@link TakeoverSoakTest}, named after its host. It reduces, sends and broadcasts until it is out of the tree,
 * checks all that it gets, and prints a line for each view that has run for a while and for each thing that is wrong.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Receivers check the messages, and those to a lost node may fail.
final class ElasticWorker {
    static final Duration LOSS_TIMEOUT = Duration.ofSeconds(4);
    static final int ROUNDS_PER_REPORT = 50;

    private static final int PORT = 7000;

    /** No call may end by its timeout, as that would hide a hang. */
    private static final Duration NEVER = Duration.ofDays(1);

    private final Node node;
    private final Map<List<Object>, Long> latest = new HashMap<>();
    private final Map<Integer, Long> sent = new HashMap<>();
    private long broadcasts;

    private ElasticWorker(Node node) {
        this.node = node;
    }

    public static void main(String[] arguments) {
        Node node = Node.builder(arguments[0])
                .secret(new byte[16])
                .standbys(2)
                .shape(Shape.radix(2))
                .lossTimeout(LOSS_TIMEOUT)
                .listen(new InetSocketAddress(PORT))
                .seeds(IntStream.range(0, 5)
                        .mapToObj(host -> InetSocketAddress.createUnresolved(NodeHosts.name(host), PORT))
                        .toArray(InetSocketAddress[]::new))
                .start();
        ElasticWorker worker = new ElasticWorker(node);
        node.receive(1, worker::check);
        try {
            while (true) {
                worker.work(node.regroup(1, 5, NEVER).join());
            }
        } catch (CompletionException e) {
            boolean isOut = e.getCause() instanceof DeliveryException failure
                    && failure.reason().equals(DeliveryException.ENDED);
            System.out.println((isOut ? "out " : "wrong ") + e.getCause());
        }
    }

    private void work(View view) {
        try {
            for (long round = 1; ; round++) {
                long mark = view.number() * 1_000_000 + round;
                long[] sum = view.fence()
                        .allreduce(new long[] {mark, 1L << view.rank()}, Reduction.SUM, NEVER)
                        .join();
                if (sum[0] != mark * view.size() || sum[1] != (1L << view.size()) - 1) {
                    System.out.println("wrong sum in round " + round + " of " + view);
                }
                int target = view.members().get((int) (round % view.size())).id();
                node.send(target, 1, bytes(sent.merge(target, 1L, Long::sum)), NEVER);
                if (round % view.size() == view.rank()) {
                    node.broadcast(1, bytes(++broadcasts), NEVER);
                }
                if (round % ROUNDS_PER_REPORT == 0) {
                    System.out.println("view " + view.number() + " " + String.join(",", view.names()) + " " + round);
                }
            }
        } catch (CompletionException e) {
            if (!(e.getCause() instanceof FenceException)) {
                throw e;
            }
        }
    }

    /** A node's first broadcast from a sender may be any, but none after it may be missing or come twice. */
    private void check(Delivery delivery) {
        long number = delivery.view().getLong();
        Long before = latest.put(List.of(delivery.source(), delivery.isBroadcast()), number);
        if (before == null ? !delivery.isBroadcast() && number != 1 : number != before + 1) {
            System.out.println("wrong order: " + number + " after " + before + " in " + delivery);
        }
    }

    private static byte[] bytes(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }
}
