package io.espalier.suite.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.kit.check.Violation;
import io.espalier.kit.driver.Adapter;
import io.espalier.kit.driver.Bounds;
import io.espalier.kit.driver.DrivenTarget;
import io.espalier.kit.driver.Program;
import io.espalier.kit.driver.Reach;
import io.espalier.kit.driver.Reach.Quantity;
import io.espalier.kit.sim.Campaign;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.Run;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Simulator;
import io.espalier.suite.sim.BrokenStars.Variant;
import io.espalier.suite.support.OnlyInCi;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** How far the driver takes a program. {@code -Despalier.seeds=10} makes the sweep of docs/driver.md. */
class ReachTest {
    static final int SEEDS = Integer.getInteger("espalier.seeds", 1);
    private static final int RUNS = 1_000;
    private static final int FIRST_FIFTH = RUNS / 5;

    /** The usual bounds without the longest run. */
    static final Bounds FEW_ROUNDS = Bounds.USUAL.withRounds(300);

    private record Result(Campaign campaign, Reach reach) {
        String story() {
            return campaign.failure()
                    .map(run ->
                            run.script().text() + run.timeline("", run.script()).text())
                    .orElse("");
        }
    }

    private static Result fuzz(
            Supplier<Program> program, int seed, int runs, Bounds bounds, Optional<Set<Fault>> faults) {
        try (DrivenTarget target =
                new DrivenTarget(program, new DrivenTarget.Options(Optional.empty(), faults, false, bounds))) {
            return new Result(Campaign.run(target, seed, runs, Optional.empty(), done -> {}), target.reach());
        }
    }

    private static Optional<String> replay(Supplier<Program> program, String schedule) {
        try (DrivenTarget target = new DrivenTarget(program, DrivenTarget.Options.AS_DECLARED)) {
            Run run = Simulator.replay(target, Script.parse("schedule", schedule));
            assertThat(run.breakdown()).isEmpty();
            return run.violation().map(Violation::getMessage);
        }
    }

    static List<Variant> variants() {
        return BrokenStars.ALL;
    }

    @ParameterizedTest
    @MethodSource("variants")
    @OnlyInCi
    void aBugIsFoundInTheFirstFifthAndShrunk(Variant variant) {
        for (int seed = 1; seed <= SEEDS; seed++) {
            assertCaught(variant, seed, Bounds.USUAL);
        }
    }

    @Test
    @EnabledIfSystemProperty(named = "espalier.seeds", matches = ".+", disabledReason = "only the sweep has the time")
    void aRoundOf16BitsIsFound() {
        assertCaught(BrokenStars.ROUND_OF_16_BITS, 1, Bounds.USUAL.withRounds(65_540));
    }

    private static void assertCaught(Variant variant, int seed, Bounds bounds) {
        Result result = fuzz(variant.program(), seed, FIRST_FIFTH, bounds, Optional.empty());
        assertThat(result.campaign().failure()).as("seed %d", seed).isPresent();
        Run run = result.campaign().failure().orElseThrow();
        System.out.printf(
                "%-30s seed %2d, run %3d, %2d steps%n",
                variant, seed, result.campaign().runs(), run.script().actions().size());
        assertThat(run.violation().map(Violation::property).orElse(""))
                .as(result.story())
                .matches(variant.guarantees());
        assertThat(run.script().text()).containsPattern(variant.least());
        assertThat(run.script().actions()).as(result.story()).hasSizeLessThanOrEqualTo(variant.mostSteps());
        assertThat(replay(variant.program(), run.script().text()))
                .isEqualTo(run.violation().map(Violation::getMessage));
    }

    private static Named<Supplier<Program>> design(String name, Supplier<Program> program) {
        return Named.of(name, program);
    }

    static Stream<Named<Supplier<Program>>> aCorrectDesignPassesAtEveryBoundary() {
        return Stream.of(
                design("Espalier's tree", () -> new Adapter()),
                design("a star", () -> new StarFence()),
                design("a decider for each group", () -> new StarFence("first-member", members -> members.get(0))),
                design("the lowest node decides", () -> new StarFence("lowest-member", Collections::min)),
                design("Bruck's allgather", () -> new BruckFence("every-member")));
    }

