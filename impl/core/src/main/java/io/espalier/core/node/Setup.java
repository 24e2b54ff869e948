package io.espalier.core.node;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.Tree;
import io.espalier.core.machine.Layout;
import io.espalier.core.routing.Routing;
import java.util.stream.IntStream;

/**
 * What all nodes of a tree must agree on. It gives the spec's constants.
 *
 * @param size the nodes at the start, which are the members of the world group
 * @param maxSize the nodes that the tree may grow to
 * @param window how many letters or broadcasts may await one peer's answer
 * @param windowBytes no more of them are sent while those hold this many bytes
 * @param holdLimit the most bytes of fence messages that wait for their group to open
 * @param standbys of a named tree, which ignores the two sizes, or else {@link #NUMBERED}
 */
public record Setup(
        int size,
        int maxSize,
        int family,
        Shape shape,
        Release release,
        Routing routing,
        int resultLimit,
        int window,
        int windowBytes,
        int holdLimit,
        int standbys) {
    public static final int WINDOW = 64;
    public static final int WINDOW_BYTES = 2 << 20;
    public static final int HOLD_LIMIT = 64 << 20;

    /** Stands for the standbys of a tree whose nodes are started with their ids. */
    public static final int NUMBERED = -1;

    /** The setup of a numbered tree. */
    public Setup(
            int size,
            int maxSize,
            int family,
            Shape shape,
            Release release,
            Routing routing,
            int resultLimit,
            int window,
            int windowBytes,
            int holdLimit) {
        this(size, maxSize, family, shape, release, routing, resultLimit, window, windowBytes, holdLimit, NUMBERED);
    }

    public Setup withStandbys(int count) {
        return new Setup(
                size, maxSize, family, shape, release, routing, resultLimit, window, windowBytes, holdLimit, count);
    }

    /** Returns whether nodes join by name, and are given their ids. */
    public boolean isNamed() {
        return standbys != NUMBERED;
    }

    /** Returns a number above every id. */
    public int idLimit() {
        return isNamed() ? Integer.MAX_VALUE : maxSize;
    }

    /** Returns the tree at its largest. A smaller one is its first nodes. */
    public Layout layout() {
        return new Layout(shape.tree(maxSize), release);
    }

    /** Returns whether the shape's tree of this size is the first nodes of the largest. Slurm's is not, if shallower. */
    public boolean growsInPlace(int nodes) {
        Tree smaller = shape.tree(nodes);
        Tree largest = shape.tree(maxSize);
        return nodes == maxSize || IntStream.range(0, nodes).allMatch(n -> smaller.parent(n) == largest.parent(n));
    }

    /** Returns the text that nodes compare when they meet. */
    public String describe() {
        return (isNamed() ? "standbys " + standbys : "size " + size + ", max size " + maxSize) + ", shape " + shape
                + ", release " + release + ", routing " + routing.describe() + ", result limit " + resultLimit;
    }
}
