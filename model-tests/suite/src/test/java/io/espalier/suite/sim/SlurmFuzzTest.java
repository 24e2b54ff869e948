package io.espalier.suite.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.Shape;
import io.espalier.kit.driver.DrivenTarget;
import io.espalier.kit.sim.Campaign;
import io.espalier.kit.sim.Run;
import io.espalier.suite.slurm.SlurmProgram;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Checkout.Ran;
import io.espalier.suite.support.OnlyInCi;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The black-box fuzzer finds each defect of docs/slurm.md, and nothing where the model finds nothing. */
class SlurmFuzzTest {
    private static final int RUNS = 1_000;
    private static final int MOST_SEEDS = 60;

    private static DrivenTarget target(Optional<Shape> shape, String... faults) {
        return new DrivenTarget(
                () -> new SlurmProgram(List.of(faults)),
                new DrivenTarget.Options(shape, Optional.empty(), false, ReachTest.FEW_ROUNDS));
    }

    /** A seed stops at its first violation, and several defects break one guarantee. So the story tells which it is. */
    private static void finds(Optional<Shape> shape, String guarantee, String story, String... faults) {
        for (int seed = 1; seed <= MOST_SEEDS; seed++) {
            Campaign campaign;
            try (DrivenTarget target = target(shape, faults)) {
                campaign = Campaign.run(target, seed, RUNS, Optional.of(guarantee), done -> {});
            }
            Run run = campaign.failure().orElseThrow(() -> new AssertionError(guarantee + " held"));
            assertThat(run.breakdown()).isEmpty();
            if (Pattern.compile(story, Pattern.DOTALL)
                    .matcher(run.timeline("", run.script()).text())
                    .find()) {
                assertThat(campaign.repeats()).isTrue();
                System.out.printf(
                        "%s with %s: seed %d, run %d, %d steps%n",
                        guarantee,
                        List.of(faults),
                        seed,
                        campaign.runs(),
                        run.script().actions().size());
                return;
            }
        }
        throw new AssertionError("no seed's story has: " + story);
    }

    @Test
    void withoutFaultsOrWithMereDelaysItIsAFence() {
        try (DrivenTarget target = target(Optional.empty(), "reorder", "delay")) {
            Campaign campaign = Campaign.run(target, 1, Checkout.FULL ? RUNS : 50, Optional.empty(), done -> {});
            assertThat(campaign.failure()
                            .map(run -> run.timeline("", run.script()).text()))
                    .isEmpty();
            assertThat(target.checked()).contains("Barrier", "ExactData", "NoNeedlessAbort");
        }
    }

    @Test
    void defect3ARepeatedContributionKills() {
        finds(Optional.empty(), "NoSelfKill", "contribution (\\d) in (UPFWD|DOWNFWD)\\w* with q=\\1", "duplicate");
    }

    @Test
    @OnlyInCi
    void defect4AnEarlyRoundTimesOutBeforeAnyDeadline() {
        finds(
                Optional.empty(),
                "NoNeedlessAbort",
                "completes round 1 .*> +\\d+  node . ticks: aborts round 2",
                "timeout");
    }

    @Test
    @OnlyInCi
    void defect5AChildThatTimedOutKillsItsParent() {
        finds(Optional.empty(), "NoSelfKill", "contribution 1 in \\w+ with q=0", "timeout");
    }

    @Test
    void defect9ATooWideTreeWaitsForNobody() {
        finds(Optional.of(Shape.slurm(16)), "Barrier", "completes round 1 .* has not entered it");
    }

    @Test
    @OnlyInCi
    void defect10ARetryIsRefused() {
        finds(
                Optional.empty(),
                "NoNeedlessAbort",
                "> +\\d+  node . enters round \\d of group '0': aborts",
                "timeout",
                "delay");
    }

    @Test
    @OnlyInCi
    void theProgramIsDrivenAsAProcessToo(@TempDir Path folder) {
        List<String> arguments = new ArrayList<>(List.of("fuzz", "--out", folder.toString(), "--"));
        arguments.addAll(Checkout.javaCommand(Checkout.CLASS_PATH, SlurmProgram.class.getName(), "duplicate"));
        Ran ran = Checkout.espalier(arguments.toArray(String[]::new));
        assertThat(ran.status()).as(ran.err()).isEqualTo(1);
        assertThat(ran.out()).contains("the network copies contribution", "Violated NoSelfKill");
    }
}
