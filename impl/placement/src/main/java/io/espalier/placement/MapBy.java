package io.espalier.placement;

import java.util.Locale;
import java.util.Optional;

/**
 * A request in Open MPI's terms.
 *
 * @param mapped the level whose items take turns; by slot, that is the host
 * @param dealsHosts whether the hosts take turns too, and are not filled one by one
 * @param perItem how many ranks each such item gets, or 0 for as many as there are slots
 * @param binding what the caller said of it: a level, or {@link #UNBOUND}
 */
record MapBy(Level mapped, boolean dealsHosts, int perItem, Optional<String> binding) implements Mapper {
    static final String UNBOUND = "none";

    static MapBy parse(String text) {
        String[] parts = text.toLowerCase(Locale.ROOT).split(":", -1);
        if (parts.length == 1) {
            Level level = parts[0].equals("slot") ? Level.NODE : Level.named(text, "slot, ppr:N:LEVEL, ");
            return new MapBy(level, parts[0].equals("node"), 0, Optional.empty());
        } else if (parts.length != 3 || !parts[0].equals("ppr") || !parts[1].matches("0*[1-9][0-9]{0,5}")) {
            throw new IllegalArgumentException(
                    "'" + text + "' is neither one word nor ppr:N:LEVEL with an N from 1 to 999999");
        }
        return new MapBy(Level.named(parts[2], ""), false, Integer.parseInt(parts[1]), Optional.empty());
    }

    MapBy withBinding(String text) {
        String word = text.equalsIgnoreCase(UNBOUND) ? UNBOUND : "" + Level.named(text, UNBOUND + ", ");
        return new MapBy(mapped, dealsHosts, perItem, Optional.of(word));
    }

    @Override
    public Placement place(Cluster cluster, int ranks, boolean oversubscribe) {
        return new RoundRobin(this, cluster, oversubscribe).place(ranks);
    }
}
