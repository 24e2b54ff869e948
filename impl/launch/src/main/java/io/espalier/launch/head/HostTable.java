package io.espalier.launch.head;

import io.espalier.core.HostList;
import io.espalier.core.Ranks;
import io.espalier.placement.Host;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The launcher's hosts by their index, and how messages name them. */
final class HostTable {
    private static final int LONGEST_LIST = 200;

    private final List<Host> hosts;
    private final Map<String, Integer> indices = new HashMap<>();

    HostTable(List<Host> hosts) {
        this.hosts = hosts;
        for (int index = 0; index < hosts.size(); index++) {
            indices.put(hosts.get(index).name(), index);
        }
    }

    Host get(int index) {
        return hosts.get(index);
    }

    Ranks all() {
        return Ranks.range(0, hosts.size());
    }

    int indexOf(Host host) {
        return indices.getOrDefault(host.name(), -1);
    }

    Ranks indicesOf(List<Host> some) {
        return Ranks.of(some.stream().mapToInt(host -> indexOf(host)));
    }

    /** Returns, say, {@code n[1-2]}. */
    String name(Ranks some) {
        return shortened(HostList.fold(
                some.stream().<String>mapToObj(index -> hosts.get(index).name()).toList()));
    }

    static String shortened(String list) {
        return list.length() > LONGEST_LIST ? list.substring(0, LONGEST_LIST) + "..." : list;
    }
}
