package io.espalier.node;

import io.espalier.core.Group;
import io.espalier.core.MapException;
import io.espalier.core.Member;
import io.espalier.core.NodeMap;
import io.espalier.core.ProcessMap;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.node.GroupInfo;
import io.espalier.core.node.GroupTable;
import io.espalier.core.node.NodeConfig;
import io.espalier.core.node.NodeCore;
import io.espalier.core.node.Output;
import io.espalier.core.node.Request;
import io.espalier.node.runtime.NodeRuntime;
import io.espalier.node.runtime.Platform;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/**
 * One daemon's place in a tree of nodes that synchronise by fences, and exchange messages and broadcasts.
 *
 * <p>A node's n-th call of {@link #barrier}, {@link #allgather} or {@link #allreduce(long[], Reduction, Duration) allreduce} enters round n, whatever became of the calls before.
 * A call ends by its timeout plus the {@linkplain NodeBuilder#grace grace period}: with a result, a {@link
 * FenceAbortedException} or a {@link FenceUnknownException}. Cancelling its future asks the root to abort the round,
 * which may be too late to stop the others from completing it.
 *
 * <p>Every other future ends by its timeout, and fails with a {@link DeliveryException}. Data over the limit is an
 * {@link IllegalArgumentException} at the call, and so is a name that the maps lack, as a {@link MapException}. A call
 * on a closed node is an {@link IllegalStateException}.
 *
 * <p>All methods are thread-safe. Dependent actions and listeners run in order on one thread of the node's, with no
 * lock held. An action that blocks there holds up later ones, but not the protocols. Only a call whose timeout has passed
 * completes out of turn: next, or on a spare thread if an action takes over 50 ms or its turn over 250 ms. Waiting in an action for a
 * node's future is an {@link IllegalStateException}.
 *
 * <p>An {@link Error} within the node, such as a lack of memory, ends it. Its calls then fail with that cause.
 */
public final class Node implements AutoCloseable {
    private final NodeConfig config;
    private final Platform platform;
    private final Runnable beforeClosing;
    private final Calls calls;
    private final Fence world;
    private final LockedRuntime locked;

    private Node(NodeRuntime runtime, Runnable beforeClosing) {
        this.config = runtime.config();
        this.platform = runtime.platform();
        this.beforeClosing = beforeClosing;
        this.calls = new Calls(runtime);
        this.world = new Fence(calls, config.world());
        this.locked = calls.locked;
    }

    /**
     * Returns a builder for node {@code id} of a tree that starts with {@code size} nodes. Ids count from 0, and node 0
     * is the root. An id from {@code size} on is a newcomer's, and needs a {@linkplain NodeBuilder#maxSize max size}.
     *
     * @throws IllegalArgumentException if the id is negative or the size is below 1
     */
    public static NodeBuilder builder(int id, int size) {
        return new NodeBuilder(id, size);
    }

    /**
     * Returns a builder for a node that joins a <em>named</em> tree by its {@linkplain NodeBuilder#seeds seeds}, and is given an
     * id that no other process has had. It replaces any node of that name. Such a tree has no fixed size, and with {@linkplain
     * NodeBuilder#standbys standbys} outlives its root. Its nodes get their fence from {@link #regroup}.
     *
     * @throws IllegalArgumentException if the name is blank, has a control character, or has over 255 characters
     */
    public static NodeBuilder builder(String name) {
        return new NodeBuilder(name);
    }

    /** Returns this node's id, which is its daemon's rank and its position in results. */
    public int id() {
        return config.id();
    }

    /** Returns the name of this node's daemon. */
    public ProcessName name() {
        return ProcessName.daemon(config.setup().family(), id());
    }

    /** Returns the number of nodes that have joined, lost ones included. */
    public int size() {
        return locked.ask(runtime -> groups(runtime).size());
    }

