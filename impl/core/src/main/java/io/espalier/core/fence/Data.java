package io.espalier.core.fence;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Operation;
import io.espalier.core.machine.Payload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;

/**
 * What members have brought to a round. As an iterable it is the spec's set, with an entry for each member of an array.
 *
 * @param entries the gathered payloads in group order. Empty ones are left out, so a barrier's messages do not grow with
 *     the group.
 * @param arrays those of a reduction. There is more than one only if members disagree on the length or the operation.
 */
public record Data(List<Entry> entries, List<Combined> arrays) implements Iterable<Data.Entry> {
    public static final Data NONE = new Data(List.of());

    /** One member's payload. */
    public record Entry(int member, Payload payload) {}

    /** One array in which these members' values are combined. */
    public record Combined(Ranks members, Payload payload) {
        public Operation operation() {
            Operation operation = payload.operation();
            if (operation == null) {
                throw new IllegalStateException("not the array of a reduction");
            }
            return operation;
        }

        int lowestMember() {
            return members.iterator().nextInt();
        }
    }

    public Data(List<Entry> entries) {
        this(entries, List.of());
    }

    public Data {
        entries = List.copyOf(entries);
        arrays = List.copyOf(arrays);
        for (int index = 0, count = entries.size(), previous = -1; index < count; index++) {
            Entry entry = entries.get(index);
            if (entry.member <= previous || entry.payload.size() == 0) {
                throw new IllegalArgumentException("payloads must be in group order and not empty");
            }
            previous = entry.member;
        }
    }

    public boolean isEmpty() {
        return entries.isEmpty() && arrays.isEmpty();
    }

    /** Returns the size of all payloads and arrays. */
    public long bytes() {
        long bytes = 0;
        for (int index = entries.size() - 1; index >= 0; index--) {
            bytes += entries.get(index).payload.size();
        }
        for (int index = arrays.size() - 1; index >= 0; index--) {
            bytes += arrays.get(index).payload.size();
        }
        return bytes;
    }

    /** Returns the member's gathered payload. */
    public Payload get(int member) {
        int index = Collections.binarySearch(
                entries, new Entry(member, Payload.EMPTY), (a, b) -> Integer.compare(a.member(), b.member()));
        return index < 0 ? Payload.EMPTY : entries.get(index).payload();
    }

    @Override
    public Iterator<Entry> iterator() {
        return expand(entries, arrays).iterator();
    }

    static List<Entry> expand(Iterable<Entry> entries, Iterable<Combined> arrays) {
        List<Entry> all = new ArrayList<>();
        entries.forEach(all::add);
        for (Combined array : arrays) {
            for (int member : array.members) {
                all.add(new Entry(member, array.payload));
            }
        }
        return all;
    }
}
