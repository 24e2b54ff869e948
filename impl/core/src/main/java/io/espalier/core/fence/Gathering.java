package io.espalier.core.fence;

import io.espalier.core.machine.Payload;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** {@link Data} in the making. A member's payload counts once, however often and by whatever way it arrives. */
final class Gathering implements Iterable<Data.Entry> {
    private final NavigableMap<Integer, Data.Entry> entries = new TreeMap<>();
    private long bytes;

    void add(int member, Payload payload) {
        if (payload.size() > 0 && entries.putIfAbsent(member, new Data.Entry(member, payload)) == null) {
            bytes += payload.size();
        }
    }

    void addAll(Data data) {
        for (Data.Entry entry : data) {
            add(entry.member(), entry.payload());
        }
    }

    long bytes() {
        return bytes;
    }

    Data toData() {
        return new Data(List.copyOf(entries.values()));
    }

    @Override
    public Iterator<Data.Entry> iterator() {
        return entries.values().iterator();
    }
}
