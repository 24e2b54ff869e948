package io.espalier.core;

import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** ORTE's binomial tree. A node's parent is the node without its highest set bit. */
final class BinomialTree extends Tree {
    BinomialTree(int size) {
        super(size);
    }

    private static long nextBit(int node) {
        return 1L << (Integer.SIZE - Integer.numberOfLeadingZeros(node));
    }

    @Override
    int parentOf(int node) {
        return node - Integer.highestOneBit(node);
    }

    @Override
    IntStream childrenOf(int node) {
        return LongStream.iterate(nextBit(node), bit -> node + bit < size(), bit -> 2 * bit)
                .mapToInt(bit -> (int) (node + bit));
    }

    @Override
    boolean descends(int node, int ancestor) {
        return node % nextBit(ancestor) == ancestor;
    }
}
