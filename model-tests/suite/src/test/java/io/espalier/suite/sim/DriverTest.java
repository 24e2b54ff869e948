package io.espalier.suite.sim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.kit.Fields;
import io.espalier.kit.check.Violation;
import io.espalier.kit.driver.Adapter;
import io.espalier.kit.driver.DrivenTarget;
import io.espalier.kit.driver.Program;
import io.espalier.kit.sim.Campaign;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.NodeTarget;
import io.espalier.kit.sim.Run;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Simulator;
import io.espalier.suite.support.Checkout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The driver, on programs in this JVM. */
class DriverTest {
    private static Program adapter() {
        return new Adapter();
    }

    /** A campaign, with what it has put to the test. */
    private record Result(Campaign campaign, List<String> checked, Map<String, String> unchecked) {
        Run failure() {
            return campaign.failure().orElseThrow();
        }

        String story() {
            return campaign.failure()
                    .map(run -> run.timeline("", run.script()).text())
                    .orElse("");
        }
    }

    private static Result fuzz(Supplier<Program> program, long runs, Optional<Set<Fault>> faults) {
        try (DrivenTarget target = new DrivenTarget(
                program, new DrivenTarget.Options(Optional.empty(), faults, false, ReachTest.FEW_ROUNDS))) {
            return new Result(
                    Campaign.run(target, 1, runs, Optional.empty(), done -> {}), target.checked(), target.unchecked());
        }
    }

    private static Run replay(Supplier<Program> program, Script script) {
        try (DrivenTarget target = new DrivenTarget(program, DrivenTarget.Options.AS_DECLARED)) {
            return Simulator.replay(target, script);
        }
    }

    /** Returns Espalier's core with its effects changed. The end mark is not among them. */
    private static Supplier<Program> tampered(BiConsumer<Fields, List<ObjectNode>> change) {
        return () -> {
            Adapter core = new Adapter();
            return input -> {
                List<ObjectNode> effects = new ArrayList<>(core.answer(input));
                ObjectNode done = effects.remove(effects.size() - 1);
                change.accept(input, effects);
                effects.add(done);
                return effects;
            };
        };
    }

    private static boolean is(ObjectNode effect, String type) {
        return effect.get("type").asText().equals(type);
    }

    private static boolean isSend(ObjectNode effect, String kind) {
        return effect.path("label").asText().startsWith(kind);
    }

    @Test
    void theCorePassesEveryCheckUnderEveryFault() {
        Result result = fuzz(DriverTest::adapter, Checkout.FULL ? 5_000 : 400, Optional.empty());
        assertThat(result.story()).isEmpty();
        assertThat(result.unchecked()).isEmpty();
        assertThat(result.campaign().struck()).containsOnlyKeys(Fault.ofDriver());
    }

    @Test
    void anotherDesignPassesWhatItDeclaresAndTheVerdictSaysWhatThatLeavesOut() {
        Result result = fuzz(AllToAllFence::new, 150, Optional.empty());
        assertThat(result.story()).isEmpty();
        assertThat(result.checked()).containsExactly("Barrier", "ExactData", "NoNeedlessAbort", "NoSelfKill");
        assertThat(result.unchecked()).containsKeys("EveryCallReturns", "Independence", "OneOrder");
        assertThat(result.campaign().struck())
                .containsOnlyKeys(Fault.REORDER, Fault.DUPLICATE, Fault.DELAY, Fault.FREEZE);
    }

    static Stream<Arguments> faultsThatItDoesNotTolerate() {
        return Stream.of(
                Arguments.of(Fault.DROP, "NoNeedlessAbort"),
                Arguments.of(Fault.PARTITION, "NoNeedlessAbort"),
                Arguments.of(Fault.TIMEOUT, "EveryCallReturns"),
                Arguments.of(Fault.CRASH, "Recovery"));
    }

    @ParameterizedTest
    @MethodSource
    void faultsThatItDoesNotTolerate(Fault fault, String guarantee) {
        assertCaught(AllToAllFence::new, fuzz(AllToAllFence::new, 300, Optional.of(Set.of(fault))), guarantee);
    }

    private static Arguments bug(String guarantee, String what, BiConsumer<Fields, List<ObjectNode>> change) {
        return Arguments.of(what, guarantee, change);
    }