    @ParameterizedTest
    @MethodSource
    @OnlyInCi
    void aCorrectDesignPassesAtEveryBoundary(Supplier<Program> program) {
        for (int seed = 1; seed <= SEEDS; seed++) {
            Result result = fuzz(program, seed, SEEDS > 1 ? RUNS : FIRST_FIFTH, FEW_ROUNDS, Optional.empty());
            assertThat(result.story()).as("seed %d", seed).isEmpty();
            assertThat(result.reach().warnings()).isEmpty();
            assertThat(result.reach().most(Quantity.NODES)).isEqualTo(66);
            assertThat(result.reach().most(Quantity.GROUPS)).isEqualTo(260);
            assertThat(result.reach().most(Quantity.ROUNDS)).isEqualTo(300);
            assertThat(result.reach().most(Quantity.BYTES)).isEqualTo(131_073);
            assertThat(result.reach().most(Quantity.CLOCK)).isGreaterThan(1L << 32);
            assertThat(result.reach().most(Quantity.OUTAGE)).isGreaterThanOrEqualTo(320_000);
        }
    }

    private static final Bounds SMALL = new Bounds(4, 2, OptionalInt.of(40), 100);

    @Test
    void noRunPassesTheBoundsAndSomeMeetEach() {
        Result result = fuzz(StarFence::new, 1, 150, SMALL, Optional.of(Set.of()));
        assertThat(result.story()).isEmpty();
        assertThat(Stream.of(Quantity.NODES, Quantity.GROUPS, Quantity.ROUNDS, Quantity.BYTES, Quantity.OUTAGE)
                        .map(result.reach()::most))
                .containsExactly(4L, 2L, 40L, 100L, 0L);
        assertThat(result.reach().warnings()).isEmpty();
    }

    @Test
    @OnlyInCi
    void messagesThatGrowGetAWarningAndEndTheLongestRun() {
        Supplier<Program> hoarder = () -> new StarFence() {
            @Override
            void report(Call call, String kind) {
                send(0, kind, call.group, call.round).put("data", call.data).put("history", "round,".repeat((int)
                                call.round));
            }
        };
        Result result = fuzz(hoarder, 1, FIRST_FIFTH, new Bounds(4, 1, OptionalInt.empty(), 16), Optional.of(Set.of()));
        assertThat(result.story()).isEmpty();
        assertThat(result.reach().warnings()).singleElement().asString().startsWith("messages grow with the rounds");
        assertThat(result.reach().most(Quantity.ROUNDS)).isLessThan(300);
    }

    @Test
    void aProgramThatAlwaysTicksIsFrozenPastTheWrapOfTheClockOrToldThatItWasNot() {
        Supplier<Program> restless = () -> new StarFence() {
            @Override
            boolean wantsTicks() {
                return true;
            }
        };
        Result frozen = fuzz(restless, 1, 50, SMALL, Optional.of(Set.of(Fault.FREEZE)));
        assertThat(frozen.story()).isEmpty();
        assertThat(frozen.reach().most(Quantity.CLOCK)).isGreaterThan(1L << 32);
        assertThat(fuzz(restless, 1, 45, SMALL, Optional.of(Set.of())).reach().warnings())
                .singleElement()
                .asString()
                .contains("the clock could not be taken past 32 bits");
    }

    @Test
    void aProgramThatCountsOnTheUsualTimeoutGetsOnlyShortOutages() {
        Supplier<Program> frugal = () -> new StarFence() {
            @Override
            void report(Call call, String kind) {
                long tenthOfTimeout = (call.deadline - now + (long) call.repeats * REPEAT_MILLIS) / 10;
                if (call.repeats % Math.max(1, tenthOfTimeout / REPEAT_MILLIS) == 0) {
                    super.report(call, kind);
                }
            }
        };
        Result result = fuzz(frugal, 1, 65, SMALL, Optional.of(Set.of(Fault.PARTITION)));
        assertThat(result.story()).isEmpty();
        assertThat(result.reach().most(Quantity.OUTAGE)).isEqualTo(35_000);
        assertThat(result.reach().warnings()).anyMatch(warning -> warning.startsWith("outages were kept to 35 s"));
    }

