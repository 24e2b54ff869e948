package io.espalier.kit.api;

import io.espalier.core.Shape;
import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.report.Counterexamples;
import io.espalier.kit.tlc.Tlc;
import io.espalier.kit.tlc.Verdict;
import java.nio.file.Path;
import java.util.List;

/**
 * {@code espalier check} for a test. TLC runs in a JVM of its own. A model that cannot be found or read, or that
 * needs what this TLC lacks, is an {@link IllegalArgumentException}.
 */
public final class ModelCheck {
    private final List<Model> models;
    private final Tlc tlc;

    private ModelCheck(List<Model> models) {
        this(models, Tlc.bundled());
    }

    private ModelCheck(List<Model> models, Tlc tlc) {
        this.models = models;
        this.tlc = tlc;
    }

    /** Returns the check of one of Espalier's models, as {@code espalier check --list} names them. */
    public static ModelCheck named(String model) {
        return new ModelCheck(List.of(Models.named(model)));
    }

    /** Returns the check of the fence on one tree, for up to 8 nodes and 9 rounds. */
    public static ModelCheck bounded(Shape shape, int nodes, int rounds) {
        return new ModelCheck(Models.bounded(shape, nodes, rounds, false));
    }

    /**
     * Returns the check of your own spec, which may extend the modules beside it and Espalier's. PlusCal in any of them
     * is translated anew, in a copy.
     */
    public static ModelCheck of(Path module, Path config) {
        return new ModelCheck(List.of(Models.read(module, config)));
    }

    /** Returns this check with an official tla2tools.jar in place of the bundled TLC, which lacks newer features. */
    public ModelCheck tla2tools(Path jar) {
        return new ModelCheck(models, Tlc.official(jar));
    }

    /**
     * Runs TLC, and returns how many states it visited. A witness holds by being violated.
     *
     * @throws AssertionError with the counterexample's story, if a property is violated
     * @throws IllegalStateException if TLC gave no verdict
     */
    public long assertHolds() {
        long states = 0;
        for (Model model : models) {
            Verdict verdict = tlc.check(model, Runtime.getRuntime().availableProcessors(), line -> {});
            if (verdict.result() == Verdict.Result.BROKEN) {
                throw new IllegalStateException("TLC gave no verdict on " + model.name() + ":\n" + verdict.output());
            } else if (!verdict.isExpectedOf(model)) {
                throw new AssertionError(model.name()
                        + (verdict.result() == Verdict.Result.HOLDS
                                ? " " + verdict.describe(model)
                                : ":\n"
                                        + Counterexamples.of(tlc, model, verdict)
                                                .text()));
            }
            states += verdict.states();
        }
        return states;
    }
}
