package io.espalier.node;

import io.espalier.core.NodeMap;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.Tree;
import io.espalier.core.node.NodeConfig;
import io.espalier.core.node.Setup;
import io.espalier.core.routing.Routing;
import io.espalier.core.term.Card;
import io.espalier.core.term.Reply;
import io.espalier.node.net.Endpoint;
import io.espalier.node.net.socket.Lobby;
import io.espalier.node.runtime.NodeAccess;
import io.espalier.node.runtime.NodeRuntime;
import io.espalier.node.runtime.Platform;
import io.espalier.node.runtime.Recorder;
import io.espalier.node.runtime.TraceFile;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import org.checkerframework.checker.nullness.qual.Nullable;

/** The settings of a node, from {@link Node#builder}. Sockets need the {@link #secret}, and {@link #root} or {@link #seeds}. */
public final class NodeBuilder {
    private static final int SHORTEST_SECRET = 16;
    private static final int MOST_STANDBYS = 64;
    private static final int HIGHEST_LIMIT = 1 << 30;

    static {
        NodeAccess.provide(new SimulatorAccess());
    }

    private final int id;
    private final int size;
    private final Map<Integer, InetSocketAddress> routes = new HashMap<>();
    private @Nullable String name;
    private int standbys = Setup.NUMBERED;
    private int maxSize;
    private int family;
    private Routing routing = Routing.TREE;
    final TransportOptions options = new TransportOptions();
    Runnable beforeClosing = () -> {};
    private @Nullable Path trace;
    private Shape shape = Shape.radix(64);
    private Release release = Release.TREE;
    private int payloadLimit = 64 << 20;
    private int resultLimit = 512 << 20;
    private int groupLimit = 1 << 16;
    private int holdLimit = Setup.HOLD_LIMIT;
    private int queueLimit = HIGHEST_LIMIT;
    private int inboxLimit = 64 << 20;
    private Duration grace = Duration.ofSeconds(2);
    private Duration heartbeat = Duration.ofMillis(250);
    private Duration lossTimeout = Duration.ofSeconds(10);
    private Duration joinTimeout = Duration.ofMinutes(10);
    private long closeTimeoutNanos = NodeConfig.NO_CLOSE_TIMEOUT;
    private System.Logger.Level logLevel = System.Logger.Level.ALL;

    NodeBuilder(int id, int size) {
        if (id < 0 || size < 1) {
            throw new IllegalArgumentException("there is no node " + id + " among " + size + "; ids count from 0");
        }
        this.id = id;
        this.size = size;
        this.maxSize = size;
    }

    NodeBuilder(String name) {
        this(0, 1);
        Card.requireName(name);
        this.name = name;
        this.standbys = 0;
    }

    /**
     * Sets where a named node asks to join: the {@linkplain Node#address addresses} of any of the tree's nodes. An unresolved
     * one is looked up at each dial, and if its name has several hosts, it only serves to join. A node without seeds founds a tree. So does the one that {@linkplain #listen listens} at
     * the first seed, once every seed has answered that it is in no tree. So all nodes may be given the same list.
     *
     * @throws IllegalArgumentException if a port is 0
     * @throws IllegalStateException if the node has no name
     */
    public NodeBuilder seeds(InetSocketAddress... addresses) {
        requireName("seeds");
        if (Stream.of(addresses).anyMatch(address -> address.getPort() == 0)) {
            throw new IllegalArgumentException("a seed cannot have port 0: give what that node's address() returns");
        }
        options.seeds = List.of(addresses);
        return this;
    }

    /**
     * Sets how many nodes can replace the root of a named tree, which all nodes must agree on. They are the oldest after the
     * root. The tree goes on while a majority of these and the root does: 2 standbys outlast one loss at a time, and 4 two.
     * An odd number does no more than the one below. The default is 0.
     *
     * @throws IllegalArgumentException if it is not from 0 to 64
     * @throws IllegalStateException if the node has no name
     */
    public NodeBuilder standbys(int count) {
        requireName("standbys");
        if (count < 0 || count > MOST_STANDBYS) {
            throw new IllegalArgumentException("the standbys must be from 0 to " + MOST_STANDBYS + ", not " + count);
        }
        this.standbys = count;
        return this;
    }

