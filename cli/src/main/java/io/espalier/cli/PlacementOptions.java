package io.espalier.cli;

import io.espalier.core.HostList;
import io.espalier.kit.BadInputException;
import io.espalier.launch.head.Placer;
import io.espalier.placement.Host;
import io.espalier.placement.Hosts;
import io.espalier.placement.Placement;
import io.espalier.placement.Policy;
import io.espalier.placement.Topology;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.checkerframework.checker.nullness.qual.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say where ranks go. */
final class PlacementOptions {
    private static final String EVERY_HOST = "";
    private static final String LOCAL_HOST = "localhost";

    @Mixin
    ProgramHosts first = new ProgramHosts();

    @Option(
            names = "--topology",
            paramLabel = "[HOST=]XML",
            description = "The hardware of those hosts, or of all others, from lstopo. Default: this machine's.")
    List<String> topologies = new ArrayList<>();

    @Option(
            names = "--map-by",
            paramLabel = "M",
            description =
                    "slot, node, hwthread, core, socket, numa or ppr:N:LEVEL. Default: core up to -n 2, else numa.")
    @Nullable
    String mapBy;

    @Option(names = "--bind-to", paramLabel = "B", description = "none, or a level. Default: what is mapped by.")
    @Nullable
    String bindTo;

    @Option(names = "--layout", paramLabel = "L", description = "Or LAMA's levels, the fastest first, such as scbnh.")
    @Nullable
    String layout;

    @Option(names = "--bind", paramLabel = "W", description = "For a layout: the binding, such as 2c. Default: 1n.")
    @Nullable
    String bind;

    @Option(names = "--mppr", paramLabel = "LIMITS", description = "For a layout: ranks per resource, such as 1:c,4:s.")
    @Nullable
    String limits;

    @Option(names = "--order", paramLabel = "n|s", description = "For a layout: natural or sequential ranks.")
    @Nullable
    String order;

    @Option(names = "--oversubscribe", description = "Go past slots, CPUs and limits if the ranks do not fit.")
    boolean oversubscribe;

    Placement place(Consumer<String> notes) throws IOException {
        Policy policy = Inputs.parse(this::policy);
        List<Host> hosts = withTopologies(Inputs.parse(this::hosts), notes);
        Placement placement = place(policy, hosts);
        List<String> unknown = hosts.stream()
                .filter(host -> host.topology().isEmpty())
                .map(Host::name)
                .toList();
        if (bindTo == null && !unknown.isEmpty() && placement.cpus(0).isEmpty()) {
            notes.accept("Ranks are unbound. There is no topology for " + HostList.fold(unknown) + ".");
        }
        return placement;
    }

    /** A binding by default would rest on a guess at other hosts' hardware. Without one, only missing slots need that. */
    Placement placeUnboundByDefault() throws IOException {
        Consumer<String> notes = unused -> {};
        if (mapBy != null || bindTo != null || isLama()) {
            return place(notes);
        }
        List<Host> hosts = Inputs.parse(this::hosts);
        boolean counted = topologies.isEmpty()
                && hosts.stream().allMatch(host -> host.slots().isPresent());
        Policy policy = Policy.mapBy("slot").bindTo("none");
        return place(oversubscribe ? policy.oversubscribe() : policy, counted ? hosts : withTopologies(hosts, notes));
    }

