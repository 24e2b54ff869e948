package io.espalier.suite.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.kit.api.Schedule;
import io.espalier.kit.api.SimulatedTree;
import io.espalier.kit.api.Simulation;
import io.espalier.kit.check.Situation;
import io.espalier.kit.named.NamedTarget;
import io.espalier.kit.sim.Campaign;
import io.espalier.kit.sim.Observer;
import io.espalier.kit.sim.Recipe;
import io.espalier.kit.sim.Simulator;
import io.espalier.suite.support.Checkout;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Named trees under the simulator: with a schedule's calls, and with a user's program. */
class NamedRunsTest {
    private static final NamedTarget TWO_STANDBYS = new NamedTarget(2, NamedTarget.possibleFaults());

    private static Campaign held(NamedTarget target, int runs) {
        Campaign campaign = Campaign.run(target, 1, runs, Optional.empty(), done -> {});
        assertThat(campaign.failure()
                        .map(failure -> failure.violation().orElseThrow() + "\n"
                                + failure.script().text()))
                .isEmpty();
        return campaign;
    }

    @Test
    void theFuzzersRunsHoldAndReachTheRareSituations() {
        Campaign campaign = held(TWO_STANDBYS, 400);
        assertThat(campaign.reached()).containsOnlyKeys(Situation.ofNamedTrees());
        assertThat(campaign.struck()).containsOnlyKeys(NamedTarget.possibleFaults());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4})
    void soDoTheyWithOtherStandbys(int standbys) {
        assertThat(held(new NamedTarget(standbys, NamedTarget.possibleFaults()), 50)
                        .reached())
                .containsKey(standbys == 0 ? Situation.GIVING_UP : Situation.TAKEOVER);
    }

    static IntStream tracedRuns() {
        return IntStream.range(0, Checkout.FULL ? 12 : 2);
    }

    @ParameterizedTest
    @MethodSource("tracedRuns")
    void theSpecAcceptsARunsTraceAndItsScheduleReplays(int run) {
        Recipe recipe = TWO_STANDBYS.recipe(2, run);
        assertThat(SimulatorTraceTest.rejection(observer -> Simulator.run(TWO_STANDBYS, recipe, observer)))
                .isEmpty();
        String text =
                Simulator.run(TWO_STANDBYS, recipe, Observer.NONE).script().text();
        assertThat(Schedule.parse(text)).hasToString(text);
        assertThat(Schedule.parse(text).violation()).isEmpty();
    }

    @Test
    void aProgramThatCannotBeRestartedIsFoundAndReplayed(@TempDir Path folder) throws IOException {
        Simulation simulation = Simulation.namedNodes(3)
                .configure(builder -> builder.standbys(2))
                .faults("restart")
                .program(node -> {
                    Simulation.sleep(Duration.ofSeconds(1));
                    assertThat(node.id())
                            .as("an id below the number of processes")
                            .isLessThan(3);
                });
        assertThatThrownBy(() -> simulation.assertHolds(folder))
                .hasMessageContainingAll("an id below the number of processes", "starts again");
        Path saved = Checkout.filesUnder(folder).stream()
                .filter(file -> file.toString().endsWith(".schedule"))
                .findFirst()
                .orElseThrow();
        assertThatThrownBy(() -> simulation.replay(saved)).hasMessageContaining("an id below");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Simulation.nodes(3).program(node -> {}).replay(saved))
                .withMessageContaining("named and with 2 standbys");
    }

    @Test
    void aScriptRestartsTheRoot() {
        try (SimulatedTree tree = Simulation.namedNodes(4)
                .configure(builder -> builder.standbys(2))
                .start()) {
            tree.restart(0);
            tree.pass(Duration.ofSeconds(2));
            assertThat(tree.node(0).id()).isEqualTo(4);
            assertThat(tree.node(0).root()).isOne();
        }
    }
}
