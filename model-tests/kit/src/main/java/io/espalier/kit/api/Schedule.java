package io.espalier.kit.api;

import io.espalier.kit.sim.Observer;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Shrinker;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.story.Page;
import io.espalier.kit.story.Saved;
import io.espalier.kit.story.Stories;
import java.nio.file.Path;
import java.util.Optional;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/**
 * A tree, and the calls, deliveries, timers and faults that happen to it, in order. Running it drives Espalier's real
 * protocols, checks the guarantees, heals the network and checks progress. It runs alike on every machine. Immutable.
 */
public final class Schedule {
    private final Script script;
    private final String text;

    Schedule(Script script) {
        this.script = script;
        this.text = script.text();
    }

    /**
     * Reads what {@link #toString} wrote in this or any earlier release.
     *
     * @throws IllegalArgumentException with the line, for any other text
     */
    public static Schedule parse(String text) {
        return new Schedule(Script.parse("schedule", text));
    }

    /** As {@link #parse}, for a file. One that cannot be read is an {@link IllegalArgumentException} too. */
    public static Schedule read(Path file) {
        return new Schedule(Script.read(file));
    }

    /** Returns the number of steps. */
    public int size() {
        return script.actions().size();
    }

    /** Runs it, and returns the name of the guarantee that it breaks, if any. */
    public Optional<String> violation() {
        return Simulator.run(script, Observer.NONE).violation().map(violation -> violation.property());
    }

    /**
     * Runs it. If it breaks a guarantee, this shrinks it, saves it and its picture in the folder, and throws an {@link
     * AssertionError} with the story and the command that replays it.
     */
    public void assertHolds(Path folder) {
        Simulator.Result result = Simulator.run(script, Observer.NONE);
        if (result.violation().isPresent()) {
            throw new AssertionError(Saved.in(folder, Shrinker.shrink(result)).report("espalier"));
        }
    }

    /** Runs it, and returns its picture as one HTML page. */
    public String html() {
        return Page.of(Stories.of("A schedule", script));
    }

    /** Returns the schedule in its versioned text format. */
    @Override
    public String toString(@GuardSatisfied Schedule this) {
        return text;
    }
}