    private void requireName(String setting) {
        if (name == null) {
            throw new IllegalStateException("only a named tree has " + setting + ": use Node.builder(name)");
        }
    }

    /**
     * Sets where node 0 listens. All other addresses are discovered through it. Node 0 itself may be given port 0: it
     * then listens on any free port, and {@link Node#rootAddress} returns the address for the others. An unresolved
     * address is taken as {@linkplain #root(String, int) a host name and port}.
     *
     * @throws IllegalArgumentException if the port is 0 and this is not node 0
     */
    public NodeBuilder root(InetSocketAddress address) {
        if (address.getPort() == 0 && id != Tree.ROOT) {
            throw new IllegalArgumentException("node " + id
                    + " cannot reach the root at port 0: give it the address that the root's rootAddress() returns");
        }
        options.root = address;
        return this;
    }

    /**
     * Sets where node 0 listens, by a name that is looked up at each dial, and so need not exist yet. Node 0 listens on
     * the name's address, or on every interface if the name has none at its start.
     *
     * @throws IllegalArgumentException if the host is blank, the port is not from 0 to 65535, or it is 0 and this is not
     *     node 0
     */
    public NodeBuilder root(String host, int port) {
        if (host.isBlank()) {
            throw new IllegalArgumentException("the root's host name is blank");
        }
        return root(InetSocketAddress.createUnresolved(host.strip(), port));
    }

    /**
     * Sets the secret that all nodes share: at least 16 bytes, best random ones. It is never sent. Every link that
     * leaves the machine is encrypted by keys from it.
     *
     * @throws IllegalArgumentException if it is shorter
     */
    public NodeBuilder secret(byte[] bytes) {
        if (bytes.length < SHORTEST_SECRET) {
            throw new IllegalArgumentException(
                    "the secret needs at least " + SHORTEST_SECRET + " bytes, not " + bytes.length);
        }
        options.secret = bytes.clone();
        return this;
    }

    /**
     * Puts TLS on every socket, which all nodes must do or none. Each end shows its certificate from this context, which
     * must trust the other's, and then proves the {@link #secret} as well. Host names are not checked, so trust only
     * the certificates of the tree's own nodes.
     *
     * @throws IllegalStateException if the context is not initialised
     */
    public NodeBuilder tls(SSLContext context) {
        // Otherwise every connection would fail, and much later.
        var unused = context.createSSLEngine();
        options.tls = context;
        return this;
    }

    /**
     * Sets where this node listens for TCP, best address first. Port 0 is any free port, and the wildcard offers the
     * address of every interface. By default the root listens on its {@link #root} address, and any other node on the
     * interface that leads there: loopback, unless the root is elsewhere.
     *
     * @throws IllegalArgumentException if a host is unresolved
     */
    public NodeBuilder listen(InetSocketAddress address, InetSocketAddress... more) {
        options.listen = Stream.concat(Stream.of(address), Stream.of(more))
                .<InetSocketAddress>map(NodeBuilder::resolved)
                .toList();
        return this;
    }

    /**
     * Restricts the transports that this node offers to some of {@code memory}, {@code unix} and {@code tcp}, in any
     * order. By default it offers all that it has. Whatever they offer, nodes with sockets join the root over TCP.
     *
     * @throws IllegalArgumentException for any other name
     */
    public NodeBuilder transports(String name, String... more) {
        List<String> names = Stream.concat(Stream.of(name), Stream.of(more)).toList();
        for (String each : names) {
            if (!Endpoint.TRANSPORTS.contains(each)) {
                throw new IllegalArgumentException(
                        "the transports are " + Endpoint.TRANSPORTS + ", not '" + each + "'");
            }
        }
        options.allowed = names;
        return this;
    }

    /** Joins this network. Unless it also has {@link #root} and {@link #secret}, the node opens no socket. */
    public NodeBuilder network(InMemoryNetwork inMemory) {
        options.network = Objects.requireNonNull(inMemory);
        return this;
    }

