package io.espalier.core.machine;

import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.Tree;
import java.util.Arrays;
import java.util.function.IntPredicate;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * The tree as the protocols see it, with each survivor adopted by its nearest surviving ancestor. Spec: Tree.
 *
 * <p>A term's members take the tree's positions in the order of their ids. So a parent is still smaller than its children,
 * and the protocols act on those ids as the spec does on the positions.
 */
public final class Layout {
    private final Tree tree;
    private final Release release;
    private final Ranks nodes;
    private final int root;

    /** The node at each position, or null if that is its id. */
    private final int @Nullable [] ids;

    public Layout(Tree tree, Release release) {
        this(tree, release, Ranks.range(0, tree.size()), null);
    }

    private Layout(Tree tree, Release release, Ranks nodes, int @Nullable [] ids) {
        this.tree = tree;
        this.release = release;
        this.nodes = nodes;
        this.ids = ids;
        this.root = ids == null ? Tree.ROOT : ids[Tree.ROOT];
    }

    /** Returns the shape's tree over these nodes. */
    public static Layout over(Ranks nodes, Shape shape, Release release) {
        return new Layout(
                shape.tree(nodes.size()), release, nodes, nodes.stream().toArray());
    }

    /** Returns the tree of the positions. */
    public Tree tree() {
        return tree;
    }

    public Release release() {
        return release;
    }

    public Ranks nodes() {
        return nodes;
    }

    public int root() {
        return root;
    }

    /** Returns whether the node is a descendant of the other, lost or not. */
    public boolean isBelow(int node, int ancestor) {
        return tree.isBelow(positionOf(node), positionOf(ancestor));
    }

    /** Returns the node's nearest ancestor that is not lost, or -1 for the root. */
    public int parent(int node, Ranks lost) {
        int up = tree.parent(positionOf(node));
        while (up > Tree.ROOT && lost.contains(nodeAt(up))) {
            up = tree.parent(up);
        }
        return up < 0 ? up : nodeAt(up);
    }

    /** Returns the survivors whose {@link #parent} is this node. */
    public Ranks children(int node, Ranks lost) {
        return descend(children(node), lost::contains).minus(lost);
    }

    /** Returns the child of {@code node} that is, or leads to, a survivor below it. */
    public int childToward(int node, int descendant, Ranks lost) {
        int target = positionOf(descendant);
        int child = tree.childToward(positionOf(node), target);
        while (lost.contains(nodeAt(child))) {
            child = tree.childToward(child, target);
        }
        return nodeAt(child);
    }

    /** Returns those to whom the node passes on news from the root. */
    public Ranks audience(int node, Ranks lost) {
        if (release.equals(Release.TREE)) {
            return children(node, lost);
        }
        return node == root ? nodes.minus(Ranks.of(root)).minus(lost) : Ranks.of();
    }

    /** Returns these nodes and all below them, lost or not. */
    public Ranks below(Ranks tops) {
        return descend(tops, node -> true);
    }

    private int positionOf(int node) {
        return ids == null ? node : Arrays.binarySearch(ids, node);
    }

    private int nodeAt(int position) {
        return ids == null ? position : ids[position];
    }

    private Ranks children(int node) {
        Ranks positions = tree.children(positionOf(node));
        return ids == null ? positions : Ranks.of(positions.stream().map(position -> nodeAt(position)));
    }

    // A loop, because a chain may be deeper than the stack.
    private Ranks descend(Ranks tops, IntPredicate goesOn) {
        int[] found = new int[tops.size()];
        int count = 0;
        for (int top : tops) {
            found[count++] = top;
        }
        for (int next = 0; next < count; next++) {
            for (int child : goesOn.test(found[next]) ? children(found[next]) : Ranks.of()) {
                found = count < found.length ? found : Arrays.copyOf(found, 2 * count);
                found[count++] = child;
            }
        }
        return count == tops.size() ? tops : Ranks.of(Arrays.copyOf(found, count));
    }
}
