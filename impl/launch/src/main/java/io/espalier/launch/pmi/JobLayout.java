package io.espalier.launch.pmi;

import io.espalier.core.ProcessMap;
import io.espalier.core.Ranks;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.WorldInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * What one host's ranks are told of a world.
 *
 * @param name the world's name in PMI, which no other has
 * @param hosts by their number in the map
 * @param here the number of this host, or -1 if it has no rank of the world
 * @param programSizes how many ranks each program has; their ranks follow each other
 * @param cpus each rank's binding, which is empty if it has none
 * @param oversubscribed whether this host has more ranks than slots or CPUs
 */
public record JobLayout(
        int world,
        String name,
        List<String> hosts,
        ProcessMap map,
        int here,
        List<Integer> programSizes,
        List<Ranks> cpus,
        boolean oversubscribed,
        int universe,
        Order.Parent parent) {

    /** Returns that of a world with no rank at this daemon, or with no binding and no parent. */
    public static JobLayout of(WorldInfo info, String name, ProcessMap daemons, int self) {
        Map<Integer, Integer> numbers = new HashMap<>();
        info.seats().forEach(seat -> numbers.put(seat.daemon(), numbers.size()));
        return new JobLayout(
                info.number(),
                name,
                info.seats().stream().<String>map(seat -> seat.host()).toList(),
                ProcessMap.of(IntStream.range(0, daemons.size())
                        .map(rank -> numbers.getOrDefault(daemons.node(rank), 0))
                        .toArray()),
                numbers.getOrDefault(self, -1),
                info.programSizes(),
                List.of(),
                false,
                info.universe(),
                Order.Parent.NONE);
    }

    public JobLayout startedBy(Order.Start order, boolean isOversubscribed) {
        return new JobLayout(
                world, name, hosts, map, here, programSizes, order.cpus(), isOversubscribed, universe, order.parent());
    }
    /** Returns the rank's program, counted from 0, which is its {@code MPI_APPNUM}. */
    public int programOf(int rank) {
        return WorldInfo.programOf(rank, programSizes);
    }

    /** Returns the ranks of this host. */
    public Ranks localRanks() {
        return Ranks.range(0, map.size()).filter(rank -> map.node(rank) == here);
    }
}
