package io.espalier.suite.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.tlc.Tlc;
import io.espalier.kit.tlc.Verdict;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.OnlyInCi;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

class ModelCheckTest {
    private static final int CORES = Runtime.getRuntime().availableProcessors();

    @AutoClose
    private final TlcProcess tlc = new TlcProcess();

    @TestFactory
    @DisabledIfSystemProperty(named = "espalier.models", matches = "beside", disabledReason = "see ModelsBesideBuild")
    Stream<DynamicTest> eachModelHoldsAndEachWitnessIsReached() {
        List<Model> models = Checkout.FULL ? Models.inTiers("quick", "full") : Models.inTiers("quick");
        assertThat(models).isNotEmpty();
        return models.stream()
                .map(model -> dynamicTest(model.name(), () -> {
                    Verdict verdict = tlc.check(model, Models.isBrief(model.name()) ? 1 : CORES);
                    assertThat(verdict.isExpectedOf(model))
                            .as("%s:%n%s", model.name(), verdict.output())
                            .isTrue();
                    System.out.printf("%-30s %,10d states%n", model.name(), verdict.states());
                }));
    }

    /** The jar has no folders, so a new folder must be listed in spec/pom.xml, and no two files may share a name. */
    @Test
    void everyFileOfTheSpecIsInItsJar() throws IOException {
        assertThat(Checkout.filesUnder(Checkout.ROOT.resolve("spec/tla")))
                .map(file -> file.getFileName().toString())
                .doesNotHaveDuplicates()
                .isSubsetOf(Models.named("fence-1").files().keySet());
    }

    @OnlyInCi
    @Test
    void aModelGetsTheVerdictOfAFreshJvmWhateverWasCheckedBeforeIt() throws IOException {
        Model right = Models.named("fence-2").with("Cancels=0").with("Failures=0");
        // The same names with another meaning, so that anything TLC remembers would be wrong.
        Model wrong = right.withFile(
                "FenceNode.tla",
                Checkout.edit(
                        right.files().get("FenceNode.tla"),
                        "!.tally.data = @ \\cup message.data]",
                        "!.tally.data = message.data]"));
        Verdict fresh = Tlc.bundled().check(right, 1, line -> {});
        for (int turn = 0; turn < 2; turn++) {
            assertThat(tlc.check(wrong, 1).result()).isEqualTo(Verdict.Result.VIOLATED);
            assertThat(tlc.check(right, 1))
                    .returns(Verdict.Result.HOLDS, Verdict::result)
                    .returns(fresh.states(), Verdict::states);
        }
    }

    @OnlyInCi
    @Test
    void aLivenessViolationIsNotBlamedOnTheNextModel() throws IOException {
        Model live = Models.named("fence-no-timer").with("Size=1");
        Model stuck = live.extending("Stuck", "\nNever == <>(crashed # {})").checking("PROPERTIES", "Never");
        assertThat(List.of(tlc.check(stuck, 1), tlc.check(live, 1), tlc.check(stuck, 1)))
                .extracting(Verdict::result)
                .containsExactly(Verdict.Result.VIOLATED, Verdict.Result.HOLDS, Verdict.Result.VIOLATED);
    }

    @Test
    void randomWalksGiveAVerdict() {
        Model base = Models.named("fence-1");
        Model walks = new Model(base.name(), base.module(), base.files(), base.config(), null, 5);
        assertThat(Tlc.bundled().check(walks, 1, line -> {}).result()).isEqualTo(Verdict.Result.HOLDS);
    }

    @OnlyInCi
    @Test
    void theMemoChangesNoCount() {
        Model model = Models.named("fence-1");
        // The override is bound to the module's name.
        Model plain = model.withFile("Plain.tla", model.files().get("Memo.tla").replace("MODULE Memo", "MODULE Plain"))
                .withFile(
                        "TreeFence.tla",
                        Checkout.edit(model.files().get("TreeFence.tla"), "FenceNode, Memo,", "FenceNode, Plain,"));
        List<Verdict> verdicts = Stream.of(model, plain)
                .map(each -> Tlc.bundled()
                        .check(each.with("Size=2").with("Timeouts=0").with("Failures=0"), 1, line -> {}))
                .toList();
        assertThat(verdicts).extracting(Verdict::result).containsOnly(Verdict.Result.HOLDS);
        assertThat(verdicts)
                .extracting(Verdict::states)
                .containsOnly(verdicts.get(0).states());
    }
}
