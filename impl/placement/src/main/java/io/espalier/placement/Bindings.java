package io.espalier.placement;

import io.espalier.core.Ranks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The bindings that Open MPI's mappers give out on one kind of host, in their order. */
final class Bindings {
    /**
     * The CPUs of one rank.
     *
     * @param thread the first thread of the place that the rank is mapped to
     * @param group a number that it shares with the bindings that have the same CPUs
     */
    record Binding(int thread, int group, Ranks cpus) {}

    /** The bindings of one host's ranks, and whether some of those have more ranks than CPUs. */
    record Given(List<Binding> bindings, boolean overloaded) {}

    private final int perItem;
    private final List<Binding> inOrder;
    private final List<List<Binding>> byItem = new ArrayList<>();

    /** How many ranks each group has CPUs for. */
    private final int[] room;

    Bindings(MapBy rules, Topology topology, Level mapped, Level bound) {
        Layer items = topology.layer(mapped);
        Layer layer = topology.layer(bound);
        List<Level> levels = levels(mapped, bound);
        this.perItem = rules.mapping().perItem();
        if (rules.width() > 0) {
            this.inOrder = runs(items, layer, rules.width());
            this.room = new int[layer.size()];
            Arrays.fill(room, 1);
        } else {
            Layer cpus = topology.layer(levels.get(levels.size() - 1));
            List<Level> distinct = levels.stream().distinct().toList();
            this.inOrder = new Sweep(topology, distinct)
                    .inOrder(distinct).stream()
                            .<Binding>map(leaf -> binding(layer, leaf.thread(), 1))
                            .toList();
            this.room = IntStream.range(0, layer.size())
                    .map(item -> cpus.itemOf(layer.span(item).end() - 1)
                            - cpus.itemOf(layer.span(item).start())
                            + 1)
                    .toArray();
        }
        for (int item = 0; item < items.size(); item++) {
            byItem.add(new ArrayList<>());
        }
        for (Binding binding : inOrder) {
            byItem.get(items.itemOf(binding.thread())).add(binding);
        }
    }

    /** Returns the levels that take turns, the outermost first. The last is what counts as one CPU. */
    static List<Level> levels(Level mapped, Level bound) {
        return List.of(mapped, bound, mapped.is(Level.THREAD) || bound.is(Level.THREAD) ? Level.THREAD : Level.CORE);
    }

    private static Binding binding(Layer bound, int thread, int width) {
        return new Binding(thread, bound.itemOf(thread), bound.cpus(bound.itemOf(thread), width));
    }

    /** Cuts each item's CPUs into runs of this width, and lets the items take turns. */
    private static List<Binding> runs(Layer items, Layer cpus, int width) {
        record Run(int turn, Binding binding) {}
        List<Run> runs = new ArrayList<>();
        for (int item = 0; item < items.size(); item++) {
            Span span = items.span(item);
            int[] within = IntStream.rangeClosed(cpus.itemOf(span.start()), cpus.itemOf(span.end() - 1))
                    .map(cpu -> cpus.span(cpu).start())
                    .filter(thread -> thread >= span.start())
                    .toArray();
            for (int turn = 0; turn < within.length / width; turn++) {
                runs.add(new Run(turn, binding(cpus, within[turn * width], width)));
            }
        }
        runs.sort(Comparator.<Run>comparingInt(Run::turn));
        return runs.stream().<Binding>map(Run::binding).toList();
    }

    /** Returns how many different bindings there are, or 0 if a pattern has an item without any. */
    int size() {
        return perItem > 0 && byItem.stream().anyMatch(own -> own.isEmpty()) ? 0 : inOrder.size();
    }

    /** Binds this many ranks of each program. Bindings start over when they run out, and a pattern with each program. */
    Given give(List<Integer> counts) {
        List<Binding> given = new ArrayList<>();
        int[] left = room.clone();
        int[] next = new int[byItem.size()];
        boolean overloaded = false;
        for (int count : counts) {
            for (int rank = 0; rank < count; rank++) {
                int item = perItem > 0 ? rank / perItem : 0;
                List<Binding> choices = perItem > 0 ? byItem.get(item) : inOrder;
                Binding binding = choices.get(next[item]++ % choices.size());
                overloaded |= left[binding.group()]-- <= 0;
                given.add(binding);
            }
        }
        return new Given(given, overloaded);
    }
}
