package io.espalier.kit.tlc;

import io.espalier.kit.Model;
import java.util.List;

/**
 * What a model check found.
 *
 * @param violated the property that was violated, or empty
 * @param transitions how many steps TLC took from all states together
 * @param output all that TLC printed, with the counterexample or the error
 */
public record Verdict(Result result, String violated, long states, long transitions, String output) {
    /** {@code BROKEN} is no verdict: TLC failed before it had one. */
    public enum Result {
        HOLDS,
        VIOLATED,
        BROKEN
    }

    /** A witness passes by violating its invariant, and any other model by holding and reaching its cases. */
    public boolean isExpectedOf(Model model) {
        return model.meantToViolate() == null
                ? result == Result.HOLDS && unreached(model).isEmpty()
                : violated.equals(model.meantToViolate());
    }

    /** Returns the model's witnesses that no state violated. */
    public List<String> unreached(Model model) {
        return Witnesses.unreached(model, output);
    }

    /** Returns the verdict in a few words. */
    public String describe(Model model) {
        return switch (result) {
            case BROKEN -> "broken";
            case VIOLATED -> "violates " + violated + (isExpectedOf(model) ? ", as it should" : "");
            case HOLDS ->
                model.meantToViolate() != null
                        ? "holds, but should not"
                        : isExpectedOf(model) ? "holds" : "holds, but no state violates " + unreached(model);
        };
    }
}
