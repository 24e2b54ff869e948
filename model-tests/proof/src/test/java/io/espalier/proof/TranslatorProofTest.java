package io.espalier.proof;

import static io.espalier.proof.ProtocolProof.SPEC;
import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.kit.Model;
import io.espalier.kit.tlc.Evaluator;
import io.espalier.kit.tlc.Tlc;
import io.espalier.proof.Z3.Result;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The translator against TLC's evaluator, on generated expressions and states. The state reaches the solver as a
 * hypothesis about unknowns, so the expressions are translated as those of a real proof are.
 */
class TranslatorProofTest {
    private static final int DEPTH = 2;
    private static final String VARIABLES =
            Grammar.TYPES.keySet().stream().map(Grammar::variable).collect(Collectors.joining(", "));

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("espalier.seeds", Boolean.getBoolean("espalier.full") ? 3 : 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theSolverProvesWhatTlcComputes(long seed) {
        Grammar grammar = new Grammar(seed);
        String state = grammar.state();
        List<String> expressions = grammar.oneOfEachRule(DEPTH);
        List<Optional<String>> values = evaluate(state, expressions);
        assertThat(values.stream().filter(Optional::isPresent)).hasSizeGreaterThan(expressions.size() / 2);

        List<String> claims = IntStream.range(0, expressions.size())
                .mapToObj(i -> values.get(i)
                        .map(value -> expressions.get(i) + " = " + value)
                        .orElse("~Defined(" + expressions.get(i) + ")"))
                .toList();
        Proof proof = translate(state, claims);
        List<String> unproved = new ArrayList<>();
        for (int i = 0; i < claims.size(); i++) {
            Theorem theorem = proof.theorems().get(i);
            if (Z3.check(theorem.obligations().get(0).script()) != Result.UNSAT) {
                unproved.add(claims.get(i));
            }
        }
        assertThat(unproved).as("where %s", state).isEmpty();
        assertThat(Z3.check(proof.hypotheses().get(0).script())).isEqualTo(Result.SAT);
    }

    /** The solver knows too little to count. But if it took two sets for one, it would find TLC's counts impossible. */
    @ParameterizedTest
    @MethodSource("seeds")
    void whatTlcCountsIsPossible(long seed) {
        Grammar grammar = new Grammar(seed);
        String state = grammar.state();
        List<String> counts = IntStream.range(0, 30)
                .mapToObj(i -> "Cardinality(" + grammar.expression(i % 2 == 0 ? "Ints" : "Pairs", 1) + ")")
                .toList();
        List<Optional<String>> values = evaluate(state, counts);
        String all = IntStream.range(0, counts.size())
                .filter(i -> values.get(i).isPresent())
                .mapToObj(i -> counts.get(i) + " = " + values.get(i).orElseThrow())
                .collect(Collectors.joining(" /\\ "));

        Obligation impossible =
                translate(state, List.of("~(" + all + ")")).obligations().get(0);
        assertThat(Z3.check(impossible.script())).as("%s where %s", all, state).isEqualTo(Result.SAT);
    }

    /** Returns each expression's value as TLA+, or nothing where TLC fails to evaluate it. */
    private static List<Optional<String>> evaluate(String state, List<String> expressions) {
        String cases = IntStream.range(0, expressions.size())
                .mapToObj(i -> "which = " + i + " -> " + expressions.get(i))
                .collect(Collectors.joining("\n    [] "));
        String text = "VARIABLES which, result, " + VARIABLES
                + "\nInit == which = 0 /\\ result = 0 /\\ " + state
                + "\nResult == CASE " + cases
                // TLC leaves parts of a value unevaluated until it needs them, as it does to put it in a set.
                + "\nNext == Cardinality({ToString(Result)}) = 1 /\\ result' = Result"
                + " /\\ UNCHANGED <<which, " + VARIABLES + ">>";
        Model model = new Model("generated", "Generated", module("TLC", text), "INIT Init\nNEXT Next\n", null, 0);
        List<Optional<String>> values = new ArrayList<>();
        try (Evaluator tlc = Tlc.bundled().load(model)) {
            Evaluator.State initial = tlc.initialStates().get(0);
            for (long i = 0; i < expressions.size(); i++) {
                try {
                    Object value = initial.with("which", i).successors().get(0).get("result");
                    values.add(Optional.of(Grammar.literal(value)));
                } catch (Evaluator.Failure undefined) {
                    values.add(Optional.empty());
                }
            }
        }
        return values;
    }

    private static Proof translate(String state, List<String> claims) {
        StringBuilder text = new StringBuilder("CONSTANTS " + VARIABLES + "\nSetting == TRUE");
        Grammar.TYPES.forEach((type, set) -> text.append(" /\\ " + Grammar.variable(type) + " \\in " + set));
        text.append(" /\\ " + state);
        for (int i = 0; i < claims.size(); i++) {
            text.append("\nTHEOREM T" + i + " == Setting => " + claims.get(i));
        }
        return Proof.of("Generated", module("Proofs", text.toString()));
    }

    private static Map<String, String> module(String extended, String text) {
        Map<String, String> files = new HashMap<>(SPEC);
        files.put(
                "Generated.tla",
                "---- MODULE Generated ----\nEXTENDS Steps, Sequences, FiniteSets, " + extended + "\n"
                        + Grammar.DEFINITIONS + text + "\n====\n");
        return files;
    }
}
