package io.espalier.kit.sim;

import io.espalier.kit.check.Situation;
import io.espalier.kit.check.Violation;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;

/** A seed's runs on a {@link Target}, up to the first that fails. */
public final class Campaign {
    private final Target target;
    private final Optional<String> only;
    private final Map<Fault, Long> struck = new EnumMap<>(Fault.class);
    private final Map<Situation, Long> reached = new EnumMap<>(Situation.class);
    private long runs;
    private long deliveries;
    private long passedOver;
    private Optional<Run> failure = Optional.empty();
    private boolean repeats = true;

    private Campaign(Target target, Optional<String> only) {
        this.target = target;
        this.only = only;
    }

    /**
     * Tells {@code progress} of each run that has passed.
     *
     * @param only the one guarantee to stop at, if not any
     */
    public static Campaign run(Target target, long seed, long runs, Optional<String> only, LongConsumer progress) {
        Campaign campaign = new Campaign(target, only);
        while (campaign.runs < runs && campaign.next(seed)) {
            progress.accept(campaign.runs);
        }
        return campaign;
    }

    private boolean next(long seed) {
        Recipe recipe = target.recipe(seed, runs++);
        Observer observer = target.isRepeatable() ? Observer.NONE : new Transcript(recipe.scene());
        Run run = Simulator.run(target, recipe, observer);
        target.ran(run);
        deliveries += run.deliveries();
        run.struck().forEach(fault -> struck.merge(fault, 1L, Long::sum));
        run.reached().forEach(situation -> reached.merge(situation, 1L, Long::sum));
        Optional<Violation> violation = run.violation();
        if (run.breakdown().isPresent()) {
            failure = Optional.of(run.hasNoEnd() ? run : shortest(run, seed));
        } else if (violation.isPresent()) {
            if (only.orElse(violation.get().property()).equals(violation.get().property())) {
                failure = Optional.of(shortest(run, seed));
            } else {
                passedOver++;
            }
        }
        return failure.isEmpty();
    }

    /** The result is tried afresh, as a replay will be, in case it rests on what earlier runs left behind. */
    private Run shortest(Run first, long seed) {
        Script shrunk = Shrinker.shrink(target, first, seed).script();
        target.reset();
        Run again = Simulator.run(target, shrunk, target.faults(), new Transcript(shrunk));
        repeats = again.failsLike(first);
        return repeats || target.isRepeatable() ? again : first;
    }

    public long runs() {
        return runs;
    }

    public long deliveries() {
        return deliveries;
    }

    /** Returns the run that failed or broke down, with its transcript. It is shrunk, unless it had no end. */
    public Optional<Run> failure() {
        return failure;
    }

    /** Returns whether a fresh run of that schedule fails too. */
    public boolean repeats() {
        return repeats;
    }

    /** Returns how many runs broke a guarantee other than the one asked for. */
    public long passedOver() {
        return passedOver;
    }

    /** Returns in how many runs each fault struck, if in any. */
    public Map<Fault, Long> struck() {
        return struck;
    }

    /** Returns in how many runs each situation came up, if in any. */
    public Map<Situation, Long> reached() {
        return reached;
    }
}
