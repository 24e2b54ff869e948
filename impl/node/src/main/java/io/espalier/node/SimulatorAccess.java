package io.espalier.node;

import io.espalier.core.node.GroupInfo;
import io.espalier.core.node.NodeConfig;
import io.espalier.node.runtime.NodeAccess;
import io.espalier.node.runtime.NodeRuntime;

/** Lets the kit's simulator reach the constructors of this package. */
final class SimulatorAccess extends NodeAccess {
    @Override
    public NodeConfig configOf(NodeBuilder builder) {
        return builder.config();
    }

    @Override
    public Node start(NodeRuntime runtime) {
        return Node.start(runtime, () -> {});
    }

    @Override
    public Fence fence(Node node, GroupInfo group) {
        return node.fence(group);
    }
}
