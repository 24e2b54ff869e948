package io.espalier.placement;

import io.espalier.core.HostList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the hosts that a batch system has given a job from that job's environment. */
final class Allocation {
    private static final String SLURM_NODES = "SLURM_JOB_NODELIST";
    private static final String SLURM_TASKS = "SLURM_TASKS_PER_NODE";
    private static final Pattern REPEATED = Pattern.compile("([0-9]{1,9})(?:\\(x([0-9]{1,9})\\))?");

    private interface Reader {
        List<Host> read(String value) throws IOException;
    }

    private record Source(String variable, Reader reader) {}

    /** LSF leaves LSB_HOSTS out or cuts it short for a large job, so that comes last of its three. */
    private static final List<Source> SOURCES = List.of(
            new Source("PBS_NODEFILE", file -> lines(file, Allocation::addSlot)),
            new Source("LSB_MCPU_HOSTS", Allocation::namesAndCounts),
            new Source("LSB_DJOB_HOSTFILE", file -> lines(file, Allocation::addSlot)),
            new Source("LSB_HOSTS", Allocation::names),
            new Source("PE_HOSTFILE", file -> lines(file, Allocation::addQueueInstance)));

    private Allocation() {}

    /** Slurm comes first, because its wrappers for other systems' scripts set their variables too. */
    static Optional<List<Host>> of(Map<String, String> environment) throws IOException {
        Optional<List<Host>> slurm = ofSlurm(environment);
        for (Source source : slurm.isPresent() ? List.<Source>of() : SOURCES) {
            String value = environment.getOrDefault(source.variable(), "");
            if (!value.isBlank()) {
                try {
                    return Optional.of(source.reader().read(value));
                } catch (IllegalArgumentException e) {
                    throw new IllegalArgumentException(source.variable() + ": " + e.getMessage());
                } catch (IOException e) {
                    String why = Files.exists(Path.of(value)) ? "cannot be read" : "does not exist";
                    throw new IOException(source.variable() + ": " + value + " " + why, e);
                }
            }
        }
        return slurm;
    }

    private static List<Host> lines(String file, BiConsumer<HostCollector, List<String>> add) throws IOException {
        return HostCollector.read(Path.of(file), add);
    }

    private static void addSlot(HostCollector hosts, List<String> words) {
        if (words.size() > 1) {
            throw new IllegalArgumentException("a line has one host name, and nothing else");
        }
        hosts.addName(words.get(0), 1);
    }

    /** Grid Engine writes a line for each queue on a host: the host, its slots, the queue and a binding. */
    private static void addQueueInstance(HostCollector hosts, List<String> words) {
        if (words.size() < 2) {
            throw new IllegalArgumentException("a line starts with a host name and its number of slots");
        }
        hosts.addName(words.get(0), HostCollector.number(words.get(1)));
    }

    private static List<Host> names(String value) {
        HostCollector hosts = new HostCollector();
        HostCollector.words(value).forEach(name -> hosts.addName(name, 1));
        return hosts.finish("it");
    }

    private static List<Host> namesAndCounts(String value) {
        List<String> words = HostCollector.words(value);
        if (words.size() % 2 != 0) {
            throw new IllegalArgumentException("each host name needs a number of slots after it");
        }
        HostCollector hosts = new HostCollector();
        for (int index = 0; index < words.size(); index += 2) {
            hosts.addName(words.get(index), HostCollector.number(words.get(index + 1)));
        }
        return hosts.finish("it");
    }

    static Optional<List<Host>> ofSlurm(Map<String, String> environment) {
        String nodes = environment.getOrDefault(SLURM_NODES, "");
        String tasks = environment.getOrDefault(SLURM_TASKS, "");
        if (nodes.isBlank()) {
            return Optional.empty();
        }
        String variable = SLURM_NODES;
        try {
            List<String> names = HostList.expand(nodes);
            names.forEach(HostCollector::requireName);
            variable = tasks.isBlank() ? SLURM_NODES : SLURM_TASKS;
            List<Integer> slots = tasks.isBlank() ? List.of() : slots(tasks, names.size());
            HostCollector hosts = new HostCollector();
            for (int index = 0; index < names.size(); index++) {
                hosts.addName(names.get(index), slots.isEmpty() ? HostCollector.UNSTATED : slots.get(index));
            }
            return Optional.of(hosts.finish("it"));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(variable + ": " + e.getMessage());
        }
    }

    private static List<Integer> slots(String tasks, int nodes) {
        List<Integer> slots = new ArrayList<>();
        long described = 0;
        for (String part : tasks.strip().split(",", -1)) {
            Matcher repeated = REPEATED.matcher(part);
            if (!repeated.matches()) {
                throw new IllegalArgumentException("'" + part + "' is neither a count nor one like 2(x3)");
            }
            String times = repeated.group(2);
            described += times == null ? 1 : Integer.parseInt(times);
            while (slots.size() < Math.min(described, nodes)) {
                slots.add(Integer.parseInt(String.valueOf(repeated.group(1))));
            }
        }
        if (described != nodes) {
            throw new IllegalArgumentException(
                    "it describes " + described + " hosts, but " + SLURM_NODES + " has " + nodes);
        }
        return slots;
    }
}
