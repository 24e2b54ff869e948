package io.espalier.placement;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/** A kind of hardware. There is one instance of each, and more may be added. */
public final class Level {
    /** A whole host. */
    public static final Level NODE = new Level(0, "node", "n");

    /** LAMA's placeholder: a host is one board. */
    static final Level BOARD = new Level(1, "board", "b");

    /** The CPUs that share local memory. */
    public static final Level NUMA = new Level(2, "numa", "N");

    /** A socket, which hwloc calls a package. */
    public static final Level SOCKET = new Level(3, "socket", "s");

    /** A level 3 cache. */
    public static final Level L3 = new Level(4, "l3cache", "L3");

    /** A level 2 cache. */
    public static final Level L2 = new Level(5, "l2cache", "L2");

    /** A level 1 cache. */
    public static final Level L1 = new Level(6, "l1cache", "L1");

    /** A core. */
    public static final Level CORE = new Level(7, "core", "c");

    /** A hardware thread, which the operating system calls a CPU. */
    public static final Level THREAD = new Level(8, "hwthread", "h");

    /** In the usual order, from the outside in. It decides between two levels that have the same CPUs. */
    static final List<Level> ALL = List.of(NODE, BOARD, NUMA, SOCKET, L3, L2, L1, CORE, THREAD);

    private static final Map<String, String> SYNONYMS = Map.of("package", "socket");

    final int depth;
    final String letter;
    private final String word;

    private Level(int depth, String word, String letter) {
        this.depth = depth;
        this.word = word;
        this.letter = letter;
    }

    /** Reads Open MPI's name for it. {@code others} lists what else the caller would have taken. */
    static Level named(String word, String others) {
        String lower = word.toLowerCase(Locale.ROOT);
        return ALL.stream()
                .filter(level -> level.word.equals(SYNONYMS.getOrDefault(lower, lower)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("'" + word + "' is none of " + others
                        + "node, numa, socket, package, l3cache, l2cache, l1cache, core and hwthread"));
    }

    /** Reads LAMA's name for it. */
    static Level lettered(String letter) {
        return ALL.stream()
                .filter(level -> level.letter.equals(letter))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "'" + letter + "' is none of the levels n, b, N, s, L3, L2, L1, c and h"));
    }

    boolean is(Level other) {
        return depth == other.depth;
    }

    boolean isCache() {
        return depth >= L3.depth && depth <= L1.depth;
    }

    boolean isWholeHost() {
        return depth <= BOARD.depth;
    }

    /** Returns its name as {@link Policy#mapBy} takes it. */
    @Override
    public String toString(@GuardSatisfied Level this) {
        return word;
    }
}
