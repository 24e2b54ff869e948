package io.espalier.bench;

import static io.espalier.launch.local.TimedNode.TIMEOUT;

import io.espalier.launch.local.TimedNode;
import io.espalier.launch.local.TimedRounds;
import io.espalier.launch.local.TimedRounds.Exchange;
import io.espalier.launch.local.TimedRounds.Joined;
import io.espalier.launch.local.TimedRounds.Participant;
import io.espalier.node.Gathered;
import io.espalier.node.Node;
import io.espalier.node.Reduction;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The sum of each process's doubles, from an array to an array, in two ways. The round's bytes give only the length. */
final class Sums implements Exchange {
    private final Node node;
    private final BiFunction<Node, double[], double[]> adding;
    private double[] values = {};

    private Sums(Node node, BiFunction<Node, double[], double[]> adding) {
        this.node = node;
        this.adding = adding;
    }

    public static final class Reduced {
        private Reduced() {}

        public static void main(String[] arguments) throws Exception {
            run(
                    arguments,
                    (node, values) ->
                            node.allreduce(values, Reduction.SUM, TIMEOUT).join());
        }
    }

    public static final class GatheredAndAdded {
        private GatheredAndAdded() {}

        public static void main(String[] arguments) throws Exception {
            run(arguments, (node, values) -> {
                ByteBuffer own = ByteBuffer.allocate(Double.BYTES * values.length);
                own.asDoubleBuffer().put(values);
                Gathered all = node.allgather(own.array(), TIMEOUT).join();
                double[] sum = new double[values.length];
                double[] term = new double[values.length];
                for (int member = 0; member < all.size(); member++) {
                    all.view(member).asDoubleBuffer().get(term);
                    for (int index = 0; index < sum.length; index++) {
                        sum[index] += term[index];
                    }
                }
                return sum;
            });
        }
    }

    private static void run(String[] arguments, BiFunction<Node, double[], double[]> adding) throws Exception {
        TimedRounds.run(arguments, participant -> {
            Node node = TimedNode.start(participant);
            return new Joined(node.rootAddress().getPort(), new Sums(node, adding));
        });
    }

    private static double[] multiples(int factor, int bytes) {
        return IntStream.range(0, bytes / Double.BYTES)
                .mapToDouble(index -> (double) factor * index)
                .toArray();
    }

    @Override
    public IntFunction<ByteBuffer> exchange(byte[] data) {
        if (values.length != data.length / Double.BYTES) {
            values = multiples(node.id(), data.length);
        }
        var unused = adding.apply(node, values);
        return id -> ByteBuffer.allocate(0);
    }

    @Override
    public boolean isRight(Participant participant, int bytes) {
        int size = participant.size();
        return Arrays.equals(
                adding.apply(node, multiples(node.id() + 1, bytes)), multiples(size * (size + 1) / 2, bytes));
    }
}