    /**
     * Returns the address that was given to {@link NodeBuilder#root}, with the port that the root listens on in place
     * of port 0. Give it to the other nodes.
     *
     * @throws IllegalStateException if this node has no sockets, or the tree is named
     */
    public InetSocketAddress rootAddress() {
        requireNumbered("has no fixed root: give any node's address() as a seed");
        return platform.transport()
                .rootAddress()
                .orElseThrow(() -> new IllegalStateException("node " + id() + " has no sockets"));
    }

    /**
     * Returns the first address at which this node listens for TCP. In a named tree it can be another node's seed.
     *
     * @throws IllegalStateException if there is none
     */
    public InetSocketAddress address() {
        return platform.transport()
                .address()
                .orElseThrow(() -> new IllegalStateException("node " + id() + " does not listen for TCP"));
    }

    /**
     * Returns which transport leads straight to that node of this family, and why. It dials nobody.
     *
     * @throws IllegalArgumentException if the id is this node's own, or not below the max size
     */
    public TransportChoice transportTo(int node) {
        if (node < 0 || node >= config.setup().idLimit() || node == id()) {
            throw new IllegalArgumentException("node " + id() + " has no peer " + node);
        }
        return new TransportChoice(platform.transport().choice(node));
    }

    // The fence of the first nodes

    /**
     * Enters the next round. The future completes once every node that the tree started with has entered it.
     *
     * @throws IllegalArgumentException if the timeout is negative
     * @throws IllegalStateException if its last call has not ended, this node is closed, or it is a newcomer or has a name
     */
    public CompletableFuture<Void> barrier(Duration timeout) {
        return world.barrier(timeout);
    }

    /**
     * Enters the next round with a copy of {@code payload}. The future completes with those nodes' payloads.
     *
     * @throws IllegalArgumentException if the payload is over the limit, or the timeout is negative
     * @throws IllegalStateException if its last call has not ended, this node is closed, or it is a newcomer or has a name
     */
    public CompletableFuture<Gathered> allgather(byte[] payload, Duration timeout) {
        return world.allgather(payload, timeout);
    }

    /**
     * Enters the next round with a copy of {@code values}. The future completes with those nodes' values combined, index by
     * index (F9). If they differ in the length, the reduction or the kind of call, the round is {@linkplain
     * FenceAbortedException#MISMATCH aborted}.
     *
     * @throws IllegalArgumentException if the values are over the payload limit, or the timeout is negative
     * @throws IllegalStateException if its last call has not ended, this node is closed, or it is a newcomer or has a name
     */
    public CompletableFuture<long[]> allreduce(long[] values, Reduction reduction, Duration timeout) {
        return world.allreduce(values, reduction, timeout);
    }

    /**
     * As {@link #allreduce(long[], Reduction, Duration)}. All get the same bits, which depend on the tree but not on the order
     * in which the values arrive.
     *
     * @throws IllegalArgumentException if the values are over the payload limit, or the timeout is negative
     * @throws IllegalStateException if its last call has not ended, this node is closed, or it is a newcomer or has a name
     */
    public CompletableFuture<double[]> allreduce(double[] values, Reduction reduction, Duration timeout) {
        return world.allreduce(values, reduction, timeout);
    }

    /**
     * Asks again how a round ended that this node has entered, as after a {@link FenceUnknownException}. The future ends
     * as that call's would have. It ends as unknown if a later round has completed, or if no decision comes in time.
     *
     * @throws IllegalArgumentException if this node has not entered the round, or the timeout is negative
     * @throws IllegalStateException if this node is closed or at its queue limit, or it is a newcomer or has a name
     */
    public CompletableFuture<Gathered> outcome(long round, Duration timeout) {
        return world.outcome(round, timeout);
    }

    /**
     * Returns how far the open round has come, and who is awaited.
     *
     * @throws IllegalStateException if this node is a newcomer or has a name
     */
    public FenceStatus status() {
        return world.status();
    }

    // Messages