    /** Sets the shape of the tree, which all nodes must agree on. The default is {@code radix:64}. */
    public NodeBuilder shape(Shape treeShape) {
        this.shape = Objects.requireNonNull(treeShape);
        return this;
    }

    /** Sets how decisions travel, which all nodes must agree on. The default is {@link Release#TREE}. */
    public NodeBuilder releaseMode(Release mode) {
        this.release = Objects.requireNonNull(mode);
        return this;
    }

    /**
     * Sets how many nodes the tree may {@linkplain Node#grow grow} to, which all must agree on. The default is its size.
     *
     * @throws IllegalArgumentException if that is below the size, or above {@link NodeMap#MOST_NODES}
     */
    public NodeBuilder maxSize(int nodes) {
        if (nodes < size || nodes > NodeMap.MOST_NODES) {
            throw new IllegalArgumentException(
                    "the max size must be from " + size + " to " + NodeMap.MOST_NODES + ", not " + nodes);
        }
        this.maxSize = nodes;
        return this;
    }

    /**
     * Sets the tree's family, from 0 to 65535, which all nodes must agree on. The default is 0.
     *
     * @throws IllegalArgumentException for any other number
     */
    public NodeBuilder family(int number) {
        this.family = ProcessName.daemon(number, id).family();
        return this;
    }

    /**
     * Gives the root a route to another family, whose root listens at this address and needs a route back. Both trees
     * need the same secret, or the same in-memory network. Other nodes ignore this setting.
     *
     * @throws IllegalArgumentException if there is no such family, or the host is unresolved
     */
    public NodeBuilder route(int otherFamily, InetSocketAddress head) {
        routes.put(ProcessName.daemon(otherFamily, Tree.ROOT).family(), resolved(head));
        return this;
    }

    /** Sets whether messages and broadcasts use the tree at all, which all nodes must agree on. The default is true. */
    public NodeBuilder routing(boolean on) {
        this.routing = routing.with(Routing.Option.OFF, !on);
        return this;
    }

    /** Sets whether messages for the root go straight there, which all nodes must agree on. The default is false. */
    public NodeBuilder directToRoot(boolean on) {
        this.routing = routing.with(Routing.Option.DIRECT_TO_HEAD, on);
        return this;
    }

    /**
     * Lets messages go straight to any node but the root if the max size is below this number, which all nodes must
     * agree on. It is ORTE's connection limit. The default is 0, so they never do.
     */
    public NodeBuilder directBelow(int nodes) {
        this.routing = routing.withConnectionLimit(Math.max(0, nodes));
        return this;
    }

    /**
     * Sets the largest payload that a call accepts. The default is 64 MiB. The most is 1 GiB, but a message or broadcast
     * never takes more than 256 MiB.
     *
     * @throws IllegalArgumentException if it is not from 0 to 2^30
     */
    public NodeBuilder payloadLimit(int bytes) {
        this.payloadLimit = limit("payload", 0, bytes);
        return this;
    }

    /**
     * Sets the most bytes that all payloads of a round may hold; a round with more is aborted. All nodes must agree
     * on it. The default is 512 MiB, and the most 1 GiB.
     *
     * @throws IllegalArgumentException if it is not from 0 to 2^30
     */
    public NodeBuilder resultLimit(int bytes) {
        this.resultLimit = limit("result", 0, bytes);
        return this;
    }

    /**
     * Sets how many jobs and named groups may be open at once; one more is {@linkplain DeliveryException#REFUSED
     * refused}. Only the root's setting counts. The default is 65,536.
     *
     * @throws IllegalArgumentException if it is not from 0 to 2^30
     */
    public NodeBuilder groupLimit(int groups) {
        this.groupLimit = limit("group", 0, groups);
        return this;
    }

    /**
     * Sets how many bytes of fence messages this node holds for groups that it has yet to hear of. It drops any more,
     * and is sent them again once the group is open. The default is 64 MiB, and the most 1 GiB.
     *
     * @throws IllegalArgumentException if it is not from 0 to 2^30
     */
    public NodeBuilder holdLimit(int bytes) {
        this.holdLimit = limit("hold", 0, bytes);
        return this;
    }

