package io.espalier.kit.history;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;

/** The nodes that have crashed or been declared lost so far. */
final class Failures {
    /** The mark of every event that adds to them. */
    static final Object CURE = "failure";

    private Ranks crashed = Ranks.of();
    private Ranks nodes = Ranks.of();

    void crash(int node) {
        crashed = crashed.union(Ranks.of(node));
        lose(Ranks.of(node));
    }

    void lose(Ranks lost) {
        nodes = nodes.union(lost);
    }

    Ranks nodes() {
        return nodes;
    }

    boolean hasCrashed(int node) {
        return crashed.contains(node);
    }

    /** Returns whether the node may hear no more, and is owed nothing more. */
    boolean isCutOff(int node) {
        return nodes.contains(node) || nodes.contains(Tree.ROOT);
    }
}
