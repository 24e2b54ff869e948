package io.espalier.launch.head;

import io.espalier.core.ProcessMap;
import io.espalier.core.Ranks;

/**
 * Where a world's ranks are, and how messages name them.
 *
 * @param ordinal the world's number within its job, from 1
 * @param first the number of its rank 0 among all of its job's ranks
 * @param map whose nodes are the hosts' indices
 */
record RankTable(HostTable hosts, int ordinal, int first, ProcessMap map) {
    Ranks all() {
        return Ranks.range(0, map.size());
    }

    Ranks on(int host) {
        return all().filter(rank -> map.node(rank) == host);
    }

    Ranks hostsOf(Ranks ranks) {
        return Ranks.of(ranks.stream().map(rank -> map.node(rank)));
    }

    /** Returns, say, {@code ranks 2-5 on n[1-2]}. */
    String name(Ranks ranks) {
        return number(ranks) + " on " + hosts.name(hostsOf(ranks));
    }

    String number(Ranks ranks) {
        return (ranks.size() == 1 ? "rank " : "ranks ")
                + HostTable.shortened("" + ranks)
                + (ordinal > 1 ? " of world " + ordinal : "");
    }
}
