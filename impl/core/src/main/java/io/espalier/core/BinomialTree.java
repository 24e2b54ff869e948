package io.espalier.core;

import java.util.Arrays;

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
    int[] childrenOf(int node) {
        long first = nextBit(node);
        int[] children = new int[Long.SIZE - Long.numberOfLeadingZeros((size() - 1 - node) / first)];
        Arrays.setAll(children, i -> (int) (node + (first << i)));
        return children;
    }

    @Override
    boolean descends(int node, int ancestor) {
        return node % nextBit(ancestor) == ancestor;
    }
}
