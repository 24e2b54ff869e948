package io.espalier.proof;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.tlc.Tlc;
import io.espalier.kit.tlc.Verdict;
import io.espalier.proof.Z3.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Proves one module's theorems, and checks that the proof says something about the real protocol. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ProtocolProof {
    static final Path ROOT = Path.of(System.getProperty("espalier.root"));
    static final Map<String, String> SPEC = Models.named("fence-1").files();

    private final String module;
    private Proof proof;
    private List<Obligation> obligations;

    ProtocolProof(String module) {
        this.module = module;
    }

    /** Returns bugs, each of which must break the proof. */
    abstract List<Mutant> mutants();

    /** Returns the models on which TLC compares the proof's world with the real one. See {@link #tie}. */
    List<Model> ties() {
        return List.of();
    }

    /** Returns more of them, for CI. */
    List<Model> largerTies() {
        return List.of();
    }

    /**
     * Returns a model of models.txt, with some constants changed, under a module that extends the model's own. The
     * module defines the invariant Proved and the action property Covered. It may also define Observed, to replace
     * Observe, and TieSpec, to replace the specification.
     */
    static Model tie(String module, String modelName, String... changes) {
        Model model = Models.named(modelName);
        for (String change : changes) {
            model = model.with(change);
        }
        String text = SPEC.get(module + ".tla");
        String config = model.checking("INVARIANTS", "Proved").config() + "PROPERTIES Covered\n";
        if (text.contains("\nObserved(")) {
            config += "CONSTANTS Observe <- Observed\n";
        }
        if (text.contains("\nTieSpec ==")) {
            config = config.replaceFirst("SPECIFICATION \\w+", "SPECIFICATION TieSpec");
        }
        return new Model(modelName, module, SPEC, config, null, model.walks());
    }

    @BeforeAll
    void translate() {
        proof = Proof.of(module, SPEC);
        obligations = proof.obligations();
    }

    @Test
    void everyObligationIsProved() throws IOException {
        writeObligations();
        assertThat(answersOtherThan(Result.UNSAT, obligations))
                .as("unproved obligations of %s", module)
                .isEmpty();
    }

    @Test
    void everyHypothesisIsSatisfiable() {
        assertThat(answersOtherThan(Result.SAT, proof.hypotheses()))
                .as("obligations of %s whose hypotheses may contradict each other", module)
                .isEmpty();
    }

    @Test
    void everyMutantApplies() {
        assertThat(mutants())
                .isNotEmpty()
                .allSatisfy(mutant -> assertThat(mutant.appliedTo(SPEC)).isNotEqualTo(SPEC));
    }

    @TestFactory
    @EnabledIfSystemProperty(named = "espalier.full", matches = "true", disabledReason = "slow; .ci/run runs it")
    Stream<DynamicTest> everyMutantBreaksTheProof() {
        Set<Obligation> proved = new HashSet<>(obligations);
        return mutants().stream()
                .map(mutant -> dynamicTest(
                        mutant.name(),
                        () -> assertThat(Proof.of(module, mutant.appliedTo(SPEC)).theorems().stream()
                                        .flatMap(theorem -> theorem.obligations().stream())
                                        .filter(obligation -> !proved.contains(obligation))
                                        .filter(obligation -> Z3.check(obligation.script()) != Result.UNSAT)
                                        .findFirst())
                                .as("an obligation that the mutant '%s' leaves unproved", mutant.name())
                                .isPresent()));
    }

    @TestFactory
    Stream<DynamicTest> theModelsStayWithinTheProof() {
        return Stream.concat(ties().stream(), Boolean.getBoolean("espalier.full") ? largerTies().stream() : Stream.of())
                .map(model -> dynamicTest(model.name(), () -> {
                    Verdict verdict = Tlc.bundled().check(model, 1, progress -> {});
                    assertThat(verdict.result()).as(verdict.output()).isEqualTo(Verdict.Result.HOLDS);
                }));
    }

    static List<String> answersOtherThan(Result expected, List<Obligation> questions) {
        List<String> others = new ArrayList<>();
        for (Obligation question : questions) {
            Result result = Z3.check(question.script());
            if (result != expected) {
                others.add(question.name() + ": " + result);
            }
        }
        return others;
    }

    private void writeObligations() throws IOException {
        Path folder = Files.createDirectories(ROOT.resolve("model-tests/proof/target/obligations/" + module));
        try (Stream<Path> stale = Files.list(folder)) {
            for (Path file : stale.toList()) {
                Files.delete(file);
            }
        }
        for (Obligation obligation : obligations) {
            Files.writeString(folder.resolve(obligation.name().replace('/', '-') + ".smt2"), obligation.script());
        }
    }
}
