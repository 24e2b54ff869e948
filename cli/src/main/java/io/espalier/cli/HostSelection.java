package io.espalier.cli;

import io.espalier.core.HostList;
import io.espalier.kit.BadInputException;
import io.espalier.placement.Host;
import io.espalier.placement.Hosts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** Chooses one program's hosts: {@code -H} selects within a hostfile, and both within a batch job's allocation. */
final class HostSelection {
    private static final int NAMED_HOSTS = 20;

    private final Optional<HostIndex> allocation;

    /** What messages call the allocation. */
    private final String bounds;

    private final HostFiles files;

    private Optional<String> nameOfThisHost = Optional.empty();

    private HostSelection(Optional<HostIndex> allocation, String bounds, HostFiles files) {
        this.allocation = allocation;
        this.bounds = bounds;
        this.files = files;
    }

    private HostSelection(Optional<HostIndex> allocation, HostFiles files) {
        this(allocation, "the allocation", files);
    }

    /** Standing daemons are as an allocation of their free slots. */
    static HostSelection among(List<Host> standing, HostFiles files) {
        return new HostSelection(Optional.of(new HostIndex(standing, "")), "the standing daemons", files);
    }

    static HostSelection within(Map<String, String> environment, HostFiles files) {
        // Slurm's nodes stay apart even if they share a machine, since srun knows each by its own name.
        Optional<List<Host>> slurm = Hosts.ofSlurm(environment);
        if (slurm.isPresent()) {
            return new HostSelection(
                    Optional.of(new HostIndex(slurm.orElseThrow(), environment.getOrDefault("SLURMD_NODENAME", ""))),
                    files);
        }
        try {
            HostSelection outside = new HostSelection(Optional.empty(), files);
            return new HostSelection(
                    Hosts.ofAllocation(environment).map(hosts -> new HostIndex(outside.underOneName(hosts), "")),
                    files);
        } catch (IOException e) {
            throw new BadInputException(String.valueOf(e.getMessage()));
        }
    }

    /** With {@code namesGiveSlots}, a name that {@code -H} has once and without a count stands for one slot. */
    List<Host> select(ProgramHosts options, boolean namesGiveSlots) {
        Path file = options.hostfile;
        Optional<List<Host>> inFile = file == null ? Optional.empty() : Optional.of(files.hosts(file));
        if (options.lists.isEmpty()) {
            return inFile.map(hosts -> allocated(hosts, "" + file))
                    .or(() -> allocation.map(HostIndex::hosts))
                    .orElseGet(() -> allocated(List.of(Host.named("localhost")), ""));
        }
        List<Host> listed = Hosts.parse(String.join(",", options.lists)).stream()
                .<Host>map(host -> namesGiveSlots && host.slots().isEmpty() ? host.withSlots(1) : host)
                .toList();
        if (inFile.isPresent()) {
            HostIndex index = new HostIndex(allocated(inFile.orElseThrow(), "" + file), "");
            listed = within(index, listed, "-H names hosts that " + file + " does not have");
        }
        return allocated(listed, "-H");
    }

    /** Returns the host with no more slots than the allocation has there. */
    Host capped(Host host) {
        OptionalInt granted = allocation
                .flatMap(index -> index.find(host.name()))
                .map(Host::slots)
                .orElse(OptionalInt.empty());
        return granted.isPresent() && host.slots().orElse(Integer.MAX_VALUE) > granted.getAsInt()
                ? withSlotsUpToMax(host, granted.getAsInt())
                : host;
    }

    static Host withSlotsUpToMax(Host host, int slots) {
        return host.withSlots(Math.min(slots, host.maxSlots().orElse(slots)));
    }

    private List<Host> allocated(List<Host> hosts, String source) {
        return allocation.isEmpty()
                ? underOneName(hosts)
                : within(allocation.orElseThrow(), hosts, source + " names hosts outside " + bounds).stream()
                        .<Host>map(host -> capped(host))
                        .toList();
    }

    /** The chosen hosts keep their order and their counts, and take their names and the rest from the larger list. */
    private static List<Host> within(HostIndex larger, List<Host> chosen, String refusal) {
        Map<String, Host> found = new LinkedHashMap<>();
        List<String> missing = new ArrayList<>();
        for (Host host : chosen) {
            larger.find(host.name())
                    .ifPresentOrElse(
                            match -> found.merge(match.name(), host, HostSelection::added),
                            () -> missing.add(host.name()));
        }
        if (!missing.isEmpty()) {
            throw new BadInputException(refusal + ": " + folded(missing) + "; it has "
                    + folded(larger.hosts().stream().<String>map(Host::name).toList()));
        }
        List<Host> selected = new ArrayList<>();
        found.forEach((name, host) -> {
            Host match = larger.find(name).orElseThrow();
            selected.add(combined(match, host, host.slots().isPresent() ? host.slots() : match.slots()));
        });
        return selected;
    }

    /** Gives the launcher's host, wherever it appears, the first name that the job has used for it. */
    private List<Host> underOneName(List<Host> hosts) {
        Map<String, Host> merged = new LinkedHashMap<>();
        for (Host host : hosts) {
            String name = host.name();
            if (Hosts.isThisHost(name)) {
                name = nameOfThisHost.orElse(name);
                nameOfThisHost = Optional.of(name);
            }
            merged.merge(name, combined(Host.named(name), host, host.slots()), HostSelection::added);
        }
        return List.copyOf(merged.values());
    }

    /** Two names of one host add up as two mentions of one name do. */
    private static Host added(Host first, Host second) {
        return combined(
                first,
                second,
                OptionalInt.of(first.slots().orElse(1) + second.slots().orElse(1)));
    }

    /** Returns one host for two descriptions of it, under the first one's name. */
    static Host combined(Host first, Host second, OptionalInt slots) {
        Optional<String> user = first.user().or(second::user);
        if (second.user().isPresent() && !second.user().equals(user)) {
            throw new BadInputException(first.name() + " has two users, " + user.orElseThrow() + " and "
                    + second.user().orElseThrow());
        }
        Host host = Host.named(first.name());
        host = user.isPresent() ? host.withUser(user.orElseThrow()) : host;
        OptionalInt most = IntStream.concat(first.maxSlots().stream(), second.maxSlots().stream())
                .min();
        host = most.isPresent() ? host.withMaxSlots(most.getAsInt()) : host;
        return slots.isPresent() ? withSlotsUpToMax(host, slots.getAsInt()) : host;
    }

    private static String folded(List<String> names) {
        String all = HostList.fold(names);
        return names.size() <= NAMED_HOSTS || all.length() <= 10 * NAMED_HOSTS
                ? all
                : HostList.fold(names.subList(0, NAMED_HOSTS)) + " and " + (names.size() - NAMED_HOSTS) + " more";
    }
}
