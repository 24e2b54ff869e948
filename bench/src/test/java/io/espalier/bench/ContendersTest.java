package io.espalier.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.Shape;
import io.espalier.core.fence.FenceMessage;
import io.espalier.launch.local.Benchmark;
import io.espalier.node.wire.Frame;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** That the benchmarks do the work that they claim. Nothing here judges a time. */
class ContendersTest {
    @ParameterizedTest
    @ValueSource(classes = {BareNio.class, JGroupsBarrier.class, Sums.Reduced.class, Sums.GatheredAndAdded.class})
    void eachIsABarrierAndExchangesTheRightData(Class<?> contender) throws Exception {
        // The run throws if either is not so.
        Benchmark.Result result = new Benchmark(3, Shape.flat(), 100, 20, 2).run(contender);
        assertThat(result.medianMicros()).isBetween(1L, result.p99Micros());
    }

    @ParameterizedTest
    @ValueSource(classes = {Bursts.OfNode.class, Bursts.OfJGroups.class})
    void eachBurstArrives(Class<?> contender) throws Exception {
        assertThat(new Benchmark(2, Shape.flat(), 64, 1, 0).run(contender).medianMicros())
                .isPositive();
    }

    @ParameterizedTest
    @ValueSource(classes = {FirstBarrier.OfNode.class, FirstBarrier.OfNio.class})
    void eachFirstBarrierCompletes(Class<?> contender) throws Exception {
        assertThat(FirstBarrier.micros(contender)).isPositive();
    }

    @Test
    void aMicroRoundReleasesAllNodesWithAllData() {
        Micro micro = new Micro();
        long before = micro.told;
        assertThat(micro.round()).isInstanceOf(FenceMessage.Decision.class);
        assertThat(micro.told - before).isEqualTo(16);
        assertThat(micro.encodeDecision()).hasSizeGreaterThan(16 * 1024);
        assertThat(micro.decodeDecision()).isInstanceOf(Frame.Post.class);
    }
}
