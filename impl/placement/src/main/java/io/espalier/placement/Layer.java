package io.espalier.placement;

import io.espalier.core.Ranks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One host's items of one level, which cover all its threads. A stretch that has no such hardware is a stand-in item,
 * so that no mapping passes over it.
 */
final class Layer {
    private final List<Span> items = new ArrayList<>();

    private final List<Boolean> real = new ArrayList<>();
    private final int[] cpus;
    private final int[] itemOf;
    private final List<Ranks> cpusOf;

    /** {@code spans} are in order, and do not overlap. */
    Layer(Level level, List<Span> spans, int[] cpus) {
        int covered = 0;
        for (Span span : spans) {
            if (span.start() > covered) {
                items.add(new Span(level, covered, span.start()));
                real.add(false);
            }
            items.add(span);
            real.add(true);
            covered = span.end();
        }
        if (covered < cpus.length) {
            items.add(new Span(level, covered, cpus.length));
            real.add(level.isWholeHost());
        }
        this.cpus = cpus;
        this.itemOf = new int[cpus.length];
        for (int item = 0; item < items.size(); item++) {
            Arrays.fill(itemOf, items.get(item).start(), items.get(item).end(), item);
        }
        this.cpusOf = items.stream()
                .<Ranks>map(span -> Ranks.of(Arrays.copyOfRange(cpus, span.start(), span.end())))
                .toList();
    }

    int size() {
        return items.size();
    }

    int itemOf(int thread) {
        return itemOf[thread];
    }

    Span span(int item) {
        return items.get(item);
    }

    boolean isReal(int item) {
        return real.get(item);
    }

    boolean hasRealItem() {
        return real.contains(true);
    }

    /** Returns the CPUs of this many items in a row. */
    Ranks cpus(int first, int count) {
        return count == 1
                ? cpusOf.get(first)
                : Ranks.of(Arrays.copyOfRange(
                        cpus, span(first).start(), span(first + count - 1).end()));
    }

    /** Returns whether some real item of this layer has more than one of the other's. */
    boolean holdsSeveralOf(Layer finer) {
        for (int thread = 1; thread < itemOf.length; thread++) {
            int before = finer.itemOf(thread - 1);
            int after = finer.itemOf(thread);
            if (itemOf[thread] == itemOf[thread - 1]
                    && isReal(itemOf[thread])
                    && before != after
                    && finer.isReal(before)
                    && finer.isReal(after)) {
                return true;
            }
        }
        return false;
    }
}