    /** Checks the options, and returns what places the ranks of {@code run}. */
    Placer placer(List<ProgramHosts> laterPrograms) {
        if (!laterPrograms.isEmpty() || first.ranksPerHost != null) {
            throw new BadInputException("several programs and --ppn cannot be placed yet");
        }
        boolean unbound = mapBy == null && bindTo == null && !isLama();
        Policy bySlot = Policy.mapBy("slot").bindTo("none");
        Policy policy = !unbound ? Inputs.parse(this::policy) : oversubscribe ? bySlot.oversubscribe() : bySlot;
        List<Host> named = Inputs.parse(this::hosts);
        List<Host> hosts;
        try {
            hosts = topologies.isEmpty() ? named : withTopologies(named, unused -> {});
        } catch (IOException e) {
            throw new java.io.UncheckedIOException(e);
        }
        return new Placer() {
            @Override
            public List<Host> hosts() {
                return hosts;
            }

            @Override
            public boolean needsHardware() {
                return hosts.stream()
                        .anyMatch(host -> host.topology().isEmpty()
                                && (!unbound || host.slots().isEmpty()));
            }

            @Override
            public Result place(Map<String, Topology> hardware) {
                List<Host> equipped = hosts.stream()
                        .map(host -> host.topology().isEmpty() && hardware.containsKey(host.name())
                                ? host.withTopology(hardware.get(host.name()))
                                : host)
                        .toList();
                Placement placement = PlacementOptions.this.place(policy, equipped);
                return new Result(placement, List.of(placement.size()), List.of());
            }
        };
    }

    private Placement place(Policy policy, List<Host> hosts) {
        Integer count = first.ranks;
        return Inputs.parse(() -> count == null ? policy.place(hosts) : policy.place(hosts, count));
    }

    private boolean isLama() {
        return layout != null || bind != null || limits != null || order != null;
    }

    private Policy policy() {
        boolean lama = isLama();
        if (lama && (mapBy != null || bindTo != null)) {
            throw new BadInputException("--map-by and --bind-to do not go with --layout, --bind, --mppr or --order");
        }
        Policy policy = lama
                ? Policy.layout(
                        Objects.requireNonNullElse(layout, "cL1L2L3sNbnh"), Objects.requireNonNullElse(bind, "1n"))
                : Policy.mapBy(
                        Objects.requireNonNullElse(mapBy, first.ranks != null && first.ranks <= 2 ? "core" : "numa"));
        policy = bindTo == null ? policy : policy.bindTo(bindTo);
        policy = limits == null ? policy : policy.limits(limits);
        policy = order == null ? policy : policy.order(order);
        return oversubscribe ? policy.oversubscribe() : policy;
    }

    private List<Host> hosts() {
        Path hostfile = first.hostfile;
        List<String> lists = first.lists;
        if (hostfile != null && !lists.isEmpty()) {
            throw new BadInputException("give -H or --hostfile, not both");
        } else if (hostfile != null) {
            return Inputs.read(hostfile, Hosts::read);
        }
        return lists.isEmpty()
                ? Hosts.ofSlurm(System.getenv()).orElse(List.of(Host.named(LOCAL_HOST)))
                : Hosts.parse(String.join(",", lists));
    }

    private List<Host> withTopologies(List<Host> hosts, Consumer<String> notes) throws IOException {
        Map<String, Topology> given = new HashMap<>();
        for (String option : topologies) {
            // A file's own name may have an equals sign.
            int split = Files.exists(Path.of(option)) ? -1 : option.indexOf('=');
            Topology topology = Inputs.read(Path.of(option.substring(split + 1)), Topology::read);
            for (String name : split <= 0
                    ? List.<String>of(EVERY_HOST)
                    : Inputs.parse(() -> HostList.expand(option.substring(0, split)))) {
                if (given.put(name, topology) != null) {
                    throw new BadInputException("two topologies are given for " + (split <= 0 ? "all hosts" : name));
                }
            }
        }
        if (topologies.isEmpty()) {
            given.put(EVERY_HOST, Topology.discover());
            if (!hosts.stream().allMatch(host -> host.name().equals(LOCAL_HOST))) {
                notes.accept("With no --topology, every host is taken to be like this machine.");
            }
        }
        Topology usual = given.remove(EVERY_HOST);
        List<Host> equipped = new ArrayList<>();
        for (Host host : hosts) {
            Topology own = given.remove(host.name());
            Topology topology = own != null ? own : usual;
            equipped.add(topology == null ? host : host.withTopology(topology));
        }
        if (!given.isEmpty()) {
            throw new BadInputException("--topology names hosts that the job does not have: "
                    + HostList.fold(HostList.sorted(List.<String>copyOf(given.keySet()))));
        }
        return equipped;
    }
}
