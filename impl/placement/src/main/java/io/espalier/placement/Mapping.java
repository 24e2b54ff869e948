package io.espalier.placement;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The value of Open MPI's {@code --map-by}.
 *
 * @param level the level whose items take turns, if one is named; by slot, that is the host
 * @param dealsHosts whether the hosts take turns too, and are not filled one by one
 * @param perItem how many ranks each such item gets, or 0 for as many as there are slots
 * @param cpusPerRank the n of {@code PE=n}, or 0
 * @param oversubscribe what a modifier says of it
 */
record Mapping(
        Optional<Level> level, boolean dealsHosts, int perItem, int cpusPerRank, Optional<Boolean> oversubscribe) {
    static final Mapping UNSTATED = new Mapping(Optional.empty(), false, 0, 0, Optional.empty());

    private static final String COUNT = "0*[1-9][0-9]{0,5}";

    static Mapping parse(String text) {
        // Open MPI 4 puts commas between modifiers, and version 5 colons.
        Deque<String> words = new ArrayDeque<>(List.of(text.split("[:,]", -1)));
        String first = words.removeFirst();
        Mapping mapping = UNSTATED;
        if (first.equalsIgnoreCase("ppr")) {
            if (words.size() < 2 || !words.getFirst().matches(COUNT)) {
                throw new IllegalArgumentException("'" + text + "' is not ppr:N:LEVEL with an N from 1 to 999999");
            }
            int perItem = Integer.parseInt(words.removeFirst());
            mapping = of(Level.named(words.removeFirst(), ""), false, perItem);
        } else if (first.equalsIgnoreCase("slot")) {
            mapping = of(Level.NODE, false, 0);
        } else if (!first.isEmpty() || words.isEmpty()) {
            mapping = of(Level.named(first, "slot, ppr:N:LEVEL, "), first.equalsIgnoreCase("node"), 0);
        }
        for (String modifier : words) {
            mapping = mapping.modifiedBy(modifier);
        }
        return mapping;
    }

    private static Mapping of(Level level, boolean dealsHosts, int perItem) {
        return new Mapping(Optional.of(level), dealsHosts, perItem, 0, Optional.empty());
    }

    Mapping orBySlot() {
        return new Mapping(Optional.of(level.orElse(Level.NODE)), dealsHosts, perItem, cpusPerRank, oversubscribe);
    }

    private Mapping modifiedBy(String modifier) {
        String word = modifier.toLowerCase(Locale.ROOT);
        boolean isWidth = word.matches("pe=" + COUNT);
        if (!isWidth && !word.matches("(no)?oversubscribe")) {
            throw new IllegalArgumentException("the modifier '" + modifier
                    + "' is none of PE=N with an N from 1 to 999999, OVERSUBSCRIBE and NOOVERSUBSCRIBE");
        } else if (isWidth ? cpusPerRank > 0 : oversubscribe.isPresent()) {
            throw new IllegalArgumentException("the modifier '" + modifier + "' repeats or undoes an earlier one");
        }
        return isWidth
                ? new Mapping(level, dealsHosts, perItem, Integer.parseInt(word.substring(3)), oversubscribe)
                : new Mapping(level, dealsHosts, perItem, cpusPerRank, Optional.of(!word.startsWith("no")));
    }
}
