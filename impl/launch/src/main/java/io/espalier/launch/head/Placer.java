package io.espalier.launch.head;

import io.espalier.placement.Host;
import io.espalier.placement.Placement;
import io.espalier.placement.Topology;
import java.util.List;
import java.util.Map;

/** Places a job's ranks. It may need the hosts' hardware, which is known only once their daemons run. */
public interface Placer {
    /** Returns every host that may get ranks, each once. */
    List<Host> hosts();

    /** Returns whether {@link #place} needs the hardware of all {@link #hosts}. */
    boolean needsHardware();

    /**
     * Throws {@link io.espalier.placement.PlacementException} if the ranks do not fit.
     *
     * @param hardware by the names of {@link #hosts}; empty if it is not needed
     */
    Result place(Map<String, Topology> hardware);

    /**
     * The placement of all programs' ranks, in the order of the programs.
     *
     * @param programSizes how many ranks each program has
     * @param oversubscribed the names of the hosts that have more ranks than slots
     */
    record Result(Placement placement, List<Integer> programSizes, List<String> oversubscribed) {}
}
