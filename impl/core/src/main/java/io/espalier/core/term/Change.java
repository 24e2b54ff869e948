package io.espalier.core.term;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Payload;
import java.util.List;

/** How the members of a term differ from those of the one before. */
public record Change(int term, List<Joiner> joined, Ranks lost) {
    /** Stands where there is none. */
    public static final Change NONE = new Change(0, List.of(), Ranks.of());

    /** A process with the id that it is given, and its encoded {@link Card}. */
    public record Joiner(int id, Payload card) {}

    public Ranks joinedIds() {
        return Ranks.of(joined.stream().mapToInt(joiner -> joiner.id()));
    }

    Ranks applyTo(Ranks members) {
        return members.union(joinedIds()).minus(lost);
    }
}
