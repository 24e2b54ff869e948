package io.espalier.cli;

import io.espalier.core.Ranks;
import io.espalier.placement.Host;
import io.espalier.placement.Placement;
import io.espalier.placement.Request;
import io.espalier.placement.Topology;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import picocli.CommandLine;

/** Places jobs as {@code run} does, from command lines that leave out the programs' names. */
final class Jobs {
    private static final Path TOPOLOGIES =
            Path.of(System.getProperty("espalier.root"), "impl/placement/src/test/resources/topologies");

    private static final Map<String, String> FILES = Map.of(
            "slots", "a slots=2\nb slots=3\nc slots=2\n",
            "bare", "a\nb\n",
            "twice", "b\na\nb\n",
            "most", "a slots=1 max_slots=2\nb slots=2\n",
            "other", "c slots=1\nb slots=5\n",
            "logins", "ops@a.example.org:2\nlocalhost:3\n",
            "nodes", "a\na\nb\nb\n",
            "queues", "a 2 all.q@x UNDEFINED\nb 1 all.q@x UNDEFINED\nc 3 all.q@x UNDEFINED\nb 1 all.q@x UNDEFINED\n");

    private final Path folder;

    Jobs(Path folder) throws IOException {
        this.folder = folder;
        for (Map.Entry<String, String> file : FILES.entrySet()) {
            Files.writeString(folder.resolve(file.getKey()), file.getValue());
        }
    }

    static Path topologyFile(String name) {
        return TOPOLOGIES.resolve(name + ".v2.xml");
    }

    private Map<String, String> environment(String allocation) {
        return switch (allocation) {
            case "none" -> Map.of();
            case "slurm" -> Map.of("SLURM_JOB_NODELIST", "a,b,c", "SLURM_TASKS_PER_NODE", "2(x2),3");
            case "slurm-on-b" ->
                Map.of("SLURM_JOB_NODELIST", "a,b", "SLURM_TASKS_PER_NODE", "1(x2)", "SLURMD_NODENAME", "b");
            case "pbs" -> Map.of("PBS_NODEFILE", "" + folder.resolve("nodes"));
            case "pbs-ended" -> Map.of("PBS_NODEFILE", "" + folder.resolve("gone"));
            case "lsf" -> Map.of("LSB_MCPU_HOSTS", "a.example.org 1 b.example.org 2 ");
            case "grid-engine" -> Map.of("PE_HOSTFILE", "" + folder.resolve("queues"));
            default -> throw new AssertionError(allocation);
        };
    }

    Request request(String allocation, String line) {
        String[] programs = line.split(" : ", -1);
        PlacementOptions options = parse(new PlacementOptions(environment(allocation)), programs[0]);
        List<ProgramHosts> later = new ArrayList<>();
        for (int index = 1; index < programs.length; index++) {
            later.add(parse(new ProgramHosts(), programs[index]));
        }
        return options.request(later);
    }

    private <T> T parse(T options, String words) {
        Main.strict(new CommandLine(options))
                .parseArgs(Stream.of(words.split(" ", -1))
                        .filter(word -> !word.isEmpty())
                        .map(word -> FILES.containsKey(word) ? "" + folder.resolve(word) : word)
                        .toArray(String[]::new));
        return options;
    }

    /** Returns each rank's host, and its CPUs unless those are all that the host has, as in {@code a0-1 b}. */
    String place(String topology, String allocation, String line) throws IOException {
        Request request = request(allocation, line);
        Topology each = Topology.read(topologyFile(topology));
        Map<String, Topology> hardware = new HashMap<>();
        if (request.needsTopologies()) {
            request.hosts().forEach(host -> hardware.put(host.name(), each));
        }
        Placement placement = request.place(hardware);
        Ranks all = each.root().cpus();
        StringJoiner ranks = new StringJoiner(" ");
        for (int rank = 0; rank < placement.size(); rank++) {
            Host host = placement.host(rank);
            Ranks cpus = placement.cpus(rank).orElse(all);
            ranks.add(host.user().map(user -> user + "@").orElse("") + host.name() + (cpus.equals(all) ? "" : cpus));
        }
        return ranks.toString();
    }
}
