package io.espalier.cli;

import io.espalier.core.HostList;
import io.espalier.kit.BadInputException;
import io.espalier.placement.Host;
import io.espalier.placement.Hosts;
import io.espalier.placement.Placement;
import io.espalier.placement.Policy;
import io.espalier.placement.Request;
import io.espalier.placement.Topology;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.checkerframework.checker.nullness.qual.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say where ranks go. */
final class PlacementOptions {
    private static final String EVERY_HOST = "";

    @Mixin
    ProgramHosts first = new ProgramHosts();

    @Option(
            names = "--topology",
            paramLabel = "[HOST=]XML",
            description =
                    "The hardware of those hosts, or of all others, from lstopo. Default: each host's own, and for map this machine's.")
    List<String> topologies = new ArrayList<>();

    @Option(
            names = "--map-by",
            paramLabel = "M",
            description =
                    "slot, node, hwthread, core, socket, numa or ppr:N:LEVEL, and after it :PE=N or :OVERSUBSCRIBE. Default: core up to 2 ranks, else numa.")
    @Nullable
    String mapBy;

    @Option(names = "--bind-to", paramLabel = "B", description = "none, or a level. Default: what is mapped by.")
    @Nullable
    String bindTo;

    @Option(
            names = "--rank-by",
            paramLabel = "R",
            description = "slot, node, fill, span, or a level. Default: as placed.")
    @Nullable
    String rankBy;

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

    /** Where a batch system describes its allocation. */
    private final Map<String, String> environment;

    private HostFiles files = new HostFiles(file -> file);
    private Optional<List<Host>> standing = Optional.empty();

    PlacementOptions() {
        this(System.getenv());
    }

    PlacementOptions(Map<String, String> environment) {
        this.environment = environment;
    }

    /** Places the ranks of {@code map}, which has only this machine's hardware to go by if none is given. */
    Placement place(Consumer<String> notes) throws IOException {
        Policy policy = Inputs.parse(this::policy);
        JobHosts job = job(List.of());
        List<Host> hosts = topologies.isEmpty() ? likeThisMachine(job.hosts(), notes) : withTopologies(job.hosts());
        Placement placement = Inputs.parse(() -> policy.place(hosts, job.programs()));
        List<String> unknown = hosts.stream()
                .filter(host -> host.topology().isEmpty())
                .map(Host::name)
                .toList();
        if (bindTo == null && !unknown.isEmpty() && placement.cpus(0).isEmpty()) {
            notes.accept("Ranks are unbound. There is no topology for " + HostList.fold(unknown) + ".");
        }
        return placement;
    }

    /** Checks the options, and returns what places the ranks of {@code run}. */
    Request request(List<ProgramHosts> laterPrograms) {
        Policy policy = Inputs.parse(() -> saysHowToBind() ? policy() : policy().bindTo("none"));
        JobHosts job = job(laterPrograms);
        List<Host> hosts = withTopologies(job.hosts());
        return Inputs.parse(() -> policy.request(hosts, job.programs()));
    }

    /** As {@link #request}, within the slots of standing daemons' hosts. */
    Request requestAmong(List<Host> hosts, HostFiles ofClient, List<ProgramHosts> laterPrograms) {
        standing = Optional.of(hosts);
        files = ofClient;
        return request(laterPrograms);
    }

    /** Returns all of the job's hosts, whether or not they get ranks at first. */
    List<Host> hosts(List<ProgramHosts> laterPrograms) {
        return withTopologies(job(laterPrograms).hosts());
    }

    boolean allowsOversubscription() {
        return oversubscribe || (mapBy != null && mapBy.matches("(?i).*[:,]oversubscribe.*"));
    }

    /** A binding that nobody wants harms threaded ranks and jobs that share a host, so it takes one of these. */
    private boolean saysHowToBind() {
        boolean saysHowToMap = mapBy != null && !mapBy.matches("(?i)[:,](no)?oversubscribe");
        return saysHowToMap || bindTo != null || isLama();
    }

    private boolean isLama() {
        return layout != null || bind != null || limits != null || order != null;
    }

    private Policy policy() {
        boolean lama = isLama();
        if (lama && (mapBy != null || bindTo != null || rankBy != null)) {
            throw new BadInputException(
                    "--map-by, --bind-to and --rank-by do not go with --layout, --bind, --mppr or --order");
        }
        Policy policy = lama
                ? Policy.layout(
                        Objects.requireNonNullElse(layout, "cL1L2L3sNbnh"), Objects.requireNonNullElse(bind, "1n"))
                : mapBy == null ? Policy.byDefault() : Policy.mapBy(mapBy);
        policy = bindTo == null ? policy : policy.bindTo(bindTo);
        policy = rankBy == null ? policy : policy.rankBy(rankBy);
        policy = limits == null ? policy : policy.limits(limits);
        policy = order == null ? policy : policy.order(order);
        return oversubscribe ? policy.oversubscribe() : policy;
    }

    private JobHosts job(List<ProgramHosts> laterPrograms) {
        List<ProgramHosts> programs = new ArrayList<>(List.of(first));
        programs.addAll(laterPrograms);
        return Inputs.parse(() -> JobHosts.of(
                programs,
                standing.isPresent()
                        ? HostSelection.among(standing.orElseThrow(), files)
                        : HostSelection.within(environment, files)));
    }

    private static List<Host> likeThisMachine(List<Host> hosts, Consumer<String> notes) throws IOException {
        if (!hosts.stream().allMatch(host -> Hosts.isThisHost(host.name()))) {
            notes.accept("With no --topology, every host is taken to be like this machine.");
        }
        Topology own = Topology.discover();
        return hosts.stream().<Host>map(host -> host.withTopology(own)).toList();
    }

    private List<Host> withTopologies(List<Host> hosts) {
        HostIndex index = new HostIndex(hosts, "");
        Map<String, Topology> given = new HashMap<>();
        List<String> strangers = new ArrayList<>();
        for (String option : topologies) {
            // A file's own name may have an equals sign.
            int split = files.exists(Path.of(option)) ? -1 : option.indexOf('=');
            Topology topology = files.topology(Path.of(option.substring(split + 1)));
            for (String name : split <= 0
                    ? List.<String>of(EVERY_HOST)
                    : Inputs.parse(() -> HostList.expand(option.substring(0, split)))) {
                Optional<String> known =
                        split <= 0 ? Optional.of(name) : index.find(name).map(Host::name);
                if (known.isEmpty()) {
                    strangers.add(name);
                } else if (given.put(known.orElseThrow(), topology) != null) {
                    throw new BadInputException("two topologies are given for " + (split <= 0 ? "all hosts" : name));
                }
            }
        }
        if (!strangers.isEmpty()) {
            throw new BadInputException(
                    "--topology names hosts that the job does not have: " + HostList.fold(HostList.sorted(strangers)));
        }
        List<Host> equipped = new ArrayList<>();
        for (Host host : hosts) {
            Topology topology = given.get(given.containsKey(host.name()) ? host.name() : EVERY_HOST);
            equipped.add(topology == null ? host : host.withTopology(topology));
        }
        return equipped;
    }
}
