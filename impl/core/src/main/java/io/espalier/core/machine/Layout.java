package io.espalier.core.machine;

import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Tree;
import java.util.Arrays;
import java.util.function.IntPredicate;

/** The tree as the protocols see it, with each survivor adopted by its nearest surviving ancestor. Spec: Tree. */
public record Layout(Tree tree, Release release) {
    /** Returns the node's nearest ancestor that is not lost, or -1 for the root. */
    public int parent(int node, Ranks lost) {
        int up = tree.parent(node);
        while (up > Tree.ROOT && lost.contains(up)) {
            up = tree.parent(up);
        }
        return up;
    }

    /** Returns the survivors whose {@link #parent} is this node. */
    public Ranks children(int node, Ranks lost) {
        return descend(tree.children(node), lost::contains).minus(lost);
    }

    /** Returns the child of {@code node} that is, or leads to, a survivor below it. */
    public int childToward(int node, int descendant, Ranks lost) {
        int child = tree.childToward(node, descendant);
        while (lost.contains(child)) {
            child = tree.childToward(child, descendant);
        }
        return child;
    }

    /** Returns those to whom the node passes on news from the root. */
    public Ranks audience(int node, Ranks lost) {
        if (release.equals(Release.TREE)) {
            return children(node, lost);
        }
        return node == Tree.ROOT ? Ranks.range(1, tree.size()).minus(lost) : Ranks.of();
    }

    /** Returns these nodes and all below them, lost or not. */
    public Ranks below(Ranks tops) {
        return descend(tops, node -> true);
    }

    // A loop, because a chain may be deeper than the stack.
    private Ranks descend(Ranks tops, IntPredicate goesOn) {
        int[] found = new int[tops.size()];
        int count = 0;
        for (int top : tops) {
            found[count++] = top;
        }
        for (int next = 0; next < count; next++) {
            for (int child : goesOn.test(found[next]) ? tree.children(found[next]) : Ranks.of()) {
                found = count < found.length ? found : Arrays.copyOf(found, 2 * count);
                found[count++] = child;
            }
        }
        return count == tops.size() ? tops : Ranks.of(Arrays.copyOf(found, count));
    }
}
