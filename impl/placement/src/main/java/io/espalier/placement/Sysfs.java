package io.espalier.placement;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.espalier.core.HostList;
import io.espalier.core.Ranks;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Reads a host's hardware from Linux's /sys/devices/system. A container may hide any part of that. */
final class Sysfs {
    private static final Map<String, Level> CACHES = Map.of("1", Level.L1, "2", Level.L2, "3", Level.L3);

    /** An item of hardware with all its CPUs, usable or not. */
    private record Item(Level level, Ranks cpus) {}

    /** A usable CPU and the items that hold it, the largest first. */
    private record Cpu(int number, List<Item> items) {
        /** hwloc orders siblings by their lowest CPU. */
        int[] sortKey() {
            IntStream lowest =
                    items.stream().mapToInt(item -> item.cpus().stream().min().orElseThrow());
            return IntStream.concat(lowest, IntStream.of(number)).toArray();
        }
    }

    private final File system;
    private final Map<String, Ranks> parsedLists = new HashMap<>();

    private Sysfs(File system) {
        this.system = system;
    }

    static Topology read(File system, Ranks allowed) {
        return new Sysfs(system).topology(allowed);
    }

    /** Reads the kernel's notation, such as {@code 0-3,8}. */
    static Ranks parseCpus(String list) {
        return list.isEmpty()
                ? Ranks.of()
                : Ranks.of(HostList.expand("[" + list + "]").stream().mapToInt(number -> Integer.parseInt(number)));
    }

    private Topology topology(Ranks allowed) {
        Ranks online = cpus(new File(system, "cpu/online"));
        List<Item> numaNodes = new ArrayList<>();
        for (File node : folders(new File(system, "node"), "node")) {
            numaNodes.add(new Item(Level.NUMA, cpus(new File(node, "cpulist"))));
        }
        if (numaNodes.isEmpty()) {
            // A kernel without NUMA has no such folder, and one memory for all.
            numaNodes.add(new Item(Level.NUMA, online));
        }
        Map<int[], Cpu> sorted = new TreeMap<>(Arrays::compare);
        for (int number : allowed) {
            if (online.isEmpty() || online.contains(number)) {
                Cpu cpu = describe(number, numaNodes);
                sorted.put(cpu.sortKey(), cpu);
            }
        }
        if (sorted.isEmpty()) {
            // Some containers renumber the CPUs in sysfs, which then says nothing about ours.
            return Topology.ofCpus(allowed);
        }
        List<Cpu> inOrder = List.copyOf(sorted.values());
        Map<Item, Span> spans = new HashMap<>();
        for (int thread = 0; thread < inOrder.size(); thread++) {
            for (Item item : inOrder.get(thread).items()) {
                Span earlier = spans.get(item);
                spans.put(item, new Span(item.level(), earlier == null ? thread : earlier.start(), thread + 1));
            }
        }
        return new Topology(inOrder.stream().mapToInt(Cpu::number).toArray(), List.copyOf(spans.values()));
    }

    private Cpu describe(int number, List<Item> numaNodes) {
        File folder = new File(system, "cpu/cpu" + number);
        List<Item> items = new ArrayList<>(numaNodes);
        items.add(new Item(Level.SOCKET, cpus(new File(folder, "topology/core_siblings_list"))));
        items.add(new Item(Level.CORE, cpus(new File(folder, "topology/thread_siblings_list"))));
        for (File cache : folders(new File(folder, "cache"), "index")) {
            Level level = CACHES.get(text(new File(cache, "level")));
            if (level != null && !text(new File(cache, "type")).equals("Instruction")) {
                items.add(new Item(level, cpus(new File(cache, "shared_cpu_list"))));
            }
        }
        items.removeIf(item -> !item.cpus().contains(number));
        items.sort(Comparator.<Item>comparingInt(item -> -item.cpus().size()));
        return new Cpu(number, items);
    }

    private static List<File> folders(File parent, String prefix) {
        return Arrays.stream(Objects.requireNonNullElse(parent.list(), new String[0]))
                .filter(name -> name.matches(prefix + "[0-9]+"))
                .<File>map(name -> new File(parent, name))
                .toList();
    }

    private Ranks cpus(File file) {
        return parsedLists.computeIfAbsent(text(file), Sysfs::parseCpus);
    }

    private static String text(File file) {
        try {
            return Files.readString(file.toPath(), ISO_8859_1).strip();
        } catch (IOException hidden) {
            return "";
        }
    }
}
