package io.espalier.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** A request leaves out hosts, and does without topologies, only where that changes nothing. */
class RequestTest {
    private static final List<Topology> MACHINES =
            List.of(Machines.of(1, 1), Machines.of(2, 2), Machines.of(1, 2, 2), Machines.of(2, 3, 1));

    private static final List<String> MAPPINGS = List.of(
            "slot", "node", "core", "socket", "hwthread", "ppr:2:node", "ppr:1:socket", "slot:PE=2", ":OVERSUBSCRIBE");

    private final Random random = new Random(1);

    @Test
    void itPlacesAsIfAllTopologiesHadBeenKnown() {
        int placedWithoutHardware = 0;
        int placedWithFewerHosts = 0;
        for (int run = 0; run < 20_000; run++) {
            List<Host> hosts = hosts();
            Map<String, Topology> hardware = new HashMap<>();
            hosts.forEach(host -> hardware.put(host.name(), any(MACHINES)));
            List<Host> equipped = hosts.stream()
                    .map(host -> host.withTopology(hardware.get(host.name())))
                    .toList();
            String mapping = any(MAPPINGS);
            Policy policy = policy(mapping);
            List<Program> programs = programs(hosts, !mapping.startsWith("ppr"));

            Request request = policy.request(hosts, programs);
            String expected = outcome(() -> policy.place(equipped, programs));
            assertThat(outcome(() -> request.place(request.needsTopologies() ? hardware : Map.of())))
                    .as("run %d", run)
                    .isEqualTo(expected);
            if (!expected.isEmpty()) {
                placedWithoutHardware += request.needsTopologies() ? 0 : 1;
                placedWithFewerHosts += request.hosts().size() < hosts.size() ? 1 : 0;
            }
        }
        assertThat(List.of(placedWithoutHardware, placedWithFewerHosts)).allMatch(count -> count > 1000);
    }

    /** Is empty for a refusal. */
    private static String outcome(Supplier<Placement> placing) {
        try {
            Placement placement = placing.get();
            return Machines.show(placement) + placement.programSizes() + placement.oversubscribed();
        } catch (PlacementException e) {
            return "";
        }
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private List<Host> hosts() {
        List<Host> hosts = new ArrayList<>();
        for (String name : List.of("A", "B", "C", "D").subList(0, 1 + random.nextInt(4))) {
            Host host =
                    random.nextInt(4) == 0 ? Host.named(name) : Host.named(name).withSlots(random.nextInt(5));
            hosts.add(random.nextInt(5) == 0 ? host.withMaxSlots(host.slots().orElse(0) + random.nextInt(3)) : host);
        }
        return hosts;
    }

    private Policy policy(String mapping) {
        Policy policy = Policy.mapBy(mapping);
        policy = random.nextInt(4) == 0 ? policy : policy.bindTo(any(List.of("none", "none", "core", "hwthread")));
        policy = random.nextBoolean() ? policy : policy.rankBy(any(List.of("slot", "node", "socket", "core:span")));
        return random.nextInt(3) == 0 ? policy.oversubscribe() : policy;
    }

    private List<Program> programs(List<Host> hosts, boolean mayCountPerHost) {
        List<Program> programs = new ArrayList<>();
        for (int count = any(List.of(1, 1, 2, 3)); programs.size() < count; ) {
            Program program = Program.anywhere();
            program = random.nextInt(5) == 0 ? program : program.withRanks(1 + random.nextInt(5));
            program = mayCountPerHost && random.nextInt(5) == 0 ? program.withRanksPerHost(2) : program;
            int first = random.nextInt(hosts.size());
            programs.add(random.nextInt(3) == 0 ? program.withHosts(hosts.subList(first, hosts.size())) : program);
        }
        return programs;
    }
}
