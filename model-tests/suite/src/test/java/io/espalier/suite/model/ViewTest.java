package io.espalier.suite.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.tlc.Evaluator;
import io.espalier.kit.tlc.Evaluator.State;
import io.espalier.kit.tlc.Tlc;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.OnlyInCi;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * TLC explores one state of each view. That misses nothing if the states of a view have successors of the same views. So
 * this visits every whole state of a small model, and compares. It also tests the invariants in each of them.
 */
class ViewTest {
    private static final List<String> SMALL = List.of(
            "fence-2 Cancels=0 Failures=0 GiveUps=FALSE Ticks=TRUE",
            "fence-2 Timeouts=0 Rounds=1",
            "fence-3-timeout Rounds=1 GiveUps=FALSE Impatient={2} Layouts<-Chain",
            "blame-3 Size=2",
            "membership-3 Layouts<-Chain Ticks=FALSE",
            "membership-3 Size=2",
            "courier-3-up Letters=1 Layouts<-Chain",
            "courier-3-down Size=2",
            "broadcast-3 Entries=1 Layouts<-Chain",
            "broadcast-2 Failures=0",
            "collective-repair Rounds=1",
            "closing-3 Drops=0 Layouts<-Chain",
            "detector-3 Layouts<-Chain",
            "reliable-slurm-3 Rounds=1");

    /** These extend a module of the list above and keep its view. */
    private static final List<String> EXTENSIONS = List.of("RecallModel", "PostponeModel");

    @Test
    void everyModuleThatIsCheckedUnderAViewIsAmongThese() {
        assertThat(Models.inTiers("quick", "full", "deep"))
                .filteredOn(model ->
                        model.meantToViolate() == null && model.config().contains("VIEW"))
                .extracting(Model::module)
                .filteredOn(module -> !EXTENSIONS.contains(module))
                .isSubsetOf(SMALL.stream().map(row -> Variants.of(row).module()).toList());
    }

    @OnlyInCi
    @ParameterizedTest
    @FieldSource("SMALL")
    void statesOfOneViewHaveTheSameFutures(String row) {
        compare(Variants.of(row));
    }

    @OnlyInCi
    @Test
    void aViewThatDropsAMessageWhichStillMattersIsFoundOut() {
        Model right = Variants.of("broadcast-2 Failures=0");
        String wrong = Checkout.edit(
                right.files().get("BroadcastModel.tla"),
                "Max(message.delivered, message.queried) <=",
                "message.delivered <=");
        assertThatThrownBy(() -> compare(right.withFile("BroadcastModel.tla", wrong)))
                .hasMessageContaining("two states of one view");
    }

    private static void compare(Model model) {
        try (Evaluator spec = Tlc.bundled().load(model)) {
            Set<Long> seen = new HashSet<>();
            Map<Long, Set<Long>> futures = new HashMap<>();
            Queue<State> frontier = new ArrayDeque<>(spec.initialStates());
            frontier.forEach(state -> seen.add(state.wholeFingerprint()));
            for (State state = frontier.poll(); state != null; state = frontier.poll()) {
                assertThat(state.violatedInvariant()).isEmpty();
                long view = state.fingerprint();
                Set<Long> future = new HashSet<>(Set.of(view));
                for (State next : state.successors()) {
                    future.add(next.fingerprint());
                    if (seen.add(next.wholeFingerprint())) {
                        frontier.add(next);
                    }
                }
                assertThat(futures.computeIfAbsent(view, first -> future))
                        .as("the successors of two states of one view in %s", model.name())
                        .isEqualTo(future);
            }
            System.out.printf("%-30s %,10d states %,10d views%n", model.name(), seen.size(), futures.size());
            assertThat(futures.size())
                    .as("a view that joins no states is not tested")
                    .isLessThan(seen.size());
        }
    }
}
