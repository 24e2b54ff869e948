package io.espalier.placement;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.core.HostList;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the hosts of a job, each once and in the order of first mention. Each method throws {@link
 * IllegalArgumentException}, naming the place, for text that is malformed or past a limit.
 */
public final class Hosts {
    private static final int MOST_BYTES = 64 << 20;
    private static final String NODES = "SLURM_JOB_NODELIST";
    private static final String TASKS = "SLURM_TASKS_PER_NODE";
    private static final Pattern REPEATED = Pattern.compile("([0-9]{1,9})(?:\\(x([0-9]{1,9})\\))?");

    private Hosts() {}

    /** Reads a hostfile of Open MPI or MPICH, in UTF-8. */
    public static List<Host> read(Path hostfile) throws IOException {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(hostfile)) {
            bytes = in.readNBytes(MOST_BYTES + 1);
        }
        if (bytes.length > MOST_BYTES) {
            throw new IllegalArgumentException(hostfile + ": a hostfile has at most " + MOST_BYTES + " bytes");
        }
        HostCollector hosts = new HostCollector();
        Iterator<String> lines = new String(bytes, UTF_8).lines().iterator();
        for (int number = 1; lines.hasNext(); number++) {
            try {
                hosts.addLine(lines.next());
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(hostfile + ":" + number + ": " + e.getMessage());
            }
        }
        return hosts.finish(hostfile.toString());
    }

    /** Reads a list such as {@code a:4,ops@b,n[1-3]:2}, whose entries mean what a hostfile's lines do. */
    public static List<Host> parse(String list) {
        HostCollector hosts = new HostCollector();
        int start = 0;
        boolean inBrackets = false;
        for (int at = 0; at <= list.length(); at++) {
            if (at == list.length() || (list.charAt(at) == ',' && !inBrackets)) {
                hosts.addEntry(list.substring(start, at).strip());
                start = at + 1;
            } else {
                inBrackets = list.charAt(at) == '[' || (inBrackets && list.charAt(at) != ']');
            }
        }
        return hosts.finish("the list");
    }

    /**
     * Returns whether this process runs on the host of that name: {@code localhost}, the host's short or full name, one
     * of its addresses, or a name that resolves to one. All calls together wait at most two seconds for name servers,
     * and a name that is not resolved by then counts as another host's.
     */
    public static boolean isThisHost(String name) {
        return ThisHost.INSTANCE.isNamed(name);
    }

    /** Returns the allocation that these environment variables describe, or nothing outside a Slurm job. */
    public static Optional<List<Host>> ofSlurm(Map<String, String> environment) {
        String nodes = environment.getOrDefault(NODES, "");
        String tasks = environment.getOrDefault(TASKS, "");
        if (nodes.isBlank()) {
            return Optional.empty();
        }
        String variable = NODES;
        try {
            List<String> names = HostList.expand(nodes);
            names.forEach(HostCollector::requireName);
            variable = tasks.isBlank() ? NODES : TASKS;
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
            throw new IllegalArgumentException("it describes " + described + " hosts, but " + NODES + " has " + nodes);
        }
        return slots;
    }
}
