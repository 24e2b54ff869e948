package io.espalier.placement;

import io.espalier.core.Ranks;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Made-up hosts, whose threads are numbered in order. */
final class Machines {
    private Machines() {}

    static Topology of(int threadsPerCore, int... coresPerSocket) {
        List<Span> spans = new ArrayList<>();
        int thread = 0;
        for (int cores : coresPerSocket) {
            spans.add(new Span(Level.SOCKET, thread, thread + cores * threadsPerCore));
            for (int core = 0; core < cores; core++, thread += threadsPerCore) {
                spans.add(new Span(Level.CORE, thread, thread + threadsPerCore));
            }
        }
        return new Topology(IntStream.range(0, thread).toArray(), spans);
    }

    /** Returns hosts A, B and so on, with no stated slots. */
    static List<Host> hosts(Topology... topologies) {
        return IntStream.range(0, topologies.length)
                .mapToObj(host -> Host.named("" + (char) ('A' + host)).withTopology(topologies[host]))
                .toList();
    }

    /** Returns each rank's host and CPUs, as in {@code A0-1 B4}. */
    static String show(Placement placement) {
        return IntStream.range(0, placement.size())
                .mapToObj(rank -> placement.host(rank).name()
                        + placement.cpus(rank).map(Ranks::toString).orElse(""))
                .collect(Collectors.joining(" "));
    }
}
