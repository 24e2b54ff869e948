package io.espalier.kit.tlc;

import io.espalier.kit.Model;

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

    /** A witness passes by violating its invariant, and any other model by holding. */
    public boolean isExpectedOf(Model model) {
        return model.meantToViolate() == null ? result == Result.HOLDS : violated.equals(model.meantToViolate());
    }
}
