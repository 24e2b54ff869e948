package io.espalier.core.fence;

import io.espalier.core.Ranks;
import io.espalier.core.fence.Data.Combined;
import io.espalier.core.machine.Operation;
import io.espalier.core.machine.Payload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The arrays that a node has for its open round (F9). They stay apart until all are there, so that a lost relay's can be
 * taken out again, and so that the order in which they came does not round the result.
 */
final class PartialReduction {
    /** What arrays must share to be combined. */
    private record Form(Operation operation, int size) {}

    /** {@code source} is the child that has sent it, or this node. */
    private record Part(int source, Combined array) {}

    private final Map<Form, List<Part>> parts = new HashMap<>();
    private long bytes;

    void add(int source, Combined array) {
        Form form = new Form(array.operation(), array.payload().size());
        bytes += parts.containsKey(form) ? 0 : form.size();
        parts.computeIfAbsent(form, unused -> new ArrayList<>()).add(new Part(source, array));
    }

    void dropFrom(Ranks lost) {
        parts.values().forEach(same -> same.removeIf(part -> lost.contains(part.source())));
        parts.values().removeIf(same -> same.isEmpty());
        bytes = parts.keySet().stream().mapToLong(form -> form.size()).sum();
    }

    /** Returns the size that the arrays have once they are combined. */
    long bytes() {
        return bytes;
    }

    boolean isMismatched(int members) {
        for (List<Part> same : parts.values()) {
            if (same.stream().mapToLong(part -> part.array().members().size()).sum() != members) {
                return true;
            }
        }
        return false;
    }

    List<Combined> apart() {
        List<Combined> all = new ArrayList<>();
        parts.values().forEach(same -> same.forEach(part -> all.add(part.array())));
        all.sort(byLowestMember());
        return all;
    }

    /** Returns one array for each form. */
    List<Combined> combined() {
        List<Combined> all = new ArrayList<>();
        parts.forEach((form, same) -> all.add(combine(form.operation(), same)));
        all.sort(byLowestMember());
        return all;
    }

    private static Combined combine(Operation operation, List<Part> same) {
        List<Combined> arrays = same.stream()
                .<Combined>map(part -> part.array())
                .sorted(byLowestMember())
                .toList();
        return new Combined(
                Ranks.of(arrays.stream().flatMapToInt(array -> array.members().stream())),
                operation.combine(
                        arrays.stream().<Payload>map(array -> array.payload()).toList()));
    }

    private static Comparator<Combined> byLowestMember() {
        return (a, b) -> Integer.compare(a.lowestMember(), b.lowestMember());
    }
}
