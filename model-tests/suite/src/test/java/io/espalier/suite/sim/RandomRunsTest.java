package io.espalier.suite.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.kit.api.Generators;
import io.espalier.kit.api.Schedule;
import io.espalier.kit.check.Situation;
import io.espalier.kit.sim.Campaign;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.NodeTarget;
import java.nio.file.Path;
import java.util.Optional;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fences, messages, broadcasts, growth and repair together, on 1 to 64 nodes, under every kind of fault. */
class RandomRunsTest {
    @Provide
    Arbitrary<Schedule> schedules() {
        return Generators.schedules();
    }

    // A schedule shrinks itself, step by step, which jqwik cannot do.
    @Property(seed = "1", tries = 100, shrinking = ShrinkingMode.OFF)
    void everyGuaranteeHolds(@ForAll("schedules") Schedule schedule) {
        Schedule reread = Schedule.parse(schedule.toString());
        assertThat(reread).hasToString(schedule.toString());
        reread.assertHolds(Path.of("target", "failures"));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void theFuzzersRunsHoldAndReachTheRareSituations(long seed) {
        Campaign campaign = Campaign.run(NodeTarget.USUAL, seed, 500, Optional.empty(), done -> {});
        assertThat(campaign.failure()
                        .map(failure -> failure.violation().orElseThrow() + "\n"
                                + failure.script().text()))
                .isEmpty();
        assertThat(campaign.reached()).containsOnlyKeys(Situation.ofNumberedTrees());
        assertThat(campaign.struck()).containsOnlyKeys(Fault.tolerated());
    }
}
