package io.espalier.core;

/** ORTE's radix tree. Nodes are numbered level by level, and each level is dealt out over the one above like cards. */
final class RadixTree extends Tree {
    private final int radix;

    RadixTree(int size, int radix) {
        super(size);
        this.radix = radix;
    }

    private record Level(long first, long width) {}

    private Level levelOf(int node) {
        if (radix == 1) {
            return new Level(node, 1); // The loop would take as many turns as the chain is long.
        }
        long first = 0;
        long width = 1;
        while (node >= first + width) {
            first += width;
            width *= radix;
        }
        return new Level(first, width);
    }

    @Override
    int parentOf(int node) {
        Level level = levelOf(node);
        long widthAbove = level.width() / radix;
        return (int) (level.first() - widthAbove + (node - level.first()) % widthAbove);
    }

    @Override
    int[] childrenOf(int node) {
        long width = levelOf(node).width();
        return stride(node + width, width, radix);
    }

    // The other shapes are shallow, but this one may be a chain.
    @Override
    int stepDown(int ancestor, int node) {
        long width = levelOf(ancestor).width();
        return (int) (ancestor + width + (node - ancestor - width) % (width * radix));
    }

    @Override
    boolean descends(int node, int ancestor) {
        return (node - ancestor) % levelOf(ancestor).width() == 0;
    }
}