    /**
     * Sends a copy of {@code data} to a daemon of any family, or to a process of one of this family's jobs. Messages
     * from this node to one daemon arrive once and in order (R2). The future completes when that daemon has it.
     *
     * @throws MapException if the maps have no such process
     * @throws IllegalArgumentException if the data is over the limit, or the timeout is negative
     * @throws IllegalStateException if this node is closed or at its queue limit
     */
    public CompletableFuture<Void> send(ProcessName target, int tag, byte[] data, Duration timeout) {
        return calls.confirm(
                () -> "a message to " + target, new Request.Send(target, tag, calls.checked(data)), timeout);
    }

    /**
     * Sends to the daemon of this family that has this id.
     *
     * @throws MapException if the id is negative, or not below the max size
     * @throws IllegalArgumentException if the data is over the limit, or the timeout is negative
     * @throws IllegalStateException if this node is closed or at its queue limit
     */
    public CompletableFuture<Void> send(int node, int tag, byte[] data, Duration timeout) {
        return send(ProcessName.daemon(config.setup().family(), node), tag, data, timeout);
    }

    /**
     * Sends a copy of {@code data} to every daemon, this one too. All deliver broadcasts in the same order (B2). The
     * future completes when every survivor has it.
     *
     * @throws IllegalArgumentException if the data is over the limit, or the timeout is negative
     * @throws IllegalStateException if this node is closed or at its queue limit
     */
    public CompletableFuture<Void> broadcast(int tag, byte[] data, Duration timeout) {
        return broadcastToJob(ProcessName.DAEMONS, tag, data, timeout);
    }

    /**
     * As {@link #broadcast}, but each daemon delivers it once for each of the job's processes that it hosts.
     *
     * @throws MapException if this node knows no such job
     * @throws IllegalArgumentException if the data is over the limit, or the timeout is negative
     * @throws IllegalStateException if this node is closed or at its queue limit
     */
    public CompletableFuture<Void> broadcastToJob(int job, int tag, byte[] data, Duration timeout) {
        return calls.confirm(() -> "a broadcast", new Request.Broadcast(job, tag, calls.checked(data)), timeout);
    }

    /**
     * Sets the one receiver of this tag's messages and broadcasts. Those that came before are handed over first.
     * At the {@linkplain NodeBuilder#inboxLimit inbox limit} the node takes no more, and their senders wait.
     *
     * @throws IllegalStateException if the tag has a receiver, or this node is closed
     */
    public Subscription receive(int tag, Consumer<Delivery> receiver) {
        Objects.requireNonNull(receiver);
        return subscribe(
                "receiver of tag " + tag,
                runtime -> runtime.addReceiver(tag, arrived -> {
                    locked.input(core -> core.consumed(arrived));
                    receiver.accept(new Delivery(arrived));
                }));
    }

    /**
     * From now on no relay can delay a broadcast, such as an order to abort: the root sends to each node. Root only.
     *
     * @throws IllegalStateException if this node is not the root, or is closed
     */
    public void useDirectBroadcasts() {
        requireRoot("use direct broadcasts");
        order(core -> core.useDirectBroadcasts());
    }

    // Groups and jobs

    /**
     * Opens the fence of a group of this family's processes, under a name. Each node that takes part calls this, in any
     * order. A name that is in use for other members is refused.
     *
     * @throws MapException if the maps lack a member
     * @throws IllegalArgumentException if the group is empty, or the timeout is negative
     * @throws IllegalStateException if this node is closed or at its queue limit
     */
    public CompletableFuture<Fence> open(String name, Group group, Duration timeout) {
        return calls.opening("opening '" + name + "'", new Request.Open(name, group), timeout);
    }

    /**
     * Tells every daemon of a job, whose number is at least 1, and opens its fence. A number that is in use for another
     * map is refused. Until a {@linkplain #grow node map} is installed, the map's node i is daemon i.
     *
     * @throws MapException if a rank is on a node that has no daemon
     * @throws IllegalArgumentException if the number is below 1, the map is empty, or the timeout is negative
     * @throws IllegalStateException if this node is closed or at its queue limit
     */
    public CompletableFuture<Fence> launch(int job, ProcessMap map, Duration timeout) {
        return calls.opening("launching job " + checkedJob(job), new Request.Launch(job, map), timeout);
    }