    /**
     * Sets how many bytes of this node's messages and broadcasts may await their answer. Once they reach it, any further
     * request is an {@link IllegalStateException} at the call. The default is 1 GiB, which is also the most.
     *
     * @throws IllegalArgumentException if it is not from 1 to 2^30
     */
    public NodeBuilder queueLimit(int bytes) {
        this.queueLimit = limit("queue", 1, bytes);
        return this;
    }

    /**
     * Sets how many bytes may wait for this node's {@linkplain Node#receive receivers}. Once they reach it, the node
     * takes no more, and their senders wait. The default is 64 MiB, and the most 1 GiB.
     *
     * @throws IllegalArgumentException if it is not from 1 to 2^30
     */
    public NodeBuilder inboxLimit(int bytes) {
        this.inboxLimit = limit("inbox", 1, bytes);
        return this;
    }

    /**
     * Sets how many accepted connections may have yet to prove the secret. One more closes the oldest, so that idle
     * outsiders cannot keep a peer out. The default is 1,024.
     *
     * @throws IllegalArgumentException if it is not from 1 to 2^30
     */
    public NodeBuilder handshakeLimit(int connections) {
        options.handshakeLimit = limit("handshake", 1, connections);
        return this;
    }

    /**
     * Sets how long a call waits past its timeout for the root's decision. The root spends up to half of its own
     * grace period on finding out who is to blame, so give all nodes the same. The default is 2 s.
     *
     * @throws IllegalArgumentException if it is not from 1 ms to a year
     */
    public NodeBuilder grace(Duration time) {
        this.grace = positive("grace period", time);
        return this;
    }

    /**
     * Sets how often the node shows that it lives and repeats what may be lost. The default is 250 ms.
     *
     * @throws IllegalArgumentException if it is not from 1 ms to a year
     */
    public NodeBuilder heartbeat(Duration interval) {
        this.heartbeat = positive("heartbeat", interval);
        return this;
    }

    /**
     * Sets how long a neighbour may be silent before it is put out of the tree for good. It must cover the longest
     * pause of a healthy process, and at least four heartbeats. The default is 10 s.
     *
     * @throws IllegalArgumentException if it is not from 1 ms to a year
     */
    public NodeBuilder lossTimeout(Duration time) {
        this.lossTimeout = positive("loss timeout", time);
        return this;
    }

    /**
     * Sets how long this node waits, from its own start, for a neighbour that has not started. Then that neighbour is
     * lost, or this node ends if it is the root that is missing. A named node waits this long to join. The default is 10 minutes.
     *
     * @throws IllegalArgumentException if it is not from 1 ms to a year
     */
    public NodeBuilder joinTimeout(Duration time) {
        this.joinTimeout = positive("join timeout", time);
        return this;
    }

    /**
     * Sets the longest that {@link Node#close} waits. By default the root waits for as long as a survivor lacks the
     * outcome of a decided round, and then any node gives slow readers 5 s.
     *
     * @throws IllegalArgumentException if it is not from 1 ms to a year
     */
    public NodeBuilder closeTimeout(Duration time) {
        this.closeTimeoutNanos = positive("close timeout", time).toNanos();
        return this;
    }

    /**
     * Keeps this node's lines below that level from {@link System.Logger}, which then need not even start. By default the
     * logger's own level decides.
     */
    public NodeBuilder logLevel(System.Logger.Level least) {
        this.logLevel = Objects.requireNonNull(least);
        return this;
    }

    /** Records every protocol step in this file, which is replaced. Payloads over 8 bytes appear only as digests. */
    public NodeBuilder trace(Path file) {
        this.trace = Objects.requireNonNull(file);
        return this;
    }

    /**
     * Starts the node. Nodes may start in any order. A numbered one waits for no other, and a named one until it has been
     * given its id.
     *
     * @throws IllegalStateException if the settings are incomplete or contradict each other, or if a named node is denied,
     *     is interrupted, or has not joined by the {@linkplain #joinTimeout join timeout}
     * @throws UncheckedIOException if the node cannot listen, or cannot write its trace
     * @throws IllegalArgumentException if the in-memory network has a node of this id, or nodes with other settings
     */
    public Node start() {
        if (name != null) {
            return join(name);
        }
        return start((config, recorder) ->
                Platform.onThreads(config, options.open(id, config.setup(), heads()), recorder, logLevel));
    }

