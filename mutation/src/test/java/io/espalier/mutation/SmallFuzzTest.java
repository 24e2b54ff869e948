package io.espalier.mutation;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.kit.named.NamedTarget;
import io.espalier.kit.sim.Observer;
import io.espalier.kit.sim.Simulator;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A named tree's wiring is not replayed. These runs are few enough to make for each mutant, and are never shrunk. */
class SmallFuzzTest {
    private static final NamedTarget TARGET = new NamedTarget(2, NamedTarget.possibleFaults());

    static IntStream runs() {
        return IntStream.range(0, 30);
    }

    @ParameterizedTest
    @MethodSource("runs")
    void aNamedTreeKeepsItsGuarantees(int run) {
        assertThat(Simulator.run(TARGET, TARGET.recipe(1, run), Observer.NONE).violation())
                .isEmpty();
    }
}
