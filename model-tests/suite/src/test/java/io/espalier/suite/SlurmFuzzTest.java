package io.espalier.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.Shape;
import io.espalier.kit.driver.Fleet;
import io.espalier.kit.driver.Run;
import io.espalier.kit.driver.Trial;
import io.espalier.suite.Project.Ran;
import io.espalier.suite.slurm.SlurmProgram;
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

    private static Trial fuzz(long seed, int runs, Optional<Shape> shape, Optional<String> only, String... faults) {
        // No tree is mixed, so no frame needs encoding.
        try (Fleet fleet = new Fleet(() -> new SlurmProgram(List.of(faults)), null)) {
            return Trial.run(fleet, new Trial.Plan(seed, runs, shape, Optional.empty(), only, false), run -> {});
        }
    }

    /** A seed stops at its first violation, and several defects break one guarantee. So the story tells which it is. */
    private static void finds(Optional<Shape> shape, String guarantee, String story, String... faults) {
        for (int seed = 1; seed <= MOST_SEEDS; seed++) {
            Trial trial = fuzz(seed, RUNS, shape, Optional.of(guarantee), faults);
            Run run = trial.failure().orElseThrow(() -> new AssertionError(guarantee + " held"));
            assertThat(run.breakdown()).isEmpty();
            if (Pattern.compile(story, Pattern.DOTALL)
                    .matcher(run.story("", run.script()).text())
                    .find()) {
                assertThat(trial.repeats()).isTrue();
                System.out.printf(
                        "%s with %s: seed %d, run %d, %d steps%n",
                        guarantee,
                        List.of(faults),
                        seed,
                        trial.runs(),
                        run.script().actions().size());
                return;
            }
        }
        throw new AssertionError("no seed's story has: " + story);
    }

    @Test
    void withoutFaultsOrWithMereDelaysItIsAFence() {
        Trial trial = fuzz(1, Project.FULL ? RUNS : 50, Optional.empty(), Optional.empty(), "reorder", "delay");
        assertThat(trial.failure().map(run -> run.story("", run.script()).text()))
                .isEmpty();
        assertThat(trial.checked()).contains("Barrier", "ExactData", "NoNeedlessAbort");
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
        arguments.addAll(Project.javaCommand(Project.CLASS_PATH, SlurmProgram.class.getName(), "duplicate"));
        Ran ran = Project.espalier(arguments.toArray(String[]::new));
        assertThat(ran.status()).as(ran.err()).isEqualTo(1);
        assertThat(ran.out()).contains("the network copies contribution", "Violated NoSelfKill");
    }
}
