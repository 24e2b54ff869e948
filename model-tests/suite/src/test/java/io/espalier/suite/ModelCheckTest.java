package io.espalier.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.tlc.Tlc;
import io.espalier.kit.tlc.Verdict;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class ModelCheckTest {
    @TestFactory
    Stream<DynamicTest> eachModelHoldsAndEachWitnessIsReached() {
        List<Model> models = Project.FULL ? Models.inTiers("quick", "full") : Models.inTiers("quick");
        assertThat(models).isNotEmpty();
        return models.stream()
                .map(model -> dynamicTest(model.name(), () -> {
                    Verdict verdict =
                            Tlc.bundled().check(model, Runtime.getRuntime().availableProcessors(), line -> {});
                    assertThat(verdict.isExpectedOf(model))
                            .as("%s:%n%s", model.name(), verdict.output())
                            .isTrue();
                    System.out.printf("%-30s %,10d states%n", model.name(), verdict.states());
                }));
    }

    @Test
    void randomWalksGiveAVerdict() {
        Model base = Models.named("fence-1");
        Model walks = new Model(base.name(), base.module(), base.files(), base.config(), null, 5);
        assertThat(Tlc.bundled().check(walks, 1, line -> {}).result()).isEqualTo(Verdict.Result.HOLDS);
    }

    @Test
    void theMemoChangesNoCount() {
        Model model = Models.named("fence-1");
        // The override is bound to the module's name.
        Model plain = model.withFile("Plain.tla", model.files().get("Memo.tla").replace("MODULE Memo", "MODULE Plain"))
                .withFile(
                        "TreeFence.tla",
                        Project.edit(model.files().get("TreeFence.tla"), "FenceNode, Memo,", "FenceNode, Plain,"));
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