    static Stream<Arguments> aPlantedBugIsNamedAndShrunk() {
        return Stream.of(
                bug("NoNeedlessAbort", "gives the root up and never asks again", (input, effects) -> {
                    if (effects.removeIf(effect ->
                            isSend(effect, "report") && input.text("type").equals("tick"))) {
                        effects.add(Program.line("lost")
                                .set("nodes", Program.line("").arrayNode().add(0)));
                    }
                }),
                bug(
                        "Blame",
                        "has always forgotten why",
                        (input, effects) -> effects.stream()
                                .filter(effect -> effect.path("cause").asText().equals("cancel"))
                                .forEach(effect -> effect.put("cause", "missed").putArray("blamed"))),
                bug(
                        "NoNeedlessAbort",
                        "always aborts",
                        (input, effects) -> effects.stream()
                                .filter(effect -> is(effect, "completed"))
                                .forEach(effect -> effect.put("type", "aborted"))),
                bug(
                        "NoNeedlessAbort",
                        "needs a timer without a fault",
                        (input, effects) -> effects.removeIf(effect -> isSend(effect, "contribution")
                                && input.text("type").equals("enter"))),
                bug("NoNeedlessAbort", "takes a healthy node for lost", (input, effects) -> {
                    if (input.text("type").equals("enter")) {
                        effects.add(Program.line("lost")
                                .set("nodes", Program.line("").arrayNode().add(1)));
                    }
                }),
                bug(
                        "Blame",
                        "blames node 1 too",
                        (input, effects) -> effects.stream()
                                .filter(effect -> effect.path("cause").asText().equals("deadline"))
                                .filter(effect ->
                                        effect.get("blamed").toString().equals("[2]"))
                                .forEach(effect -> effect.withArray("blamed").add(1))),
                bug(
                        "OnceInOrder",
                        "never asks after a letter",
                        (input, effects) -> effects.removeIf(effect ->
                                isSend(effect, "probe") && effect.get("to").asInt() > 0)),
                bug(
                        "OnceInOrder",
                        "hands a message over twice",
                        (input, effects) -> effects.addAll(effects.stream()
                                .filter(effect -> is(effect, "received"))
                                .toList())),
                bug(
                        "AllOrLost",
                        "never asks after a broadcast",
                        (input, effects) -> effects.removeIf(effect -> isSend(effect, "query"))),
                bug(
                        "NoNeedlessAbort",
                        "pleads a limit",
                        (input, effects) -> effects.stream()
                                .filter(effect -> is(effect, "completed"))
                                .forEach(effect -> effect.put("type", "aborted").put("cause", "limit"))),
                bug(
                        "Recovery",
                        "gives up when a member is lost",
                        (input, effects) -> effects.stream()
                                .filter(effect -> effect.path("cause").asText().equals("lost"))
                                .forEach(effect -> effect.put("type", "unknown"))));
    }

    @Test
    void aNodeThatDeliversItsOwnBroadcastAtOnceBreaksTheOrder() {
        Supplier<Program> eager = () -> {
            AtomicInteger self = new AtomicInteger();
            return tampered((input, effects) -> {
                        self.set(input.json().path("node").asInt(self.get()));
                        effects.removeIf(effect ->
                                is(effect, "delivered") && effect.get("from").asInt() == self.get());
                        if (input.text("type").equals("broadcast")) {
                            effects.add(Program.line("delivered")
                                    .put("from", self.get())
                                    .set("data", input.get("data")));
                        }
                    })
                    .get();
        };
        assertCaught(eager, fuzz(eager, 1_000, Optional.of(Set.of())), "OneOrder");
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void aPlantedBugIsNamedAndShrunk(String what, String guarantee, BiConsumer<Fields, List<ObjectNode>> change) {
        assertCaught(tampered(change), fuzz(tampered(change), 1_000, Optional.empty()), guarantee);
    }

    private static void assertCaught(Supplier<Program> program, Result result, String guarantee) {
        Run run = result.failure();
        assertThat(run.violation().map(Violation::property)).as(result.story()).contains(guarantee);
        assertThat(run.script().actions()).as(run.script().text()).hasSizeLessThanOrEqualTo(12);
        assertThat(replay(program, Script.parse("saved", run.script().text()))
                        .violation()
                        .map(Violation::getMessage))
                .isEqualTo(run.violation().map(Violation::getMessage));
    }

    @Test
    void aRoundWhoseDeadlinePassedWithNoFaultMayNeedATimer() {
        Supplier<Program> deafRoot = tampered((input, effects) ->
                effects.removeIf(effect -> isSend(effect, "poll") || isSend(effect, "contribution 1")));
        Script late = Script.parse("late", "espalier-schedule 1\nnodes 2\nenter 0 0 0\n" + "wait 4000\n".repeat(25));
        assertThat(replay(deafRoot, late).violation()).isEmpty();
    }

    @Test
    void aFailureThatRestsOnEarlierRunsIsReportedAsNotRepeating() {
        AtomicInteger results = new AtomicInteger();
        Result result = fuzz(
                tampered((input, effects) ->
                        effects.removeIf(effect -> is(effect, "completed") && results.incrementAndGet() == 30)),
                100,
                Optional.of(Set.of()));
        assertThat(result.failure().violation()).isPresent();
        assertThat(result.campaign().repeats()).isFalse();
    }

    @Test
    void oneScheduleDrivesANodeAndAProgram() {
        Script script = Script.parse("script", """
                espalier-schedule 1
                nodes 2
                enter 1 0 1 4
                duplicate contribution 1 0
                deliver contribution 1 0
                enter 0 0 0 4
                deliver any 0 1
                deliver contribution 1 0
                """);
        assertThat(replay(DriverTest::adapter, script).script().actions())
                .isEqualTo(script.actions())
                .isEqualTo(Simulator.replay(NodeTarget.USUAL, script).script().actions());
    }
}
