package io.espalier.core;

import java.util.stream.IntStream;

/** A tree given node by node, as the models give theirs. */
final class ListedTree extends Tree {
    private final int[] parents;

    ListedTree(int[] parents) {
        super(parents.length);
        for (int node = 0; node < parents.length; node++) {
            if (parents[node] >= node || parents[node] < (node == ROOT ? -1 : 0)) {
                throw new IllegalArgumentException("node " + node + " cannot have parent " + parents[node]
                        + ": the root has -1, and any other node a smaller node");
            }
        }
        this.parents = parents;
    }

    @Override
    int parentOf(int node) {
        return parents[node];
    }

    @Override
    int[] childrenOf(int node) {
        return IntStream.range(node + 1, size())
                .filter(child -> parents[child] == node)
                .toArray();
    }
}
