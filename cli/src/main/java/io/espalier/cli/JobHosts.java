package io.espalier.cli;

import io.espalier.placement.Host;
import io.espalier.placement.Program;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;

/** The hosts of all of a job's programs, with the slots that the job has on each, and which each program may use. */
final class JobHosts {
    private final HostSelection selection;
    private final Map<String, Host> hosts = new LinkedHashMap<>();
    private final List<Program> programs = new ArrayList<>();

    /** The hosts whose slots count for the whole job, since a file or the hardware gives them. */
    private final Set<String> fixed = new HashSet<>();

    /** The hosts whose slots {@code --ppn} gives, since nothing else does. */
    private final Set<String> uncounted = new HashSet<>();

    private JobHosts(HostSelection selection) {
        this.selection = selection;
    }

    /** Throws {@link IllegalArgumentException} or bad input. */
    static JobHosts of(List<ProgramHosts> options, HostSelection selection) {
        JobHosts job = new JobHosts(selection);
        for (ProgramHosts own : options) {
            // In mpirun and Hydra, the number per host holds for all programs.
            Integer perHost = own.ranksPerHost != null ? own.ranksPerHost : options.get(0).ranksPerHost;
            Program counted =
                    perHost == null ? Program.anywhere() : Program.anywhere().withRanksPerHost(perHost);
            counted = own.ranks == null ? counted : counted.withRanks(own.ranks);
            List<Host> usable = job.add(own, perHost == null ? OptionalInt.empty() : OptionalInt.of(perHost));
            job.programs.add(options.size() == 1 ? counted : counted.withHosts(usable));
        }
        return job;
    }

    List<Host> hosts() {
        return List.copyOf(hosts.values());
    }

    List<Program> programs() {
        return programs;
    }

    /** Returns the hosts that the program may use. */
    private List<Host> add(ProgramHosts options, OptionalInt perHost) {
        if (!programs.isEmpty() && options.lists.isEmpty() && options.hostfile == null) {
            for (String name : options.ranksPerHost == null ? Set.<String>of() : uncounted) {
                join(Host.named(name).withSlots(perHost.orElseThrow()), true);
            }
            return hosts();
        }
        List<Host> usable = new ArrayList<>();
        for (Host host : selection.select(options, perHost.isEmpty())) {
            boolean byPpn = host.slots().isEmpty() && perHost.isPresent();
            if (byPpn && !hosts.containsKey(host.name())) {
                uncounted.add(host.name());
            }
            Host counted = byPpn ? HostSelection.withSlotsUpToMax(host, perHost.getAsInt()) : host;
            join(counted, byPpn || !options.lists.isEmpty());
            usable.add(counted);
        }
        return usable;
    }

    /** Each program's {@code -H} brings slots of its own, but a file that two programs name has its slots only once. */
    private void join(Host host, boolean bringsSlots) {
        if (!bringsSlots) {
            fixed.add(host.name());
        }
        hosts.merge(host.name(), host, (earlier, later) -> {
            OptionalInt slots = OptionalInt.empty();
            if (earlier.slots().isPresent() && later.slots().isPresent()) {
                int before = earlier.slots().getAsInt();
                int own = later.slots().getAsInt();
                slots = OptionalInt.of(fixed.contains(host.name()) ? Math.max(before, own) : before + own);
            }
            return selection.capped(HostSelection.combined(earlier, later, slots));
        });
    }
}
