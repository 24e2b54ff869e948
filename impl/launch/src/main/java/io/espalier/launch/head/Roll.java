package io.espalier.launch.head;

import io.espalier.core.HostList;
import io.espalier.core.NodeMap;
import io.espalier.core.ProcessMap;
import io.espalier.core.Ranks;
import io.espalier.placement.Host;
import io.espalier.placement.Placement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The hosts that have ranks, in the order of their daemons, and how messages name both. */
record Roll(List<Host> hosts, ProcessMap map) {
    private static final int LONGEST_LIST = 200;

    static Roll of(Placement placement) {
        List<Host> hosts = new ArrayList<>();
        Map<String, Integer> indices = new HashMap<>();
        int[] nodes = new int[placement.size()];
        for (int rank = 0; rank < nodes.length; rank++) {
            Host host = placement.host(rank);
            nodes[rank] = indices.computeIfAbsent(host.name(), unused -> hosts.size());
            if (nodes[rank] == hosts.size()) {
                hosts.add(host);
            }
        }
        return new Roll(hosts, ProcessMap.of(nodes));
    }

    NodeMap nodeMap(String launcher) {
        NodeMap.Builder builder = NodeMap.builder(0);
        String architecture = System.getProperty("os.arch", "");
        for (int daemon : daemons()) {
            builder.add(host(daemon), daemon, architecture);
        }
        return builder.add(launcher, 0, architecture).build();
    }

    Ranks daemons() {
        return Ranks.range(1, hosts.size() + 1);
    }

    Ranks ranks() {
        return Ranks.range(0, map.size());
    }

    int daemonOf(int rank) {
        return map.node(rank) + 1;
    }

    String host(int daemon) {
        return hosts.get(daemon - 1).name();
    }

    Ranks ranksOf(int daemon) {
        return Ranks.of(IntStream.range(0, map.size()).filter(rank -> daemonOf(rank) == daemon));
    }

    /** Returns, say, {@code n[1-2]}. */
    String nameHosts(Ranks daemons) {
        return shortened(HostList.fold(daemons.stream().mapToObj(this::host).toList()));
    }

    /** Returns, say, {@code ranks 2-5 on n[1-2]}. */
    String name(Ranks ranks) {
        return number(ranks) + " on " + nameHosts(Ranks.of(ranks.stream().map(this::daemonOf)));
    }

    static String number(Ranks ranks) {
        return (ranks.size() == 1 ? "rank " : "ranks ") + shortened("" + ranks);
    }

    private static String shortened(String list) {
        return list.length() > LONGEST_LIST ? list.substring(0, LONGEST_LIST) + "..." : list;
    }
}
