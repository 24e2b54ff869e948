package io.espalier.kit.driver;

import static io.espalier.kit.story.Story.NONE;

import io.espalier.core.daemon.Setup;
import io.espalier.kit.history.ServiceSpecs;
import io.espalier.kit.sim.Action;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Violation;
import io.espalier.kit.story.Story;
import io.espalier.kit.story.Transcript;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One run of driven programs, from their start to the end of its {@link Aftermath}.
 *
 * @param script the steps that were not skipped, up to the violation or breakdown if there was one
 * @param struck the faults that it had
 * @param tested the guarantees that it put to the test
 */
public record Run(
        Script script,
        Optional<Violation> violation,
        Optional<Breakdown> breakdown,
        long inputs,
        long deliveries,
        Set<Fault> struck,
        Set<String> tested,
        Transcript transcript) {

    /** Takes each step as it stands, whether or not the program has declared its fault. */
    public static Run replay(Fleet fleet, Script script) {
        try (ServiceSpecs specs = new ServiceSpecs()) {
            return of(specs, fleet, script, EnumSet.allOf(Fault.class));
        }
    }

    static Run of(ServiceSpecs specs, Fleet fleet, Script script, Set<Fault> allowed) {
        return of(
                specs,
                fleet,
                script.setup(),
                script.actions(),
                allowed,
                stage -> script.actions().forEach(stage::take));
    }

    static Run of(
            ServiceSpecs specs,
            Fleet fleet,
            Setup setup,
            List<Action> scene,
            Set<Fault> allowed,
            Consumer<Stage> steps) {
        Stage stage = new Stage(specs, fleet, setup, scene, allowed);
        Arena arena = stage.arena;
        Optional<Violation> violation = Optional.empty();
        Optional<Breakdown> breakdown = Optional.empty();
        try {
            arena.start();
            steps.accept(stage);
            new Aftermath(arena).run();
        } catch (Violation e) {
            violation = Optional.of(e);
            if (e.isOfProgress()) {
                arena.transcript.say(NONE, "at " + arena.now + " ms the wait is over");
            }
        } catch (Breakdown e) {
            breakdown = Optional.of(e);
        }
        return new Run(
                new Script(setup, stage.taken, List.of()),
                violation,
                breakdown,
                arena.inputs,
                arena.deliveries,
                arena.struck,
                arena.tested,
                arena.transcript);
    }

    boolean violates(String property) {
        return violation.filter(found -> found.property().equals(property)).isPresent();
    }

    /** {@code annotated} is its schedule with the notes that the story is to show. */
    public Story story(String title, Script annotated) {
        String verdict = violation
                .map(broken -> "Violated " + broken.getMessage() + ".")
                .or(() -> breakdown.map(broken -> "No verdict: " + broken.what() + "."))
                .orElse("Every guarantee held.");
        return transcript.finish(title, annotated, verdict, violation.isPresent() || breakdown.isPresent());
    }
}