    @Test
    void aWrongResultUnderALongTimeoutIsNotTakenForSlowness() {
        Supplier<Program> overflows = () -> new StarFence() {
            @Override
            void enter(Call call) {
                call.data = call.deadline - now > 1_000_000 ? "overflow" : call.data;
                super.enter(call);
            }
        };
        assertThat(fuzz(overflows, 1, 65, SMALL, Optional.of(Set.of(Fault.PARTITION)))
                        .story())
                .contains("Violated ExactData");
    }

    private static String schedule(int nodes, String steps) {
        return "espalier-schedule 1\nnodes " + nodes + "\nshape flat\n" + steps.replace("; ", "\n");
    }

    @Test
    void aLossIsExcusedOnlyIfTheProgramHasDeclaredThatItNeedsThatNode() {
        String losesFirst = schedule(4, "launch 0 1 2 1 3; enter 3 1 2; crash 2");
        String losesLowest = schedule(4, "launch 0 1 2 1 3; enter 3 1 2; crash 1");
        for (String needs : List.of("root", "first-member", "lowest-member", "every-member", "every-node")) {
            Supplier<Program> bruck = () -> new BruckFence(needs);
            assertThat(replay(bruck, losesFirst).isEmpty())
                    .as(needs)
                    .isEqualTo(needs.startsWith("first") || needs.startsWith("every"));
            assertThat(replay(bruck, losesLowest).isEmpty())
                    .as(needs)
                    .isEqualTo(needs.startsWith("lowest") || needs.startsWith("every"));
        }
        assertThat(replay(() -> new BruckFence("root"), losesFirst).orElseThrow())
                .startsWith("Recovery")
                .endsWith("A design that cannot do without 2 declares \"needs\"");
    }

    private static Supplier<Program> variant(String name) {
        return BrokenStars.ALL.stream()
                .filter(variant -> variant.name().equals(name))
                .findFirst()
                .orElseThrow()
                .program();
    }

    @Test
    void anAbortOnASoundNetworkBlamesAllTheGuiltyAndNobodyElse() {
        String oneCrashes = schedule(4, "enter 0 0 0; enter 1 0 1; enter 2 0 2; wait 0; crash 3");
        assertThat(replay(variant("blames all for a loss"), oneCrashes).orElseThrow())
                .contains("blames 0-3, but 0-2 held nothing up");
        String threeAreAbsent = schedule(4, "timeout 1000; enter 0 0 0; wait 1000");
        assertThat(replay(variant("blames one of the absent"), threeAreAbsent).orElseThrow())
                .contains("blames 1, but 2-3 had not entered");
    }

    @Test
    void aCrashIsNoExcuseForADeadlineThatBlamesNobody() {
        String oneIsAbsent = schedule(3, "timeout 1000; enter 0 0 0; crash 2; wait 1000");
        assertThat(replay(variant("blames nobody for a deadline"), oneIsAbsent).orElseThrow())
                .contains("blames nobody, but 1-2 had not entered");
    }

    @Test
    void blameIsNotHeldToWhatTheDeciderCouldNotKnow() {
        String inFlight = schedule(3, "enter 1 0 1; enter 2 0 2; cancel 2 0 2");
        assertThat(replay(variant("blames all for a cancel"), inFlight)).isEmpty();
        String entersLate = schedule(3, "timeout 1000; enter 0 0 0; wait 999; stall 1; enter 1 0 1");
        assertThat(replay(StarFence::new, entersLate)).isEmpty();
    }

    @Test
    void aLongPayloadThatIsCutShortIsToldFromTheRightOne() {
        assertThat(replay(variant("a buffer of 64 KiB"), schedule(1, "enter 0 0 0 1000000"))
                        .orElseThrow())
                .endsWith("That has 1000000 bytes and the result 65536, of which the first 65536 are right");
    }
}
