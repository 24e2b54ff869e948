package io.espalier.kit.check;

import io.espalier.core.node.LinkStatus;
import io.espalier.core.node.NodeConfig;
import io.espalier.core.node.NumberedCore;
import io.espalier.core.routing.Address;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Checks the guarantees on the outputs of real nodes, whoever makes the calls. It is the fast checker: the spec is the
 * judge, but takes a hundred times as long.
 */
public final class RunChecker {
    private final Set<Situation> reached;
    private final RequestChecker requests = new RequestChecker();
    private final Map<Integer, TreeChecker> trees = new HashMap<>();
    private final List<NodeChecker> nodes = new ArrayList<>();

    /** Adds to {@code reached} each situation that comes up. */
    public RunChecker(Set<Situation> reached) {
        this.reached = reached;
    }

    /** Each family's root must come before its other nodes. */
    public NodeChecker add(NodeConfig config, NumberedCore core, LinkStatus links) {
        TreeChecker tree = trees.computeIfAbsent(config.setup().family(), unused -> new TreeChecker(config, core));
        NodeChecker node = new NodeChecker(config, core, links, tree, requests, address -> isLost(address), reached);
        nodes.add(node);
        return node;
    }

    private boolean isLost(Address daemon) {
        TreeChecker tree = trees.get(daemon.family());
        return tree == null || tree.lost().contains(daemon.node());
    }

    /** Returns something that membership still owes. A node is gone if it has crashed or ended. */
    public Optional<Violation> membershipOwed(Predicate<Address> isGone) {
        for (NodeChecker node : nodes) {
            Optional<Violation> owed = node.tree.membershipOwed(
                    node.self.node(), node.core, other -> isGone.test(new Address(node.self.family(), other)));
            if (owed.isPresent()) {
                return owed;
            }
        }
        return Optional.empty();
    }

    /** Returns a broadcast, message or answer that a survivor is still owed. */
    public Optional<Violation> deliveriesOwed(Predicate<Address> isGone) {
        for (NodeChecker node : nodes) {
            Optional<Violation> owed =
                    isGone.test(node.self) ? Optional.empty() : node.tree.broadcasts.owedTo(node.self.node());
            if (owed.isPresent()) {
                return owed;
            }
        }
        return requests.owed(isGone.negate());
    }

    /** Returns the decision of a round that a survivor has seen begin, even if none of its calls waits for it. */
    public Optional<Violation> decisionsOwed(Predicate<Address> isGone) {
        return nodes.stream()
                .filter(node -> !isGone.test(node.self)
                        && node.core.protocols().fences().isAnyUnderWay())
                .findFirst()
                .map(node ->
                        Violation.stuck("Recovery", "node " + node.self.node() + " never learns how a round ended"));
    }
}
