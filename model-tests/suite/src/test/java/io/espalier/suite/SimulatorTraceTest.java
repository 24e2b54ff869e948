package io.espalier.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.daemon.Step;
import io.espalier.kit.Rejection;
import io.espalier.kit.Validation;
import io.espalier.kit.sim.Observer;
import io.espalier.kit.sim.Recipe;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.trace.Trace;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class SimulatorTraceTest {
    @Property(seed = "1", tries = 40, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
    void theSpecAcceptsTheSimulatorsTraces(@ForAll long seed) {
        List<Step> steps = new ArrayList<>();
        Simulator.Result result = Recipe.of(seed, 0, 10).run(new Observer() {
            @Override
            public void step(Step step) {
                steps.add(step);
            }
        });
        assertThat(Validation.of("run", Trace.of(result.script().setup(), steps), true)
                        .rejection()
                        .map(Rejection::explain))
                .as(() -> result.script().text())
                .isEmpty();
    }
}
