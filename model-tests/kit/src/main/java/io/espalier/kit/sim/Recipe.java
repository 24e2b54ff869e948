package io.espalier.kit.sim;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;

/**
 * All that decides a random run. One with few kinds of work and of fault gets deeper into each than one with all.
 *
 * @param scene the topology, and the steps that come first
 * @param groups for each group that the run may launch or open, the node of each member
 * @param opening takes the steps that come before the random ones
 * @param length how many random steps are tried
 */
public record Recipe(
        Script scene,
        Callers callers,
        List<List<Integer>> groups,
        Set<Work> work,
        Set<Fault> faults,
        Consumer<Moves> opening,
        int length,
        long seed) {

    public static final Consumer<Moves> NO_OPENING = moves -> {};

    /** A run whose steps are all random. */
    public Recipe(
            Script scene,
            Callers callers,
            List<List<Integer>> groups,
            Set<Work> work,
            Set<Fault> faults,
            int length,
            long seed) {
        this(scene, callers, groups, work, faults, NO_OPENING, length, seed);
    }

    /** Who makes the calls, which decides the steps that mean something. */
    public enum Callers {
        /** The schedule calls Espalier's nodes, and may fire their timers early. */
        ON_NODES,
        /** The schedule calls the nodes of a named tree. */
        ON_NAMED_NODES,
        /** The schedule calls driven programs, whose timers are their own. */
        ON_DRIVEN_PROGRAMS,
        /** Users' programs call Espalier's nodes. */
        USERS_PROGRAMS
    }

    /** {@link Random} is used because its numbers are specified. Neighbouring seeds would give it alike first ones. */
    public static Random random(long seed, long run) {
        return new Random(scramble(scramble(seed) + run));
    }

    private static long scramble(long seed) {
        long mixed = (seed + 1) * 0x9E3779B97F4A7C15L;
        return mixed ^ (mixed >>> 29);
    }
}
