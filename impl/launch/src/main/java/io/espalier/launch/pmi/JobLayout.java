package io.espalier.launch.pmi;

import io.espalier.core.ProcessMap;
import io.espalier.core.Ranks;
import java.util.List;

/**
 * What one host's ranks are told of their job.
 *
 * @param name the job's name in PMI, which no other job has
 * @param hosts by their number in the map; some may have no ranks
 * @param here the number of this host
 * @param programSizes how many ranks each program has; their ranks follow each other
 * @param cpus each rank's binding, which is empty if it has none
 * @param oversubscribed whether this host has more ranks than slots or CPUs
 */
public record JobLayout(
        String name,
        List<String> hosts,
        ProcessMap map,
        int here,
        List<Integer> programSizes,
        List<Ranks> cpus,
        boolean oversubscribed) {
    /** Returns the rank's program, counted from 0, which is its {@code MPI_APPNUM}. */
    public int programOf(int rank) {
        int program = 0;
        for (int end = programSizes.get(0); rank >= end; end += programSizes.get(program)) {
            program++;
        }
        return program;
    }

    /** Returns the ranks of this host. */
    public Ranks localRanks() {
        return Ranks.range(0, map.size()).filter(rank -> map.node(rank) == here);
    }
}
