package io.espalier.suite.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.node.Step;
import io.espalier.kit.Validation;
import io.espalier.kit.sim.NodeTarget;
import io.espalier.kit.sim.Observer;
import io.espalier.kit.sim.Recipe;
import io.espalier.kit.sim.Run;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.trace.Trace;
import io.espalier.suite.support.Checkout;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SimulatorTraceTest {
    static LongStream seeds() {
        return LongStream.range(0, Checkout.FULL ? 40 : 6);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theSpecAcceptsTheSimulatorsTraces(long seed) {
        Recipe recipe = NodeTarget.USUAL.recipe(seed, 0, 10);
        assertThat(rejection(observer -> Simulator.run(NodeTarget.USUAL, recipe, observer)))
                .isEmpty();
    }

    static Optional<String> rejection(Function<Observer, Run> runner) {
        List<Step> steps = new ArrayList<>();
        Run run = runner.apply(new Observer() {
            @Override
            public void step(Step step) {
                steps.add(step);
            }
        });
        return Validation.of("run", Trace.of(run.script().setup(), steps), true)
                .rejection()
                .map(rejection -> rejection.explain() + "\n" + run.script().text());
    }
}
