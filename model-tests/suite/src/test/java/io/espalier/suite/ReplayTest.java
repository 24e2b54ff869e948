package io.espalier.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.replay.Replay;
import io.espalier.kit.tlc.Tlc;
import io.espalier.kit.tlc.Verdict;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class ReplayTest {
    @TestFactory
    Stream<DynamicTest> theJavaTakesEveryTransitionOfTheModel() {
        List<Model> models =
                Project.FULL ? Models.inTiers("replay-quick", "replay-full") : Models.inTiers("replay-quick");
        assertThat(models).isNotEmpty();
        return models.stream().map(model -> dynamicTest(model.name(), () -> replay(model)));
    }

    private static void replay(Model model) {
        CompletableFuture<Verdict> counting =
                CompletableFuture.supplyAsync(() -> Tlc.bundled().check(model, 1, line -> {}));
        // TLC orders strings by when its JVM first met them. That decides which of equivalent states it keeps, and so
        // the number of transitions, which is the same only in two fresh JVMs.
        Project.Ran replayed = Project.java(Project.CLASS_PATH, Replayer.class.getName(), model.name());
        Verdict counted = counting.join();
        assertThat(counted.result()).as(counted.output()).isEqualTo(Verdict.Result.HOLDS);
        assertThat(replayed.out())
                .as("%s: %s", model.name(), replayed.err())
                .isEqualTo(new Replay.Count(counted.states(), counted.transitions()).toString());
        System.out.printf(
                "%-30s %,10d states %,12d transitions%n", model.name(), counted.states(), counted.transitions());
    }
}
