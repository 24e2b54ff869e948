package io.espalier.kit.check;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.node.GroupInfo;
import io.espalier.core.node.NodeConfig;
import io.espalier.core.node.NumberedCore;
import io.espalier.core.node.Setup;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;

/** What the checkers of one family's nodes share. */
final class TreeChecker {
    final BroadcastChecker broadcasts;
    private final Setup setup;
    private final Tree tree;
    private final NumberedCore root;
    private final Map<Long, FenceChecker> fences = new HashMap<>();

    TreeChecker(NodeConfig rootConfig, NumberedCore root) {
        this.setup = rootConfig.setup();
        this.tree = setup.layout().tree();
        this.root = root;
        this.broadcasts = new BroadcastChecker(setup);
        opened(rootConfig.world());
    }

    /** Returns the nodes that the root has declared lost. */
    Ranks lost() {
        return root.protocols().membership().lost();
    }

    void opened(GroupInfo group) {
        fences.put(group.id(), new FenceChecker(group, tree, setup.resultLimit()));
    }

    FenceChecker fence(long group) {
        FenceChecker fence = fences.get(group);
        if (fence == null) {
            throw new Violation(
                    "Independence", "a node runs a fence for group " + group + ", which the root never opened");
        }
        return fence;
    }

    /** Returns what membership still owes this node, or owes others on its account. */
    Optional<Violation> membershipOwed(int node, NumberedCore core, IntPredicate isGone) {
        if (isGone.test(node)) {
            boolean joined = node < root.protocols().groups().size();
            return joined && !isGone.test(ROOT) && !lost().contains(node)
                    ? owing("LossIsLearned", node, "is gone, and is never declared lost")
                    : Optional.empty();
        } else if (lost().contains(node) || isGone.test(ROOT)) {
            return owing(lost().contains(node) ? "LostIsTold" : "RootLossEndsAll", node, "never learns that it is out");
        }
        return core.protocols().membership().epoch()
                        != root.protocols().membership().epoch()
                ? owing("LossIsLearned", node, "never learns of the latest epoch")
                : Optional.empty();
    }

    private static Optional<Violation> owing(String property, int node, String what) {
        return Optional.of(Violation.stuck(property, "node " + node + " " + what));
    }
}
