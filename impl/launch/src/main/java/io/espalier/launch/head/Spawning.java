package io.espalier.launch.head;

import io.espalier.core.Ranks;
import io.espalier.launch.control.Call;
import io.espalier.launch.control.Program;
import io.espalier.launch.os.Raw;
import io.espalier.placement.Host;
import io.espalier.placement.Hosts;
import io.espalier.placement.PlacementException;
import io.espalier.placement.Policy;
import java.util.ArrayList;
import java.util.List;

/** Works out what a spawn runs, and where. Its ranks fill the free slots in the hosts' order, and are not bound. */
record Spawning(List<Call.App> apps, HostPool pool, boolean oversubscribe) {

    /** They have the parent's variables and directory, unless they have their own. */
    List<Program> programs(Program parent) {
        List<Program> programs = new ArrayList<>();
        for (Call.App app : apps) {
            String asked = app.program().directory();
            String directory = asked.isEmpty()
                    ? parent.directory()
                    : asked.startsWith("/") ? asked : parent.directory() + "/" + asked;
            // Of two entries for one name, the first counts.
            List<String> variables =
                    new ArrayList<>(directory.equals(parent.directory()) ? List.of() : List.of("PWD=" + directory));
            variables.addAll(app.program().variables());
            variables.addAll(parent.variables());
            programs.add(new Program(app.program().command(), variables, directory));
        }
        return programs;
    }

    /** Throws {@link PlacementException} if they do not fit, and {@link IllegalArgumentException} for an unknown host. */
    PendingPlacement place(List<Host> free) {
        Policy policy = Policy.mapBy("slot").bindTo("none");
        try {
            return place(policy, free);
        } catch (PlacementException full) {
            if (!oversubscribe) {
                throw full;
            }
            // A host with no slot would take no rank at all.
            return place(
                    policy.oversubscribe(),
                    free.stream().<Host>map(host -> withASlot(host)).toList());
        }
    }

    private Host withASlot(Host host) {
        int index = pool.table.indexOf(host);
        return host.slots().orElse(0) == 0 && pool.areUp(Ranks.of(index))
                ? host.withSlots(Math.min(1, pool.slots(index)))
                : host;
    }

    private PendingPlacement place(Policy policy, List<Host> hosts) {
        List<io.espalier.placement.Program> programs = new ArrayList<>();
        for (Call.App app : apps) {
            io.espalier.placement.Program program =
                    io.espalier.placement.Program.anywhere().withRanks(app.ranks());
            programs.add(app.hosts().isEmpty() ? program : program.withHosts(named(app.hosts(), hosts)));
        }
        return new PendingPlacement(policy.request(hosts, programs));
    }

    private static List<Host> named(String list, List<Host> hosts) {
        List<Host> chosen = new ArrayList<>();
        for (Host asked : Hosts.parse(Raw.toText(list))) {
            chosen.add(hosts.stream()
                    .filter(host -> host.name().equalsIgnoreCase(asked.name()))
                    .findFirst()
                    .or(() -> hosts.stream()
                            .filter(host -> Hosts.isThisHost(asked.name()) && Hosts.isThisHost(host.name()))
                            .findFirst())
                    .orElseThrow(() -> new IllegalArgumentException(asked.name() + " is not among the job's hosts")));
        }
        return chosen;
    }
}
