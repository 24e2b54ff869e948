package io.espalier.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.Tree;
import io.espalier.core.machine.Layout;
import io.espalier.core.routing.Router;
import io.espalier.core.routing.Routing;
import io.espalier.kit.BadInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "tree", sortOptions = false, description = "Show the tree of a shape, or a route through it.")
final class TreeCommand extends Subcommand {
    private static final int MOST_NODES = 1_000_000;

    @Option(names = "--shape", required = true, paramLabel = "S", description = "radix:K, binomial, slurm:W or flat.")
    Shape shape = Shape.flat();

    @Option(names = "--nodes", required = true, paramLabel = "N", description = "The number of nodes.")
    int nodes;

    @Option(names = "--lost", split = ",", paramLabel = "NODE", description = "Repair the tree after losing these.")
    List<Integer> lostNodes = new ArrayList<>();

    @Option(
            names = "--route",
            split = ",",
            hideParamSyntax = true,
            paramLabel = "FROM,TO",
            description = "Show the hops of a message.")
    List<Integer> ends = new ArrayList<>();

    @Option(names = "--dot", description = "Print a Graphviz drawing.")
    boolean dot;

    @Override
    public Integer call() {
        checkOptions();
        Ranks lost = Ranks.of(lostNodes.stream().mapToInt(node -> node));
        if (lost.contains(Tree.ROOT)) {
            note("espalier: losing node 0, the root, ends the tree");
            sayJson(toJson(layout(), Ranks.range(0, nodes)));
            return Exit.VIOLATED;
        }
        for (int end : ends) {
            if (lost.contains(end)) {
                note("espalier: no route from " + ends.get(0) + " to " + ends.get(1) + ": node " + end + " is lost");
                sayJson(toJson(layout(), lost).putNull("route"));
                return Exit.VIOLATED;
            }
        }
        List<Integer> route = ends.isEmpty() ? List.of() : route(layout(), lost);
        if (json) {
            ObjectNode result = toJson(layout(), lost);
            route.forEach(hop -> result.withArrayProperty("route").add(hop));
            sayJson(result);
        } else if (dot) {
            printDot(layout(), lost, route);
        } else if (route.isEmpty()) {
            printTable(layout(), lost);
        } else {
            say(route.stream().map(hop -> "" + hop).collect(Collectors.joining(" -> ")));
        }
        return Exit.OK;
    }

    private void checkOptions() {
        if (nodes < 1 || nodes > MOST_NODES) {
            throw new BadInputException("the number of nodes must be from 1 to " + MOST_NODES);
        } else if (!ends.isEmpty() && ends.size() != 2) {
            throw new BadInputException("--route takes two nodes, as in --route 3,6");
        } else if (dot && json) {
            throw new BadInputException("give --dot or --json, not both");
        }
        for (List<Integer> named : List.of(lostNodes, ends)) {
            for (int node : named) {
                if (node < 0 || node >= nodes) {
                    throw new BadInputException("there is no node " + node + " among " + nodes + "; ids count from 0");
                }
            }
        }
    }

    private Layout layout() {
        return new Layout(shape.tree(nodes), Release.TREE);
    }

    private List<Integer> route(Layout layout, Ranks lost) {
        ProcessName target = ProcessName.daemon(0, ends.get(1));
        ProcessName at = ProcessName.daemon(0, ends.get(0));
        List<Integer> route = new ArrayList<>(List.of(at.rank()));
        while (!at.equals(target)) {
            at = Router.ofDaemon(Routing.TREE, at, layout, lost, Ranks.of())
                    .nextHop(target)
                    .orElseThrow();
            route.add(at.rank());
        }
        return route;
    }

    private ObjectNode toJson(Layout layout, Ranks lost) {
        ObjectNode result = object();
        ArrayNode parents = result.putArray("parents");
        ArrayNode children = result.putArray("children");
        for (int node = 0; node < nodes; node++) {
            if (lost.contains(node)) {
                parents.addNull();
                children.addNull();
            } else {
                parents.add(layout.parent(node, lost));
                addAll(children.addArray(), layout.children(node, lost));
            }
        }
        return result;
    }

    /** Leaves get no row: they show as their parent's children. */
    private void printTable(Layout layout, Ranks lost) {
        say("   node  parent  children");
        for (int node : Ranks.range(0, nodes).minus(lost)) {
            Ranks children = layout.children(node, lost);
            if (node == Tree.ROOT || !children.isEmpty()) {
                say(String.format(
                        "%7s %7s  %s", node, node == Tree.ROOT ? "-" : "" + layout.parent(node, lost), children));
            }
        }
        if (!lost.isEmpty()) {
            say("lost: " + lost);
        }
    }

    /** Adopted nodes hang by dashed edges, and the route is red. */
    private void printDot(Layout layout, Ranks lost, List<Integer> route) {
        Set<Integer> stops = Set.copyOf(route);
        say("digraph tree {");
        for (int node : Ranks.range(0, nodes)) {
            int parent = layout.parent(node, lost);
            say("  " + node
                    + (lost.contains(node)
                            ? " [style=dotted, color=gray, fontcolor=gray]"
                            : stops.contains(node) ? " [color=red]" : "")
                    + ";");
            if (parent >= 0 && !lost.contains(node)) {
                List<String> looks = new ArrayList<>();
                if (parent != layout.tree().parent(node)) {
                    looks.add("style=dashed");
                }
                if (stops.contains(node) && stops.contains(parent)) {
                    looks.add("color=red");
                }
                say("  " + parent + " -> " + node + (looks.isEmpty() ? "" : " " + looks) + ";");
            }
        }
        say("}");
    }
}
