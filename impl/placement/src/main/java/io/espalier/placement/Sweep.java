package io.espalier.placement;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The engine of all mappers: a host's tree, pruned to some levels, whose leaves are visited as nested loops would. Sorting
 * the leaves by coordinates gives the loops' order without their bounds, so an uneven host loses nothing.
 */
final class Sweep {
    /**
     * An item of the innermost level.
     *
     * @param path for each level from the outside in, the index among its siblings
     */
    record Leaf(int thread, List<Integer> path) {}

    private final List<Level> nesting;
    private final List<Leaf> leaves = new ArrayList<>();

    /** {@code nesting} has the levels from the outside in. An item that straddles two of an outer level counts in each. */
    Sweep(Topology topology, List<Level> nesting) {
        this.nesting = nesting;
        int[] path = new int[nesting.size()];
        leaves.add(new Leaf(0, Arrays.stream(path).boxed().toList()));
        for (int thread = 1; thread < topology.threads(); thread++) {
            for (int depth = 0; depth < path.length; depth++) {
                Layer layer = topology.layer(nesting.get(depth));
                if (layer.itemOf(thread) != layer.itemOf(thread - 1)) {
                    path[depth]++;
                    Arrays.fill(path, depth + 1, path.length, 0);
                    leaves.add(new Leaf(thread, Arrays.stream(path).boxed().toList()));
                    break;
                }
            }
        }
    }

    /** Returns the leaves in preorder. */
    List<Leaf> leaves() {
        return leaves;
    }

    /** Returns the leaves in the order of loops over these levels, of which the first varies fastest. */
    List<Leaf> inOrder(List<Level> fastestFirst) {
        return leaves.stream()
                .sorted((a, b) -> Arrays.compare(key(a, fastestFirst), key(b, fastestFirst)))
                .toList();
    }

    /** Returns the leaf's coordinates on these levels, the slowest first. */
    int[] key(Leaf leaf, List<Level> fastestFirst) {
        int[] key = new int[fastestFirst.size()];
        for (int index = 0; index < key.length; index++) {
            key[key.length - 1 - index] = coordinate(leaf, fastestFirst.get(index));
        }
        return key;
    }

    /** A level that was pruned, such as the node, has the coordinate 0. */
    int coordinate(Leaf leaf, Level level) {
        int depth = nesting.indexOf(level);
        return depth < 0 ? 0 : leaf.path().get(depth);
    }
}
