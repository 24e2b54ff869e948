package io.espalier.core;

import java.util.Arrays;
import java.util.NoSuchElementException;
import java.util.PrimitiveIterator;
import java.util.StringJoiner;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import org.checkerframework.checker.nullness.qual.Nullable;

/** An immutable set of node or member numbers. It is kept and printed as ranges, such as {@code 0-3,7}. */
public final class Ranks implements Iterable<Integer> {
    private static final Ranks NONE = new Ranks(new int[0]);

    /** Each range's first number and the one after its last, strictly ascending. */
    private final int[] bounds;

    private Ranks(int[] bounds) {
        this.bounds = bounds;
    }

    /**
     * Returns the set of these numbers, which must be from 0 to {@code Integer.MAX_VALUE - 1}.
     *
     * @throws IllegalArgumentException if a number is negative or {@code Integer.MAX_VALUE}
     */
    public static Ranks of(int... ranks) {
        if (ranks.length == 1 && ranks[0] >= 0 && ranks[0] < Integer.MAX_VALUE) {
            return new Ranks(new int[] {ranks[0], ranks[0] + 1});
        }
        return ranks.length == 0 ? NONE : ofUnsorted(ranks.clone());
    }

    /**
     * Returns the set of these numbers, which may come in any order and more than once.
     *
     * @throws IllegalArgumentException if a number is negative or {@code Integer.MAX_VALUE}
     */
    public static Ranks of(IntStream ranks) {
        return ofUnsorted(ranks.toArray());
    }

    private static Ranks ofUnsorted(int[] ranks) {
        if (ranks.length == 0) {
            return NONE;
        }
        Arrays.sort(ranks);
        int[] bounds = new int[2 * ranks.length];
        int length = 0;
        for (int rank : ranks) {
            if (rank < 0 || rank == Integer.MAX_VALUE) {
                throw new IllegalArgumentException("not a rank: " + rank);
            }
            length = append(bounds, length, rank, rank + 1);
        }
        return new Ranks(Arrays.copyOf(bounds, length));
    }

    /**
     * Returns the numbers from {@code start} up to, but without, {@code end}.
     *
     * @throws IllegalArgumentException if {@code start} is negative or above {@code end}
     */
    public static Ranks range(int start, int end) {
        if (start < 0 || end < start) {
            throw new IllegalArgumentException("not a range of ranks: " + start + " up to " + end);
        }
        return start == end ? NONE : new Ranks(new int[] {start, end});
    }

    /**
     * Returns the set of these ranges, each a first and a last number. They must ascend, and neither touch nor overlap.
     *
     * @throws IllegalArgumentException if they do not, or a number is negative
     */
    public static Ranks ofRanges(int... firstsAndLasts) {
        int[] bounds = firstsAndLasts.clone();
        for (int i = 0; i < bounds.length; i++) {
            bounds[i] += i % 2;
            if (bounds.length % 2 != 0 || bounds[i] <= (i == 0 ? -1 : bounds[i - 1])) {
                throw new IllegalArgumentException("not ascending ranges of ranks");
            }
        }
        return new Ranks(bounds);
    }

    /** Returns the first and last number of each range, as {@link #ofRanges} takes them. */
    public int[] ranges() {
        int[] ranges = bounds.clone();
        for (int last = 1; last < ranges.length; last += 2) {
            ranges[last]--;
        }
        return ranges;
    }

    private static int append(int[] bounds, int length, int start, int end) {
        if (length > 0 && start <= bounds[length - 1]) {
            bounds[length - 1] = Math.max(bounds[length - 1], end);
            return length;
        }
        bounds[length] = start;
        bounds[length + 1] = end;
        return length + 2;
    }

    /** Returns whether the set holds this number. */
    public boolean contains(int rank) {
        if (bounds.length <= 2) {
            return bounds.length == 2 && bounds[0] <= rank && rank < bounds[1];
        }
        int found = Arrays.binarySearch(bounds, rank);
        return found >= 0 ? found % 2 == 0 : (-found - 1) % 2 == 1;
    }

    /** Returns whether the set holds no number. */
    public boolean isEmpty() {
        return bounds.length == 0;
    }

    /** Returns how many numbers the set holds. */
    public int size() {
        int size = 0;
        for (int i = 0; i < bounds.length; i += 2) {
            size += bounds[i + 1] - bounds[i];
        }
        return size;
    }

