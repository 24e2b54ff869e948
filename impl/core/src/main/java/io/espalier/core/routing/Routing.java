package io.espalier.core.routing;

import java.util.EnumSet;
import java.util.Set;

/**
 * The options of the next-hop table in docs/routing.md.
 *
 * @param connectionLimit a tree of fewer daemons than this is bypassed
 */
public record Routing(Set<Option> options, int connectionLimit) {
    /** Everything goes through the tree, and other families are reached through the heads. */
    public static final Routing TREE = of(Option.FOREIGN_ROUTES);

    /** Each switches on the rules of the table that it names. */
    public enum Option {
        /** Rule 1. */
        OFF,
        /** Rule 5. */
        TOOLS_DIRECT,
        /** Rule 6. */
        FAMILY_ZERO_LOCAL,
        /** Rules 7 and 8. */
        FOREIGN_ROUTES,
        /** Rules 9 and 10 give the head and not the parent. */
        DIRECT_TO_HEAD
    }

    public static Routing of(Option... options) {
        return new Routing(Set.of(options), 0);
    }

    public boolean has(Option option) {
        return options.contains(option);
    }

    public Routing with(Option option, boolean on) {
        Set<Option> changed = EnumSet.noneOf(Option.class);
        changed.addAll(options);
        if (on) {
            changed.add(option);
        } else {
            changed.remove(option);
        }
        return new Routing(changed, connectionLimit);
    }

    public Routing withConnectionLimit(int daemons) {
        return new Routing(options, daemons);
    }

    /** Returns the options that a tree's nodes can differ in, as they compare them when they meet. */
    public String describe() {
        return has(Option.OFF)
                ? "off"
                : "tree" + (has(Option.DIRECT_TO_HEAD) ? " and direct to the head" : "")
                        + (connectionLimit > 0 ? " and direct below " + connectionLimit : "");
    }
}