    @Override
    public String toString(@GuardSatisfied NodeBuilder this) {
        return "builder of node " + (name == null ? id + ": size " + size : "'" + name + "': standbys " + standbys)
                + ", family " + family + ", shape " + shape;
    }

    Node start(BiFunction<NodeConfig, Recorder, Platform> platforms) {
        return startOn((config, recorder) -> new NodeRuntime(config, platforms.apply(config, recorder)));
    }

    private Node join(String ownName) {
        return startOn((unnumbered, recorder) -> {
            Lobby lobby = options.openLobby(ownName, unnumbered.setup());
            Reply.Welcome welcome = lobby.await(joinTimeout, text -> warn(text));
            NodeConfig config = unnumbered.withId(welcome.id());
            return new NodeRuntime(
                    config, Platform.onThreads(config, lobby.transport(config.id()), recorder, logLevel), welcome);
        });
    }

    private void warn(String text) {
        if (logLevel.compareTo(System.Logger.Level.WARNING) <= 0) {
            System.getLogger(Node.class.getName()).log(System.Logger.Level.WARNING, text);
        }
    }

    private Node startOn(BiFunction<NodeConfig, Recorder, NodeRuntime> runtimes) {
        NodeConfig config = config();
        Recorder recorder = trace == null ? Recorder.NONE : new TraceFile(trace, config.setup());
        try {
            return Node.start(runtimes.apply(config, recorder), beforeClosing);
        } catch (RuntimeException e) {
            recorder.close();
            throw e;
        }
    }

    NodeConfig config() {
        if (lossTimeout.compareTo(heartbeat.multipliedBy(4)) < 0) {
            throw new IllegalStateException("the loss timeout must be at least four heartbeats");
        }
        Setup setup = new Setup(
                size,
                maxSize,
                family,
                shape,
                release,
                routing,
                resultLimit,
                Setup.WINDOW,
                Setup.WINDOW_BYTES,
                holdLimit,
                standbys);
        if (setup.isNamed() && (maxSize != size || !routes.isEmpty())) {
            throw new IllegalStateException("a named tree has no max size, and no route to another family");
        } else if (id >= maxSize) {
            throw new IllegalStateException("there is no node " + id + " among " + maxSize + "; ids count from 0");
        } else if (routes.containsKey(family)) {
            throw new IllegalStateException("a route must lead to another family than " + family);
        } else if (!setup.growsInPlace(size)) {
            throw new IllegalStateException(
                    "shape " + shape + " would move nodes in growing from " + size + " to " + maxSize);
        }
        Ranks families = Ranks.of(heads().keySet().stream().mapToInt(other -> other));
        return new NodeConfig(
                id,
                setup,
                families,
                payloadLimit,
                groupLimit,
                queueLimit,
                inboxLimit,
                grace.toNanos(),
                heartbeat.toNanos(),
                lossTimeout.toNanos(),
                joinTimeout.toNanos(),
                closeTimeoutNanos);
    }

    private Map<Integer, InetSocketAddress> heads() {
        return id == Tree.ROOT ? Map.copyOf(routes) : Map.of();
    }

    private static InetSocketAddress resolved(InetSocketAddress address) {
        if (address.isUnresolved()) {
            throw new IllegalArgumentException("cannot resolve the host name '" + address.getHostString() + "'");
        }
        return address;
    }

    private static int limit(String what, int lowest, int value) {
        if (value < lowest || value > HIGHEST_LIMIT) {
            throw new IllegalArgumentException(
                    "the " + what + " limit must be from " + lowest + " to " + HIGHEST_LIMIT + ", not " + value);
        }
        return value;
    }

    private static Duration positive(String what, Duration time) {
        if (time.toDays() > 365 || time.compareTo(Duration.ofMillis(1)) < 0) {
            throw new IllegalArgumentException("the " + what + " must be from 1 ms to a year, not " + time);
        }
        return time;
    }
}
