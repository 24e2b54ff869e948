package io.espalier.placement;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A job that is checked, but not yet placed. It tells a launcher which hosts to reach, and whether to ask them for their
 * hardware first. Immutable; {@link Policy#request} makes one.
 */
public final class Request {
    private final Mapper mapper;
    private final boolean oversubscribe;
    private final List<Program> programs;
    private final List<Host> hosts;
    private final boolean needsTopologies;

    /** The hosts that may get ranks, and whether their hardware can change the placement. */
    private record Forecast(List<Host> hosts, boolean hardwareMatters) {}

    Request(Mapper mapper, Cluster cluster, List<Program> programs, boolean oversubscribe) {
        Forecast forecast = mapper instanceof MapBy rules && !rules.sharesByHardware()
                ? forecast(rules, cluster, programs, oversubscribe)
                : anyOpenHost(cluster);
        this.mapper = mapper;
        this.oversubscribe = oversubscribe;
        this.programs = programs;
        this.hosts = forecast.hosts();
        this.needsTopologies = forecast.hardwareMatters()
                && hosts.stream().anyMatch(host -> host.topology().isEmpty());
    }

    private static Forecast forecast(MapBy rules, Cluster cluster, List<Program> programs, boolean oversubscribe) {
        boolean slotsKnown = cluster.hosts().stream().noneMatch(Request::hasUnknownSlots);
        if (!slotsKnown && (programs.size() > 1 || !programs.get(0).isCounted())) {
            return anyOpenHost(cluster);
        }
        // Every host has a core, and more slots only draw ranks towards the first hosts.
        Cluster smallest = assumingSlots(cluster, 1);
        Shares shares;
        try {
            shares = Shares.of(rules, smallest, programs, oversubscribe && slotsKnown);
        } catch (PlacementException e) {
            // With the slots known, no hardware can help, and place says why.
            return slotsKnown ? new Forecast(cluster.hosts(), false) : anyOpenHost(cluster);
        }
        Shares roomy = slotsKnown ? shares : Shares.of(rules, assumingSlots(cluster, Host.MOST_SLOTS), programs, false);
        boolean binds = rules.askedBinding().isPresent() || (!rules.isUnbound() && !shares.isOversubscribed());
        boolean matters = binds
                || rules.numbersByHardware()
                || IntStream.range(0, cluster.size()).anyMatch(host -> shares.ranksOn(host) != roomy.ranksOn(host));
        return new Forecast((matters ? cluster : smallest).hosts(host -> shares.ranksOn(host) > 0), matters);
    }

    private static Forecast anyOpenHost(Cluster cluster) {
        List<Host> open = cluster.hosts(cluster::isOpen);
        return open.isEmpty() ? new Forecast(cluster.hosts(), false) : new Forecast(open, true);
    }

    private static boolean hasUnknownSlots(Host host) {
        return host.slots().isEmpty() && host.topology().isEmpty();
    }

    private static Cluster assumingSlots(Cluster cluster, int slots) {
        return new Cluster(cluster.hosts().stream()
                .<Host>map(host -> hasUnknownSlots(host)
                        ? host.withSlots(Math.min(slots, host.maxSlots().orElse(slots)))
                        : host)
                .toList());
    }

    /** Returns the hosts that may get ranks, in the job's order. The nodes of the placement's map are their indices. */
    public List<Host> hosts() {
        return hosts;
    }

    /** Returns whether the placement may depend on a topology that one of the {@link #hosts} lacks. */
    public boolean needsTopologies() {
        return needsTopologies;
    }

    /**
     * Places the job, or throws {@link PlacementException}.
     *
     * @param topologies by name, for the hosts that have none
     */
    public Placement place(Map<String, Topology> topologies) {
        List<Host> equipped = hosts.stream()
                .<Host>map(host -> {
                    Topology found = topologies.get(host.name());
                    return found == null || host.topology().isPresent() ? host : host.withTopology(found);
                })
                .toList();
        try {
            return mapper.place(new Cluster(equipped), programs, oversubscribe);
        } catch (IllegalArgumentException tooManyRanks) {
            throw new PlacementException(PlacementException.FAILED_TO_MAP, String.valueOf(tooManyRanks.getMessage()));
        }
    }
}
