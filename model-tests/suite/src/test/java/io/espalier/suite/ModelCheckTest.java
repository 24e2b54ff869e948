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
}
