package io.espalier.core;

import org.checkerframework.checker.lock.qual.GuardSatisfied;

/** How the root's decisions reach the other nodes. Compare with {@code equals}; more modes may be added. */
public final class Release {
    /** Down the edges of the tree. */
    public static final Release TREE = new Release("tree");

    /** From the root straight to every node: one hop, but all the sending falls to the root. */
    public static final Release DIRECT = new Release("direct");

    private final String name;

    private Release(String name) {
        this.name = name;
    }

    /**
     * Reads what {@link #toString} writes.
     *
     * @throws IllegalArgumentException for any other text
     */
    public static Release parse(String text) {
        return switch (text) {
            case "tree" -> TREE;
            case "direct" -> DIRECT;
            default -> throw new IllegalArgumentException("'" + text + "' is not a release mode: use tree or direct");
        };
    }

    @Override
    public String toString(@GuardSatisfied Release this) {
        return name;
    }
}
