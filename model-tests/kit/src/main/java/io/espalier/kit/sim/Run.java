package io.espalier.kit.sim;

import io.espalier.kit.check.Situation;
import io.espalier.kit.check.Violation;
import io.espalier.kit.report.Timeline;
import java.util.Optional;
import java.util.Set;

/**
 * One run, from its start to the end of its {@link Healing}.
 *
 * @param script the steps that were not skipped, up to the violation or breakdown if there was one
 * @param cost how many inputs the nodes were given
 * @param struck the faults that it had
 */
public record Run(
        Script script,
        Optional<Violation> violation,
        Optional<Breakdown> breakdown,
        long cost,
        long deliveries,
        Set<Fault> struck,
        Set<Situation> reached,
        Observer observer) {

    boolean failsLike(Run other) {
        if (violation.isPresent() && other.violation.isPresent()) {
            return violation.get().isSameAs(other.violation.get());
        }
        return breakdown.isPresent()
                && other.breakdown.isPresent()
                && breakdown.get().kind() == other.breakdown.get().kind();
    }

    boolean hasNoEnd() {
        return breakdown.isPresent() && breakdown.get().kind() == Breakdown.Kind.NO_END;
    }

    /** The other schedule must be known to run alike. */
    Run with(Script other) {
        return new Run(other, violation, breakdown, cost, deliveries, struck, reached, observer);
    }

    /** Needs a run that a {@link Transcript} has observed. {@code annotated} has the notes that are to be shown. */
    public Timeline timeline(String title, Script annotated) {
        String verdict = violation
                .map(broken -> "Violated " + broken.getMessage() + ".")
                .or(() -> breakdown.map(broken -> "No verdict: " + broken.what() + "."))
                .orElse("Every guarantee held.");
        return ((Transcript) observer)
                .finish(title, annotated, verdict, violation.isPresent() || breakdown.isPresent());
    }
}