    /**
     * Returns the job's fence, once word of its launch has reached this node.
     *
     * @throws IllegalArgumentException if the number is below 1, or the timeout is negative
     * @throws IllegalStateException if this node is closed or at its queue limit
     */
    public CompletableFuture<Fence> job(int job, Duration timeout) {
        return calls.opening("waiting for job " + checkedJob(job), new Request.AwaitJob(job), timeout);
    }

    /**
     * Returns the process map of a job that this node has heard of.
     *
     * @throws MapException if this node knows no such job
     */
    public ProcessMap processMap(int job) {
        return locked.ask(runtime -> groups(runtime).processMap(job));
    }

    // Views

    /**
     * Waits for the other nodes to call this too, and gives all the same {@link View} of at least {@code min} members (M3).
     * It is made once every survivor has called, or {@code max} of them with the last view's survivors among them. Those that
     * find no place wait on, as spares. If the caller is in the last view, or that has room, its fence ends, so that its
     * members call too. Where callers differ, the highest min and the lowest max count.
     *
     * @throws IllegalArgumentException unless {@code 1 <= min <= max}, or if the timeout is negative
     * @throws IllegalStateException if this node is closed or at its queue limit
     */
    public CompletableFuture<View> regroup(int min, int max, Duration timeout) {
        if (min < 1 || max < min) {
            throw new IllegalArgumentException("a view needs 1 <= min <= max, not min " + min + " and max " + max);
        }
        return calls.regroup(new Request.Regroup(min, max), timeout);
    }

    // Loss and growth

    /** Returns the nodes that have joined and are not known to be lost, in the order of their ids. */
    public List<Member> members() {
        return locked.ask(runtime -> runtime.core().members());
    }

    /** Returns the root's id, as far as this node knows. In a named tree it is the lowest of the members'. */
    public int root() {
        return locked.ask(runtime -> runtime.core().root());
    }

    /** Returns the nodes that can replace the root now. */
    public Ranks standbys() {
        return locked.ask(runtime -> runtime.core().standbys());
    }

    /**
     * Adds a listener that hears once of each node that joins, starting with the present {@link #members}.
     *
     * @throws IllegalStateException if this node is closed
     */
    public Subscription onJoin(Consumer<Member> listener) {
        Objects.requireNonNull(listener);
        return subscribe("join listener", runtime -> runtime.addJoinListener(listener));
    }

    /** Returns the daemons that have joined and are not known to be lost, in order. */
    public Group survivors() {
        Ranks alive =
                locked.ask(runtime -> Ranks.range(0, groups(runtime).size()).minus(runtime.lost()));
        return Group.ofNodes(config.setup().family(), alive);
    }

    /**
     * Adds a listener that hears once of each lost node, starting with those already lost. If it hears of this node, or
     * of a numbered tree's root, this node is out for good.
     *
     * @throws IllegalStateException if this node is closed
     */
    public Subscription onLoss(Consumer<Ranks> listener) {
        Objects.requireNonNull(listener);
        return subscribe("loss listener", runtime -> runtime.addLossListener(listener));
    }

    /**
     * Declares a node lost now, as if it had been silent for the loss timeout. It need not have started. Root only.
     *
     * @throws IllegalArgumentException if the id is the root's, or not below the tree's size
     * @throws IllegalStateException if this node is not the root, or is closed
     */
    public void evict(int node) {
        requireRoot("evict a node");
        if (node < 0 || node == id() || node >= size()) {
            throw new IllegalArgumentException("a tree of " + size() + " has no node " + node + " to evict");
        }
        order(core -> core.evict(node));
    }

