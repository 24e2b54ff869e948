package io.espalier.kit.sim;

import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;

/**
 * A seed's runs, up to the first that fails.
 *
 * @param reached in how many runs each situation came up
 * @param failure that run, shrunk
 */
public record Campaign(long runs, long deliveries, Map<Situation, Long> reached, Optional<Simulator.Result> failure) {
    private static final int SECOND_LOOKS = 3_000;
    private static final int FEW_NODES = 4;
    private static final int FEW_STEPS = 12;

    /** {@code progress} is told of each run that has passed. */
    public static Campaign run(long seed, long runs, LongConsumer progress) {
        Map<Situation, Long> reached = new EnumMap<>(Situation.class);
        long deliveries = 0;
        for (long run = 0; run < runs; run++) {
            Simulator.Result result = Recipe.of(seed, run, Recipe.MOST_NODES).run(Observer.NONE);
            deliveries += result.deliveries();
            result.reached().forEach(situation -> reached.merge(situation, 1L, Long::sum));
            if (result.violation().isPresent()) {
                return new Campaign(run + 1, deliveries, reached, Optional.of(shortest(seed, result)));
            }
            progress.accept(run + 1);
        }
        return new Campaign(runs, deliveries, reached, Optional.empty());
    }

    /** Deleting steps cannot change the tree much, so small runs get a chance to break the same guarantee in fewer. */
    private static Simulator.Result shortest(long seed, Simulator.Result first) {
        String property = first.violation().orElseThrow().property();
        Simulator.Result best = Shrinker.shrink(first);
        for (int run = 0, found = 0; run < SECOND_LOOKS && found < 10 && steps(best) > FEW_STEPS; run++) {
            Simulator.Result other = Recipe.of(~seed, run, FEW_NODES).run(Observer.NONE);
            if (other.violation()
                    .filter(violation -> violation.property().equals(property))
                    .isPresent()) {
                found++;
                other = Shrinker.shrink(other);
                best = steps(other) < steps(best) ? other : best;
            }
        }
        return best;
    }

    private static int steps(Simulator.Result result) {
        return result.script().actions().size();
    }
}
