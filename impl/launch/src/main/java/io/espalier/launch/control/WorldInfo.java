package io.espalier.launch.control;

import java.util.List;

/**
 * What any rank may ask about a world, beside its process map.
 *
 * @param seats the hosts that have ranks of it
 * @param programSizes how many ranks each program has
 * @param universe how many ranks its job can expect to have room for
 */
public record WorldInfo(int number, List<Seat> seats, List<Integer> programSizes, int universe) {
    public record Seat(int daemon, String host) {}

    /** Returns the rank's program, counted from 0, which is its {@code MPI_APPNUM}. */
    public static int programOf(int rank, List<Integer> programSizes) {
        int program = 0;
        for (int end = programSizes.get(0); rank >= end; end += programSizes.get(program)) {
            program++;
        }
        return program;
    }
}