    /**
     * Installs a node map at every node, by a launch broadcast. Root only. The map has all daemons that have joined,
     * and any further ones join the tree by it. It must keep the nodes of running jobs at their indices. Start
     * newcomers first: from now on their silence counts as a loss.
     *
     * @throws IllegalArgumentException if the tree cannot have this map, or the timeout is negative
     * @throws IllegalStateException if this node is not the root, is closed or is at its queue limit, or the tree is named
     */
    public CompletableFuture<Void> grow(NodeMap map, Duration timeout) {
        requireNumbered("grows as nodes join, and has no node map");
        requireRoot("grow the tree");
        Ranks newcomers = locked.ask(runtime -> groups(calls.open(runtime)).newcomersOf(map));
        return calls.confirm(
                () -> "a launch broadcast",
                new Request.Grow(map, platform.transport().contacts(newcomers)),
                timeout);
    }

    /**
     * Adds a listener that hears of each node map, starting with the latest. By its first, a newcomer has joined.
     *
     * @throws IllegalStateException if this node is closed
     */
    public Subscription onGrowth(Consumer<NodeMap> listener) {
        Objects.requireNonNull(listener);
        return subscribe("growth listener", runtime -> runtime.addGrowthListener(listener));
    }

    /** Returns the latest node map, or an empty one. */
    public NodeMap nodeMap() {
        return locked.ask(runtime -> groups(runtime).nodeMap());
    }

    /** Returns what this node has done so far, and what waits in it. It can be asked after the close too. */
    public NodeStats stats() {
        return new NodeStats(
                locked.ask(runtime -> runtime.core().counters()),
                platform.executor().waiting(),
                platform.transport().queued());
    }

    /**
     * Leaves the tree for good, which aborts the undecided rounds of this node's groups; closing a numbered tree's root ends the
     * tree. The root first waits until every survivor has the outcome of each round that was decided. A named node waits until
     * the tree has gone on without it, under a new root if need be. A fence call that
     * is still waiting then ends as unknown. Returns when the peers have read what was sent to them, or after the
     * {@linkplain NodeBuilder#closeTimeout close timeout}.
     */
    @Override
    public void close(@GuardSatisfied Node this) {
        beforeClosing.run();
        platform.executor().await(locked.change(runtime -> runtime.close()));
    }

    /** Returns whether the node refuses calls because of {@link #close}. Being declared lost does not close it. */
    public boolean isClosed() {
        return locked.ask(runtime -> runtime.isClosed());
    }

    @Override
    @SuppressWarnings("lock") // The configuration is immutable, so no lock guards it.
    public String toString(@GuardSatisfied Node this) {
        return "node " + config.id() + " of family " + config.setup().family();
    }

    // For NodeBuilder and the simulator

    static Node start(NodeRuntime runtime, Runnable beforeClosing) {
        Node node = new Node(runtime, beforeClosing);
        node.locked.start();
        return node;
    }

    Fence fence(GroupInfo group) {
        return new Fence(calls, group);
    }

    private Subscription subscribe(String what, Function<NodeRuntime, Runnable> adding) {
        Runnable removal = locked.change(runtime -> adding.apply(calls.open(runtime)));
        return new Subscription(what + " at node " + id(), () -> locked.inBackground(unused -> removal.run()));
    }

    private static GroupTable groups(NodeRuntime runtime) {
        return runtime.core().protocols().groups();
    }

    private static int checkedJob(int job) {
        if (job <= ProcessName.DAEMONS) {
            throw new IllegalArgumentException("a job's number is at least 1, not " + job);
        }
        return job;
    }

    private void requireNumbered(String otherwise) {
        if (config.setup().isNamed()) {
            throw new IllegalStateException("a named tree " + otherwise);
        }
    }

    private void requireRoot(String what) {
        if (id() != (config.setup().isNamed() ? root() : Tree.ROOT)) {
            throw new IllegalStateException("only the root can " + what);
        }
    }

    /** For a call that has no future to fail. */
    private void order(Function<NodeCore, List<Output>> input) {
        var unused = locked.change(runtime -> {
            calls.open(runtime);
            locked.input(input);
            return true;
        });
    }
}
