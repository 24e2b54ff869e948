package io.espalier.suite.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.kit.Model;
import io.espalier.kit.tlc.Evaluator;
import io.espalier.kit.tlc.Evaluator.State;
import io.espalier.kit.tlc.Tlc;
import io.espalier.kit.tlc.Verdict;
import io.espalier.kit.tlc.Verdict.Result;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.OnlyInCi;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.BiPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Fairness evaluates {@code Memo} under {@code ENABLED}, where its Java takes a path of its own. A wrong answer there
 * would change which behaviours are fair, and no count of states.
 */
@OnlyInCi
class MemoTest {
    /** A wrong key can make a model endless. */
    private static final int MOST_VIEWS = 2000;

    /** Without the timer, a drop stops progress. */
    @Test
    void livenessGetsTheVerdictsOfPlainTlc() throws IOException {
        try (TlcProcess tlc = new TlcProcess()) {
            for (String row : List.of("membership-progress-3 Size=2 Drops=1", "courier-progress-3 Size=2 Failures=0")) {
                for (Result expected : List.of(Result.HOLDS, Result.VIOLATED)) {
                    Model model = Variants.of(row).with(expected == Result.HOLDS ? "Ticks=TRUE" : "Ticks=FALSE");
                    Verdict plain = tlc.check(withoutMemo(model), 1);
                    assertThat(plain.result()).as(plain.output()).isEqualTo(expected);
                    assertThat(tlc.check(model, 1))
                            .returns(expected, Verdict::result)
                            .returns(plain.states(), Verdict::states);
                }
            }
        }
    }

    /** For these, plain TLC takes exponential time under ENABLED. It can still list a state's successors. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            fence-progress-2 Rounds=1 Drops=0 | ModelInit | Protocol /\\ UNCHANGED drops | Bounded
            broadcast-progress-3 Size=2       | ModelInit | Protocol                     | Crashing \\/ Dropping
            collective-regroup Rounds=1       | Init      | Protocol                     | FALSE
            """)
    void aFairStepIsEnabledExactlyWherePlainTlcFindsOne(String row, String init, String fair, String other) {
        Model model = marking(Variants.of(row), init, fair, other);
        assertThat(enabledByMemo(model))
                .isEqualTo(enabledByPlainTlc(model))
                .containsValues(true, false)
                .hasSizeLessThan(MOST_VIEWS);
    }

    @Test
    void aKeyThatLeavesSomethingOutIsFoundOut() {
        Model right = marking(Variants.of("broadcast-progress-3 Size=2"), "ModelInit", "Protocol", "Dropping");
        Model wrong = right.withFile(
                "Broadcast.tla",
                Checkout.edit(
                        right.files().get("Broadcast.tla"), "<<layout, node[n], input>>", "<<layout, n, input>>"));
        assertThat(enabledByMemo(wrong)).isNotEqualTo(enabledByPlainTlc(wrong));
    }

    /** Marks each step as fair or not, outside the view. The invariant is violated where a fair step is enabled. */
    private static Model marking(Model model, String init, String fair, String other) {
        String text = """

                VARIABLE wasFair
                Fair == %s
                Marked == %s /\\ wasFair = FALSE /\\ [][(Fair /\\ wasFair' = TRUE) \\/ ((%s) /\\ wasFair' = FALSE)]_wasFair
                IsStuck == ~ENABLED <<Fair>>_Essence""";
        Model marked = model.extending("Marking", text.formatted(fair, init, other));
        return marked.withConfig(marked.config().replaceFirst("SPECIFICATION .*", "SPECIFICATION Marked"))
                .checking("INVARIANTS", "IsStuck");
    }

    private static Map<Long, Boolean> enabledByMemo(Model model) {
        return explore(model, (state, successors) -> state.violatedInvariant().isPresent());
    }

    private static Map<Long, Boolean> enabledByPlainTlc(Model model) {
        return explore(
                withoutMemo(model),
                (state, successors) -> successors.stream()
                        .anyMatch(
                                next -> next.get("wasFair").equals(true) && next.fingerprint() != state.fingerprint()));
    }

    /** Returns the answer for each reachable view. */
    private static Map<Long, Boolean> explore(Model model, BiPredicate<State, List<State>> question) {
        try (Evaluator spec = Tlc.bundled().load(model)) {
            Map<Long, Boolean> answers = new HashMap<>();
            Queue<State> frontier = new ArrayDeque<>(spec.initialStates());
            for (State state = frontier.poll(); state != null; state = frontier.poll()) {
                if (answers.size() < MOST_VIEWS && !answers.containsKey(state.fingerprint())) {
                    List<State> successors = state.successors();
                    answers.put(state.fingerprint(), question.test(state, successors));
                    frontier.addAll(successors);
                }
            }
            return answers;
        }
    }

    /** The Java is bound to the operator's name. */
    private static Model withoutMemo(Model model) {
        Model plain = model;
        for (Map.Entry<String, String> file : model.files().entrySet()) {
            plain = plain.withFile(file.getKey(), file.getValue().replace("Memo(", "Plain("));
        }
        return plain;
    }
}
