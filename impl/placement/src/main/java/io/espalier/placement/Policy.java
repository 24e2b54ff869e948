package io.espalier.placement;

import java.util.List;
import java.util.Map;

/**
 * How ranks are to be placed, in the words of Open MPI's command line or of LAMA. Immutable: each setter returns a
 * changed copy, and throws {@link IllegalArgumentException} for words that it does not know.
 *
 * <pre>{@code
 * Policy.mapBy("socket").bindTo("core").place(hosts, 16);
 * Policy.layout("scbnh", "1c").limits("1:c").place(hosts);
 * }</pre>
 */
public final class Policy {
    private final Mapper mapper;
    private final boolean oversubscribe;

    private Policy(Mapper mapper, boolean oversubscribe) {
        this.mapper = mapper;
        this.oversubscribe = oversubscribe;
    }

    /** Starts from Open MPI 4's default, which maps a job of up to two ranks by core, and a larger one by NUMA node. */
    public static Policy byDefault() {
        return new Policy(new MapBy(Mapping.UNSTATED), false);
    }

    /**
     * Starts from {@code slot}, {@code node}, a {@linkplain Level level's} name, or {@code ppr:N:LEVEL}. The modifiers
     * {@code :PE=N}, {@code :OVERSUBSCRIBE} and {@code :NOOVERSUBSCRIBE} may follow. On their own they modify the
     * {@linkplain #byDefault default}.
     */
    public static Policy mapBy(String mapping) {
        Mapping parsed = Mapping.parse(mapping);
        return new Policy(new MapBy(parsed), parsed.oversubscribe().orElse(false));
    }

    /** Starts from LAMA's layout, whose first level varies fastest, and a binding such as {@code 2c}. */
    public static Policy layout(String layout, String binding) {
        return new Policy(LamaRules.parse(layout, binding), false);
    }

    /** After {@link #mapBy}: binds each rank to an item of this level, or to {@code none}. */
    public Policy bindTo(String level) {
        if (mapper instanceof MapBy rules) {
            return new Policy(rules.withBinding(level), oversubscribe);
        }
        throw new IllegalArgumentException("a layout has its own binding");
    }

    /**
     * After {@link #mapBy}: numbers each program's ranks by {@code slot}, {@code node}, {@code fill}, {@code span}, or a
     * level's name that {@code :fill} or {@code :span} may follow. It changes no host's ranks or bindings.
     */
    public Policy rankBy(String ranking) {
        if (mapper instanceof MapBy rules) {
            return new Policy(rules.withRanking(ranking), oversubscribe);
        }
        throw new IllegalArgumentException("a layout has its own order");
    }

    /** After {@link #layout}: sets the most ranks per resource, as in {@code 1:c,4:s}. */
    public Policy limits(String limits) {
        return new Policy(lama().withLimits(limits), oversubscribe);
    }

    /** After {@link #layout}: numbers ranks in the order of placement ({@code n}), or host by host ({@code s}). */
    public Policy order(String order) {
        return new Policy(lama().withOrder(order), oversubscribe);
    }

    private LamaRules lama() {
        if (mapper instanceof LamaRules rules) {
            return rules;
        }
        throw new IllegalArgumentException("limits and an order need a layout");
    }

    /** Lets ranks that fit nowhere else go past the slots, the CPUs and the limits, but never past max_slots. */
    public Policy oversubscribe() {
        if (mapper instanceof MapBy rules && !rules.mapping().oversubscribe().orElse(true)) {
            throw new IllegalArgumentException("oversubscription does not go with the modifier NOOVERSUBSCRIBE");
        }
        return new Policy(mapper, true);
    }

    /** Places this many ranks, or throws {@link PlacementException}. */
    public Placement place(List<Host> hosts, int ranks) {
        return place(hosts, List.of(Program.anywhere().withRanks(ranks)));
    }

    /** Places as many ranks as the slots, the pattern or the limits provide for, or throws {@link PlacementException}. */
    public Placement place(List<Host> hosts) {
        return place(hosts, List.of(Program.anywhere()));
    }

    /**
     * Places these programs as one job, or throws {@link PlacementException}. Each takes of the slots and CPUs that the
     * programs before it have left. A {@linkplain #layout layout} takes only one program.
     */
    public Placement place(List<Host> hosts, List<Program> programs) {
        return mapper.place(checked(hosts, programs), List.copyOf(programs), oversubscribe);
    }

    /** Checks a job as {@link #place(List, List)} does, for a caller that has yet to learn the hosts' topologies. */
    public Request request(List<Host> hosts, List<Program> programs) {
        return new Request(mapper, checked(hosts, programs), List.copyOf(programs), oversubscribe);
    }

    private Cluster checked(List<Host> hosts, List<Program> programs) {
        if (programs.isEmpty()) {
            throw new IllegalArgumentException("a job needs a program");
        }
        mapper.check(programs);
        Cluster.requireFewEnough(
                programs.stream().mapToLong(program -> program.ranks).sum());
        Cluster cluster = new Cluster(List.copyOf(hosts));
        Map<String, Integer> known = cluster.indices();
        for (Program program : programs) {
            for (Host host : program.hosts.orElse(List.of())) {
                if (!known.containsKey(host.name())) {
                    throw new IllegalArgumentException("a program's host " + host + " is not one of the job's");
                }
            }
        }
        return cluster;
    }
}
