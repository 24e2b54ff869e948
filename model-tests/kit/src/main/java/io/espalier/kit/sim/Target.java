package io.espalier.kit.sim;

import java.util.Set;
import java.util.stream.Stream;

/** What a {@link Campaign} runs: Espalier's nodes with a schedule's calls or with users' programs, or driven programs. */
public interface Target {
    /** Returns one run of a seed's series. */
    Recipe recipe(long seed, long run);

    /** Returns more runs to try, when a failure stays long after it is shrunk. */
    default Stream<Recipe> smallRecipes(long seed) {
        return Stream.empty();
    }

    /** {@code steps} holds at least those that set the scene. */
    Cluster cluster(Simulator simulator, Script steps);

    /** Returns the faults that a run may have. A step that needs another is skipped. */
    Set<Fault> faults();

    /** Returns how many inputs the shrinking may take. They are not seconds, so every machine gets the same result. */
    long shrinkingBudget();

    /** Returns whether the shrinker may try this in place of the topology that failed. */
    default boolean mayShrinkTo(Topology topology) {
        return true;
    }

    /** Returns whether the shrinker is to lower sizes, counts and times too. */
    default boolean shrinksAmounts() {
        return false;
    }

    /** Is told of each run of a campaign, before any shrinking. */
    default void ran(Run run) {}

    /** Returns whether a second run of a schedule is sure to go as the first. If not, every run is transcribed. */
    default boolean isRepeatable() {
        return false;
    }

    /** Forgets what earlier runs may have left behind. */
    default void reset() {}
}
