package io.espalier.launch.control;

import io.espalier.core.Shape;
import io.espalier.node.InMemoryNetwork;
import io.espalier.node.Node;
import io.espalier.node.NodeBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;

/**
 * What a daemon needs in order to join and to start its children. It comes as one line on standard input.
 *
 * @param targets the daemon itself first, and then those below it; under srun, all
 */
public record DaemonConfig(Tree tree, Route route, List<Target> targets) {
    /** Changes with any record of this package. */
    static final String FORMAT = "espalier-briefing-3 ";

    /**
     * The settings that all nodes share.
     *
     * @param maxSize counts the daemons that a spawn may start
     * @param standing whether the tree is that of {@code serve}. It is then named, so that a host can come back.
     * @param port the root's, and 0 until the root listens
     */
    public record Tree(
            int size,
            int maxSize,
            boolean standing,
            String shape,
            ByteBuffer secret,
            List<String> addresses,
            int port,
            long lossTimeoutMillis,
            boolean traced) {

        public io.espalier.core.Tree layout() {
            return Shape.parse(shape).tree(maxSize);
        }

        public Tree withPort(int rootPort) {
            return new Tree(size, maxSize, standing, shape, secret, addresses, rootPort, lossTimeoutMillis, traced);
        }

        /** Starts a node, which records its trace in the folder if the job is traced. */
        public Node join(int id, String address, Path folder) {
            NodeBuilder builder = (standing
                            ? Node.builder("daemon " + id)
                            : Node.builder(id, size).maxSize(maxSize))
                    .shape(Shape.parse(shape))
                    .logLevel(System.Logger.Level.WARNING)
                    .lossTimeout(Duration.ofMillis(lossTimeoutMillis))
                    .closeTimeout(Duration.ofSeconds(1));
            if (maxSize == 1) {
                builder.network(new InMemoryNetwork());
            } else {
                connect(builder, id == 0, new InetSocketAddress(address, port));
            }
            return (traced ? builder.trace(folder.resolve("trace")) : builder).start();
        }

        private void connect(NodeBuilder builder, boolean isRoot, InetSocketAddress root) {
            builder.secret(Records.toArray(secret)).transports("tcp");
            if (!standing) {
                builder.root(root);
            } else if (isRoot) {
                builder.listen(root);
            } else {
                builder.seeds(root);
            }
            if (addresses.size() > 1) {
                // The first wildcard offers both kinds of address, but not every host can bind it.
                builder.listen(new InetSocketAddress(root.getHostString().contains(":") ? "::" : "0.0.0.0", 0));
            }
        }
    }

    /**
     * How daemons are started.
     *
     * @param rsh empty for the default
     * @param java empty for the default
     */
    public record Route(String rsh, String java, boolean srun) {}

    /**
     * A daemon to start.
     *
     * @param id its node, unless the tree is standing
     * @param index its host's among the launcher's
     * @param login the host, with its user if one is given
     * @param starter the node that starts it
     * @param local whether it runs on the launcher's host
     * @param shared whether later worlds may bring several ranks, though the first does not
     */
    public record Target(int id, int index, String host, String login, int starter, boolean local, boolean shared) {}

    public String toLine() {
        return FORMAT + Base64.getEncoder().encodeToString(Records.encode(DaemonConfig.class, this)) + "\n";
    }

    public static DaemonConfig parse(String line) throws IOException {
        if (!line.startsWith(FORMAT)) {
            throw new IOException("its Espalier is another version than the launcher's");
        }
        return Records.decode(
                DaemonConfig.class, ByteBuffer.wrap(Base64.getDecoder().decode(line.substring(FORMAT.length()))));
    }

    public DaemonConfig with(List<Target> others) {
        return new DaemonConfig(tree, route, others);
    }
}
