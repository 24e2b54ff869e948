package io.espalier.kit.program;

import io.espalier.core.node.NodeConfig;
import io.espalier.core.node.Setup;
import io.espalier.core.routing.Routing;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.Topology;
import io.espalier.node.Node;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * What a user has asked to simulate.
 *
 * @param configs each node's settings, newcomers included
 * @param stepTimeout how much real time users' code may take before it calls its node or waits
 */
public record ProgramSettings(
        List<NodeConfig> configs,
        Code program,
        Runnable before,
        Runnable after,
        Set<Fault> faults,
        Duration stepTimeout) {

    /** What each node runs. */
    public interface Code {
        void run(Node node) throws Exception;
    }

    /** Returns what a schedule says of these nodes. Their other settings come from the user's code at each replay. */
    Topology topology() {
        Setup own = configs.get(0).setup();
        int size = own.isNamed() ? configs.size() : own.size();
        Setup stored =
                Topology.setup(size, configs.size(), own.shape(), own.release(), Routing.TREE, Topology.Limits.USUAL);
        return new Topology(stored.withStandbys(own.standbys()), 1, Topology.INBOX_LIMIT);
    }
}
