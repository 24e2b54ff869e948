package io.espalier.core.fence;

import io.espalier.core.machine.Payload;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;

/** Members' payloads in group order. Empty ones are left out, so a barrier's messages do not grow with the group. */
public record Data(List<Entry> entries) implements Iterable<Data.Entry> {
    public static final Data NONE = new Data(List.of());

    /** One member's payload. */
    public record Entry(int member, Payload payload) {}

    public Data(List<Entry> entries) {
        this.entries = List.copyOf(entries);
        int previous = -1;
        for (Entry entry : entries) {
            if (entry.member() <= previous || entry.payload().size() == 0) {
                throw new IllegalArgumentException("payloads must be in group order and not empty");
            }
            previous = entry.member();
        }
    }

    public Payload get(int member) {
        int index = Collections.binarySearch(
                entries, new Entry(member, Payload.EMPTY), (a, b) -> Integer.compare(a.member(), b.member()));
        return index < 0 ? Payload.EMPTY : entries.get(index).payload();
    }

    @Override
    public Iterator<Entry> iterator() {
        return entries.iterator();
    }
}
