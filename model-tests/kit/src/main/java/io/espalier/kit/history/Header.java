package io.espalier.kit.history;

import io.espalier.core.Ranks;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * What a history is about.
 *
 * @param groups each member's node, by the group's name
 * @param causes whether it has every timeout, cancel and loss
 * @param nodes how many nodes the broadcasts are for at the start, or 0 if there are none
 * @param skew the most nanoseconds by which two nodes' clocks differ, or nothing if the history has no clock
 */
public record Header(Map<String, List<Integer>> groups, boolean causes, int nodes, OptionalLong skew) {
    public Header(Map<String, List<Integer>> groups, boolean causes, int nodes) {
        this(groups, causes, nodes, OptionalLong.empty());
    }

    /** Returns whether one event was stamped after the other, whatever the difference between their clocks. */
    boolean isLater(HistoryEvent one, HistoryEvent other) {
        return skew.isPresent() && one.nanosAfter(other) > skew.getAsLong();
    }

    List<Integer> homes(String group) {
        return groups.getOrDefault(group, List.of());
    }

    Ranks membersOn(String group, Ranks hosts) {
        List<Integer> homes = homes(group);
        return hosts.isEmpty()
                ? hosts
                : Ranks.of(IntStream.range(0, homes.size()).filter(member -> hosts.contains(homes.get(member))));
    }
}