    /** Returns the numbers that are in either set. */
    public Ranks union(Ranks other) {
        if (isEmpty() || other.isEmpty()) {
            return isEmpty() ? other : this;
        }
        int[] theirs = other.bounds;
        int[] merged = new int[bounds.length + theirs.length];
        int length = 0;
        int i = 0;
        int j = 0;
        while (i < bounds.length || j < theirs.length) {
            if (j == theirs.length || (i < bounds.length && bounds[i] < theirs[j])) {
                length = append(merged, length, bounds[i], bounds[i + 1]);
                i += 2;
            } else {
                length = append(merged, length, theirs[j], theirs[j + 1]);
                j += 2;
            }
        }
        return new Ranks(Arrays.copyOf(merged, length));
    }

    /** Returns the numbers that are in this set and not in the other. */
    public Ranks minus(Ranks other) {
        if (isEmpty() || other.isEmpty()) {
            return this;
        }
        int[] theirs = other.bounds;
        int[] kept = new int[bounds.length];
        int length = 0;
        for (int i = 0; i < bounds.length; i += 2) {
            int start = bounds[i];
            int end = bounds[i + 1];
            // The first of their bounds above start. It is an end if it is odd, and then start is theirs.
            int next = Math.abs(Arrays.binarySearch(theirs, start) + 1);
            for (; start < end; next++) {
                int stop = next < theirs.length ? Math.min(end, theirs[next]) : end;
                if (next % 2 == 0) {
                    kept = length < kept.length ? kept : Arrays.copyOf(kept, 2 * length);
                    length = append(kept, length, start, stop);
                }
                start = stop;
            }
        }
        return new Ranks(Arrays.copyOf(kept, length));
    }

    /** Returns the numbers that pass the test. */
    public Ranks filter(IntPredicate test) {
        int[] kept = new int[bounds.length];
        int length = 0;
        for (int i = 0; i < bounds.length; i += 2) {
            for (int rank = bounds[i]; rank < bounds[i + 1]; rank++) {
                if (test.test(rank)) {
                    kept = length < kept.length ? kept : Arrays.copyOf(kept, 2 * length);
                    length = append(kept, length, rank, rank + 1);
                }
            }
        }
        return new Ranks(Arrays.copyOf(kept, length));
    }

    /** Returns the numbers in ascending order. */
    public IntStream stream() {
        if (bounds.length == 2) {
            return IntStream.range(bounds[0], bounds[1]);
        }
        return IntStream.range(0, bounds.length / 2).flatMap(i -> IntStream.range(bounds[2 * i], bounds[2 * i + 1]));
    }

    @Override
    public PrimitiveIterator.OfInt iterator() {
        return new Cursor(bounds);
    }

    @Override
    @SuppressWarnings("lock:instanceof.pattern.unsafe") // Immutable, so no lock guards it.
    public boolean equals(@GuardSatisfied Ranks this, @GuardSatisfied @Nullable Object other) {
        return other instanceof Ranks ranks && Arrays.equals(bounds, ranks.bounds);
    }

    @Override
    public int hashCode(@GuardSatisfied Ranks this) {
        return Arrays.hashCode(bounds);
    }

    @Override
    @SuppressWarnings("lock:method.guarantee.violated") // The joiner that changes is local.
    public String toString(@GuardSatisfied Ranks this) {
        StringJoiner text = new StringJoiner(",").setEmptyValue("none");
        for (int i = 0; i < bounds.length; i += 2) {
            int last = bounds[i + 1] - 1;
            text.add(bounds[i] == last ? "" + last : bounds[i] + "-" + last);
        }
        return text.toString();
    }

    /** Every fence iterates over a few small sets, for which a stream's iterator costs too much. */
    private static final class Cursor implements PrimitiveIterator.OfInt {
        private final int[] bounds;
        private int range;
        private int offset;

        Cursor(int[] bounds) {
            this.bounds = bounds;
        }

        @Override
        public boolean hasNext(@GuardSatisfied Cursor this) {
            return range < bounds.length;
        }

        @Override
        public int nextInt() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            int rank = bounds[range] + offset++;
            if (rank + 1 == bounds[range + 1]) {
                range += 2;
                offset = 0;
            }
            return rank;
        }
    }
}
