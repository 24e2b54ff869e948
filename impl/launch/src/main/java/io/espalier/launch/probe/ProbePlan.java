package io.espalier.launch.probe;

import io.espalier.core.Ranks;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The fences of one run. Every rank takes its own in this one order, so a correct launcher cannot deadlock. */
public final class ProbePlan {
    /** Every rank reports every rank's value, so a history grows with the square of this. */
    static final int MOST_RANKS = 256;

    static final int NOBODY = -1;
    static final int ABSENT_TIMEOUT_SECONDS = 2;

    private static final String WORLD = "world";
    private static final Set<Kind> NEED_OPTIONS = Set.of(Kind.SUBSETS, Kind.PARTIAL, Kind.ABSENT);
    private static final int SMALL_BYTES = 16;
    private static final int MOST_DATA_ROUNDS = 8;
    private static final int RAPID_ROUNDS = 20;

    /** Past 16 bits of length, unless the job is so large that each rank would have to fetch more than the total. */
    private static final int LARGE_BYTES = 100_000;

    private static final int LARGE_TOTAL_BYTES = 1 << 20;

    /** The kinds of round, in the order in which they run. */
    public enum Kind {
        BARRIER,
        DATA,
        RAPID,
        /** Late, because libpmix sends a rank's old values again with each new one. */
        LARGE,
        /** Some of the ranks, on all hosts. A hang here must not keep the whole job's fences from being tried. */
        SUBSETS,
        /** Subsets that leave a host out, and so need another tree or ring among the launcher's daemons. */
        PARTIAL,
        /** Last, because the absent rank is out of step afterwards. */
        ABSENT;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * One round of one group.
     *
     * @param id its place in the plan
     * @param bytes the length of each member's value, or 0 for a bare barrier
     * @param straggler the member that is held back, or {@link #NOBODY}
     */
    public record Fence(int id, Kind kind, String group, int round, Ranks members, int bytes, int straggler) {
        boolean isAbsent(int rank) {
            return kind == Kind.ABSENT && rank == straggler;
        }

        int callers() {
            return members.size() - (kind == Kind.ABSENT ? 1 : 0);
        }
    }

    private final Map<String, Ranks> groups = new LinkedHashMap<>();
    private final Map<String, Integer> rounds = new HashMap<>();
    private final List<Fence> fences = new ArrayList<>();
    private final Map<Kind, String> untried = new EnumMap<>(Kind.class);

    private ProbePlan() {}

    /** {@code hosts} has each rank's, and {@code largeBytes} is 0 for the default. */
    static ProbePlan of(List<String> hosts, boolean hasFenceOptions, Set<Kind> kinds, int largeBytes) {
        ProbePlan plan = new ProbePlan();
        int size = hosts.size();
        plan.groups.put(WORLD, Ranks.of(IntStream.range(0, size)));
        for (Kind kind : Kind.values()) {
            int before = plan.fences.size();
            if (!hasFenceOptions && NEED_OPTIONS.contains(kind)) {
                plan.untried.put(kind, "PMI-1 has no such fence");
            } else if (!kinds.contains(kind)) {
                plan.untried.put(kind, "it was not asked for");
            } else {
                plan.add(kind, hosts, largeBytes > 0 ? largeBytes : Math.min(LARGE_BYTES, LARGE_TOTAL_BYTES / size));
            }
            if (plan.fences.size() == before) {
                plan.untried.putIfAbsent(
                        kind,
                        kind == Kind.SUBSETS
                                ? "it takes three ranks, two on one host"
                                : "it takes more ranks or hosts");
            }
        }
        return plan;
    }

    private void add(Kind kind, List<String> hosts, int largeBytes) {
        int size = hosts.size();
        switch (kind) {
            case BARRIER -> addStragglers(kind, size, size, 0);
            case DATA -> addStragglers(kind, size, Math.min(size, MOST_DATA_ROUNDS), SMALL_BYTES);
            case RAPID -> {
                // Two of three have data, so that each sort of fence follows the other, and data follows data.
                for (int round = 0; round < RAPID_ROUNDS; round++) {
                    add(kind, WORLD, round % 3 == 2 ? 0 : SMALL_BYTES, NOBODY);
                }
            }
            case LARGE -> addStragglers(kind, size, 2, largeBytes);
            case SUBSETS, PARTIAL -> addSubsets(kind, hosts);
            case ABSENT -> add(kind, WORLD, 0, size - 1);
        }
    }

    /** The stragglers are evenly spread, from the last rank to the first. */
    private void addStragglers(Kind kind, int size, int count, int bytes) {
        for (int left = count - 1; left >= 0; left--) {
            add(kind, WORLD, bytes, left * (size - 1) / (count - 1));
        }
    }

    /** The even and the odd ranks fence at the same time, and the other groups overlap them. */
    private void addSubsets(Kind kind, List<String> hosts) {
        int size = hosts.size();
        Map<String, Ranks> subsets = new LinkedHashMap<>();
        subsets.put("even", Ranks.of(IntStream.range(0, size).filter(rank -> rank % 2 == 0)));
        subsets.put("odd", Ranks.of(IntStream.range(0, size).filter(rank -> rank % 2 == 1)));
        subsets.put("rest", Ranks.of(IntStream.range(1, size)));
        subsets.put(
                "leaders", Ranks.of(IntStream.range(0, size).filter(rank -> hosts.indexOf(hosts.get(rank)) == rank)));
        Ranks local = Ranks.of(IntStream.range(0, size).filter(rank -> hosts.indexOf(hosts.get(rank)) == 0));
        subsets.put("local", local);
        subsets.put("remote", Ranks.of(IntStream.range(0, size)).minus(local));
        for (Map.Entry<String, Ranks> subset : new LinkedHashMap<>(subsets).entrySet()) {
            Ranks members = subset.getValue();
            // To a launcher, the same ranks under another name would be the same group.
            if (members.size() > 1 && kindOf(members, hosts) == kind && !groups.containsValue(members)) {
                groups.put(subset.getKey(), members);
            } else {
                subsets.remove(subset.getKey());
            }
        }
        for (int bytes : new int[] {0, SMALL_BYTES}) {
            for (Map.Entry<String, Ranks> subset : subsets.entrySet()) {
                int[] members = subset.getValue().stream().toArray();
                add(kind, subset.getKey(), bytes, members[bytes == 0 ? members.length - 1 : 0]);
            }
        }
    }

    private static Kind kindOf(Ranks subset, List<String> hosts) {
        Set<String> leftOut = new HashSet<>(hosts);
        for (int rank : subset) {
            leftOut.remove(hosts.get(rank));
        }
        return leftOut.isEmpty() ? Kind.SUBSETS : Kind.PARTIAL;
    }

    private void add(Kind kind, String group, int bytes, int straggler) {
        int round = rounds.getOrDefault(group, 0) + 1;
        rounds.put(group, round);
        fences.add(
                new Fence(fences.size(), kind, group, round, groups.getOrDefault(group, Ranks.of()), bytes, straggler));
    }

    public Map<String, Ranks> groups() {
        return groups;
    }

    public List<Fence> fences() {
        return fences;
    }

    /** Returns the kinds that have no round, each with the reason. */
    public Map<Kind, String> untried() {
        return untried;
    }
}
