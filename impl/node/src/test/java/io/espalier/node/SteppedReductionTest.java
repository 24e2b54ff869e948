package io.espalier.node;

import static io.espalier.node.Nodes.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.core.ProcessMap;
import io.espalier.core.Shape;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** F9, as a user sees it. */
class SteppedReductionTest {
    private final SteppedNodes net = new SteppedNodes();

    private List<Node> start(int size, Shape shape) {
        List<Node> all =
                net.start(size, node -> node.shape(shape).payloadLimit(40_000).resultLimit(40_000));
        net.pass(0);
        return all;
    }

    private static Reduction named(String name) {
        return Stream.of(Reduction.SUM, Reduction.MIN, Reduction.MAX)
                .filter(reduction -> reduction.toString().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private <T> List<T> everywhere(List<Node> all, Function<Node, CompletableFuture<T>> call) {
        return all.stream().map(call).toList().stream().map(net::done).toList();
    }

    @ParameterizedTest
    @CsvSource({"sum, 3, -9223372036854775808", "min, 0, 0", "max, 2, 9223372036854775807"})
    void longs(String name, long first, long second) {
        long[] large = {Long.MAX_VALUE, 1, 0};
        assertThat(everywhere(
                        start(3, Shape.radix(1)),
                        node -> node.allreduce(new long[] {node.id(), large[node.id()]}, named(name), LONG)))
                .hasSize(3)
                .containsOnly(new long[] {first, second});
    }

    @ParameterizedTest
    @CsvSource({"sum, 1.5, 0.0", "min, 0.0, -0.0", "max, 1.0, 0.0"})
    void doubles(String name, double first, double zero) {
        double[][] values = {{0, 0.0, 1}, {0.5, -0.0, Double.NaN}, {1, 0.0, 1}};
        assertThat(everywhere(start(3, Shape.flat()), node -> node.allreduce(values[node.id()], named(name), LONG)))
                .hasSize(3)
                .containsOnly(new double[] {first, zero, Double.NaN});
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2048, 5000})
    void aLinkCarriesOneArrayEachWayAndOnlyOneCountsAgainstTheLimit(int length) {
        List<Node> all = start(7, Shape.radix(2));
        long[] values = IntStream.range(0, length).asLongStream().toArray();
        assertThat(everywhere(all, node -> node.allreduce(values, Reduction.SUM, LONG)))
                .containsOnly(IntStream.range(0, length)
                        .mapToLong(index -> 7L * index)
                        .toArray());
        assertThat(all.stream().mapToLong(node -> node.stats().bytesSent()).sum())
                .isEqualTo(2L * 6 * Long.BYTES * length);
    }

    @Test
    void theOrderOfArrivalChangesNoBit() {
        List<Node> all = start(3, Shape.flat());
        double[] values = {1, 1e16, -1e16};
        for (List<Integer> order : List.of(List.of(0, 1, 2), List.of(2, 1, 0))) {
            CompletableFuture<double[]> last = null;
            for (int id : order) {
                last = all.get(id).allreduce(new double[] {values[id]}, Reduction.SUM, LONG);
                net.pass(0);
            }
            assertThat(net.done(last)).containsExactly(0);
        }
    }

    @Test
    void valuesThatCameThroughALostRelayCountOnce() {
        List<Node> all = start(3, Shape.radix(1));
        Fence top = net.done(all.get(0).launch(1, ProcessMap.of(2, 0, 2), LONG));
        Fence bottom = net.done(all.get(2).job(1, LONG));
        var first = bottom.allreduce(0, new long[] {1}, Reduction.SUM, LONG);
        var second = bottom.allreduce(2, new long[] {10}, Reduction.SUM, LONG);
        net.pass(0);
        assertThat(top.status().done()).containsExactly(0, 2);
        all.get(0).evict(1);
        net.pass(1000);
        assertThat(List.of(
                        net.done(top.allreduce(new long[] {100}, Reduction.SUM, LONG)),
                        net.done(first),
                        net.done(second)))
                .containsOnly(new long[] {111});
    }

    static Stream<Function<Node, CompletableFuture<?>>> otherCalls() {
        return Stream.of(
                node -> node.allreduce(new long[2], Reduction.SUM, LONG),
                node -> node.allreduce(new long[0], Reduction.SUM, LONG),
                node -> node.allreduce(new long[1], Reduction.MAX, LONG),
                node -> node.allreduce(new double[1], Reduction.SUM, LONG),
                node -> node.allgather(new byte[8], LONG),
                node -> node.barrier(LONG));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("otherCalls")
    void aMemberThatDisagreesAbortsThatRoundOnly(Function<Node, CompletableFuture<?>> other) {
        List<Node> all = start(3, Shape.radix(1));
        List<CompletableFuture<?>> calls = all.stream()
                .<CompletableFuture<?>>map(
                        node -> node.id() == 2 ? other.apply(node) : node.allreduce(new long[1], Reduction.SUM, LONG))
                .toList();
        net.pass(0);
        assertThat(calls).allSatisfy(call -> {
            FenceAbortedException abort = Nodes.failure(call, FenceAbortedException.class);
            assertThat(abort.reason()).isEqualTo(FenceAbortedException.MISMATCH);
            assertThat(abort).hasMessageContaining("disagree");
        });
        assertThat(everywhere(all, node -> node.allreduce(new long[] {1}, Reduction.SUM, LONG)))
                .containsOnly(new long[] {3});
    }

    @Test
    void theValuesAreCopiedAndTheResultCanBeAskedForAgain() {
        List<Node> all = start(2, Shape.flat());
        double[] values = {1};
        var early = all.get(0).allreduce(values, Reduction.SUM, LONG);
        values[0] = 2;
        net.done(all.get(1).allreduce(values, Reduction.SUM, LONG))[0] = -1;
        assertThat(net.done(early)).containsExactly(3);
        Gathered again = net.done(all.get(1).outcome(1, LONG));
        assertThat(again.reducedDoubles()).containsExactly(3);
        assertThat(again.get(0)).isEmpty();
        assertThatThrownBy(again::reducedLongs).hasMessage("round 1 was no reduction of longs");
    }

    @Test
    void valuesOverThePayloadLimitAreRefusedAtTheCall() {
        Node node = start(1, Shape.flat()).get(0);
        assertThatThrownBy(() -> node.allreduce(new long[5001], Reduction.SUM, LONG))
                .hasMessageContaining("40008 bytes");
        assertThatThrownBy(() -> node.allreduce(new double[5001], Reduction.SUM, LONG))
                .hasMessageContaining("40008 bytes");
        assertThatThrownBy(net.done(node.allgather(new byte[8], LONG))::reducedDoubles)
                .hasMessageContaining("no reduction");
    }
}
