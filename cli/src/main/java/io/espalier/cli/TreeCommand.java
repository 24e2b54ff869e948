package io.espalier.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Ranks;
import io.espalier.core.Shape;
import io.espalier.core.Tree;
import io.espalier.kit.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "tree", description = "Show the tree of a shape.")
final class TreeCommand extends Subcommand {
    private static final int MOST_NODES = 1_000_000;

    @Option(names = "--shape", required = true, paramLabel = "S", description = "radix:K, binomial, slurm:W or flat.")
    Shape shape = Shape.flat();

    @Option(names = "--nodes", required = true, paramLabel = "N", description = "The number of nodes.")
    int nodes;

    @Override
    public Integer call() {
        if (nodes < 1 || nodes > MOST_NODES) {
            throw new BadInputException("the number of nodes must be from 1 to " + MOST_NODES);
        }
        Tree tree = shape.tree(nodes);
        if (json) {
            sayJson(toJson(tree));
        } else {
            printTable(tree);
        }
        return Exit.OK;
    }

    private static ObjectNode toJson(Tree tree) {
        ObjectNode result = object();
        ArrayNode parents = result.putArray("parents");
        ArrayNode children = result.putArray("children");
        for (int node = 0; node < tree.size(); node++) {
            parents.add(tree.parent(node));
            addAll(children.addArray(), tree.children(node));
        }
        return result;
    }

    /** Leaves get no row: they show as their parent's children. */
    private void printTable(Tree tree) {
        say("   node  parent  children");
        for (int node = 0; node < tree.size(); node++) {
            Ranks children = tree.children(node);
            if (node == Tree.ROOT || !children.isEmpty()) {
                say(String.format("%7d %7s  %s", node, node == Tree.ROOT ? "-" : "" + tree.parent(node), children));
            }
        }
    }
}
