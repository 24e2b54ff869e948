package io.espalier.core.fence;

import io.espalier.core.Ranks;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import org.checkerframework.checker.nullness.qual.Nullable;

/** {@link Ranks} in the making. A union for each number would copy all ranges, so numbers wait until they are read. */
final class GrowingRanks implements Iterable<Integer> {
    private static final Ranks NONE = Ranks.of();

    private Ranks merged = NONE;
    private @Nullable Set<Integer> waiting;
    private int size;

    /** Returns whether the number is new. */
    boolean add(int rank) {
        if (size == 0) {
            // Most nodes have one member, and need no table.
            merged = Ranks.range(rank, rank + 1);
        } else if (merged.contains(rank) || !waiting().add(rank)) {
            return false;
        }
        size++;
        return true;
    }

    private Set<Integer> waiting() {
        if (waiting == null) {
            waiting = new HashSet<>();
        }
        return waiting;
    }

    void addAll(Ranks ranks) {
        if (!ranks.isEmpty()) {
            replaceBy(toRanks().union(ranks));
        }
    }

    void removeAll(Ranks ranks) {
        replaceBy(toRanks().minus(ranks));
    }

    private void replaceBy(Ranks ranks) {
        merged = ranks;
        size = ranks.size();
    }

    boolean contains(int rank) {
        return merged.contains(rank) || (waiting != null && waiting.contains(rank));
    }

    int size() {
        return size;
    }

    boolean isEmpty() {
        return size == 0;
    }

    Ranks toRanks() {
        Set<Integer> rest = waiting;
        if (rest != null) {
            merged = merged.union(Ranks.of(rest.stream().mapToInt(rank -> rank)));
            waiting = null;
        }
        return merged;
    }

    @Override
    public Iterator<Integer> iterator() {
        return toRanks().iterator();
    }
}
