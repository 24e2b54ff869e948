package io.espalier.core.fence;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Payload;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.checkerframework.checker.nullness.qual.Nullable;

/** {@link Data} in the making. A member's payload counts once, however often and by whatever way it arrives. */
final class Gathering implements Iterable<Data.Entry> {
    /** Most nodes have no more than this one, and need no map. */
    private Data.@Nullable Entry first;

    private @Nullable NavigableMap<Integer, Data.Entry> entries;
    private @Nullable PartialReduction reduction;
    private long gatheredBytes;

    /** Takes the payload of one of the node's own members, each of them once. */
    void add(int self, int member, Payload payload) {
        if (payload.operation() != null) {
            reduction().add(self, new Data.Combined(Ranks.of(member), payload));
        } else if (payload.size() > 0) {
            add(new Data.Entry(member, payload));
        }
    }

    void addAll(int child, Data data) {
        for (int index = 0; index < data.entries().size(); index++) {
            add(data.entries().get(index));
        }
        for (int index = 0; index < data.arrays().size(); index++) {
            reduction().add(child, data.arrays().get(index));
        }
    }

    private void add(Data.Entry entry) {
        Data.Entry only = first;
        if (only == null) {
            first = entry;
            gatheredBytes = entry.payload().size();
            return;
        }
        NavigableMap<Integer, Data.Entry> all = entries;
        if (all == null) {
            all = new TreeMap<>();
            all.put(only.member(), only);
            entries = all;
        }
        if (all.putIfAbsent(entry.member(), entry) == null) {
            gatheredBytes += entry.payload().size();
        }
    }

    private PartialReduction reduction() {
        if (reduction == null) {
            reduction = new PartialReduction();
        }
        return reduction;
    }

    /** Spec: {@code stale} in {@code OnAdopt}. */
    void dropArraysFrom(Ranks lost) {
        if (reduction != null) {
            reduction.dropFrom(lost);
        }
    }

    /** Spec: {@code IsMismatched}, for data that has every member's payload. */
    boolean isMismatched(int members) {
        return reduction != null && reduction.isMismatched(members);
    }

    long bytes() {
        return gatheredBytes + (reduction == null ? 0 : reduction.bytes());
    }

    Data toData() {
        if (first == null && reduction == null) {
            return Data.NONE;
        }
        return new Data(List.copyOf(gathered()), reduction == null ? List.of() : reduction.combined());
    }

    private Collection<Data.Entry> gathered() {
        return entries != null ? entries.values() : first != null ? List.of(first) : List.of();
    }

    @Override
    public Iterator<Data.Entry> iterator() {
        return Data.expand(gathered(), reduction == null ? List.of() : reduction.apart())
                .iterator();
    }
}
