package io.espalier.placement;

import io.espalier.core.ProcessMap;
import java.util.List;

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

    /** Starts from {@code slot}, {@code node}, a {@linkplain Level level's} name, or {@code ppr:N:LEVEL}. */
    public static Policy mapBy(String mapping) {
        return new Policy(MapBy.parse(mapping), false);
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
        return new Policy(mapper, true);
    }

    /** Places this many ranks, or throws {@link PlacementException}. */
    public Placement place(List<Host> hosts, int ranks) {
        if (ranks < 1 || ranks > ProcessMap.MOST_RANKS) {
            throw new IllegalArgumentException("a job has 1 to " + ProcessMap.MOST_RANKS + " ranks, not " + ranks);
        }
        return mapper.place(new Cluster(List.copyOf(hosts)), ranks, oversubscribe);
    }

    /** Places as many ranks as the slots, the pattern or the limits provide for, or throws {@link PlacementException}. */
    public Placement place(List<Host> hosts) {
        return mapper.place(new Cluster(List.copyOf(hosts)), Cluster.ALL_THAT_FIT, oversubscribe);
    }
}
