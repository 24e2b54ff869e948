package io.espalier.core;

/** Slurm's tree: the shallowest complete tree that holds all nodes, numbered depth first and cut off at the last. */
final class SlurmTree extends Tree {
    private final int width;
    private final long fullSize;

    /** The width is at least 2; {@link Shape} builds a chain for less. */
    SlurmTree(int size, int width) {
        super(size);
        long full = 1;
        while (full < size) {
            full = full * width + 1;
        }
        this.width = width;
        this.fullSize = full;
    }

    /** A node's parent, and the size that its subtree would have if the tree were complete. */
    private record Position(int parent, long span) {}

    private Position find(int node) {
        int parent = -1;
        int at = ROOT;
        long span = fullSize;
        while (at != node) {
            parent = at;
            span = (span - 1) / width;
            at = (int) (at + 1 + (node - at - 1) / span * span);
        }
        return new Position(parent, span);
    }

    @Override
    int parentOf(int node) {
        return find(node).parent();
    }

    @Override
    int[] childrenOf(int node) {
        long childSpan = (find(node).span() - 1) / width;
        return childSpan == 0 ? new int[0] : stride(node + 1L, childSpan, width);
    }

    @Override
    boolean descends(int node, int ancestor) {
        return node < ancestor + find(ancestor).span();
    }
}
