package io.espalier.node;

import io.espalier.core.Group;
import io.espalier.core.MapException;
import io.espalier.core.NodeMap;
import io.espalier.core.ProcessMap;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.daemon.Daemon;
import io.espalier.core.daemon.Envelope;
import io.espalier.core.daemon.Event;
import io.espalier.core.daemon.Listing;
import io.espalier.core.machine.Payload;
import io.espalier.node.FenceCalls.Call;
import io.espalier.node.FenceCalls.Seat;
import io.espalier.node.Requests.Request;
import io.espalier.node.transport.Transport;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import org.checkerframework.checker.lock.qual.GuardedBy;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * One daemon's place in a tree of nodes that synchronise by fences, and exchange messages and broadcasts.
 *
 * <p>A node's n-th call of {@link #barrier} or {@link #allgather} enters round n, whatever became of the calls before.
 * A call ends by its timeout plus the {@linkplain NodeBuilder#grace grace period}: with a result, a {@link
 * FenceAbortedException} or a {@link FenceUnknownException}. Cancelling its future asks the root to abort the round,
 * which may be too late to stop the others from completing it.
 *
 * <p>Every other future ends by its timeout, and fails with a {@link DeliveryException}. Data over the limit is an
 * {@link IllegalArgumentException} at the call, and so is a name that the maps lack, as a {@link MapException}. A call
 * on a closed node is an {@link IllegalStateException}.
 *
 * <p>All methods are thread-safe. Dependent actions and listeners run in order on one thread of the node's, with no
 * lock held. An action that blocks there holds up later ones, but not the protocols. Waiting there for a node's future
 * is an {@link IllegalStateException}.
 */
public final class Node implements AutoCloseable {
    private final Settings settings;
    private final Listing world;
    private final Transport transport;
    private final Scheduler scheduler;

    private final Object lock = new Object();
    private final @GuardedBy("lock") State state;

    /** The Lock Checker guards the reading of a field, so every way to the driver is checked. */
    private static final class State {
        final Driver driver;

        State(Driver driver) {
            this.driver = driver;
        }
    }

    Node(Settings settings, Transport transport, Scheduler scheduler, @Nullable TraceFile trace) {
        this.settings = settings;
        this.world = settings.world();
        this.transport = transport;
        this.scheduler = scheduler;
        this.state = new State(new Driver(settings, transport, scheduler::callBack, trace));
    }

    /**
     * Returns a builder for node {@code id} of a tree that starts with {@code size} nodes. Ids count from 0, and node 0
     * is the root. An id from {@code size} on is a newcomer's, and needs a {@linkplain NodeBuilder#maxSize max size}.
     */
    public static NodeBuilder builder(int id, int size) {
        return new NodeBuilder(id, size);
    }

    /** Returns this node's id, which is its daemon's rank and its position in results. */
    public int id() {
        return settings.id();
    }

    /** Returns the name of this node's daemon. */
    public ProcessName name() {
        return ProcessName.daemon(settings.setup().family(), id());
    }

    /** Returns the number of nodes that have joined, lost ones included. */
    public int size() {
        return ask(driver -> driver.directory().size());
    }

    /** Returns which transport leads straight to that node of this family, and why. It dials nobody. */
    public TransportChoice transportTo(int node) {
        if (node < 0 || node >= settings.setup().maxSize() || node == id()) {
            throw new IllegalArgumentException("node " + id() + " has no peer " + node);
        }
        return new TransportChoice(transport.choice(node));
    }

    // The fence of the first nodes

    /** Enters the next round. The future completes once every node that the tree started with has entered it. */
    public CompletableFuture<Void> barrier(Duration timeout) {
        return new Fence(this, world).barrier(timeout);
    }

    /** Enters the next round with a copy of {@code payload}. The future completes with those nodes' payloads. */
    public CompletableFuture<Gathered> allgather(byte[] payload, Duration timeout) {
        return new Fence(this, world).allgather(payload, timeout);
    }

    /** Returns how far the open round has come, and who is awaited. */
    public FenceStatus status() {
        return status(world);
    }

    // Messages

    /**
     * Sends a copy of {@code data} to a daemon of any family, or to a process of one of this family's jobs. Messages
     * from this node to one daemon arrive once and in order (R2). The future completes when that daemon has it.
     */
    public CompletableFuture<Void> send(ProcessName target, int tag, byte[] data, Duration timeout) {
        Payload payload = checked(data);
        return request(
                "a message to " + target,
                data.length,
                timeout,
                (daemon, ticket) -> daemon.send(ticket, target, tag, payload));
    }

    /** Sends to the daemon of this family that has this id. */
    public CompletableFuture<Void> send(int node, int tag, byte[] data, Duration timeout) {
        return send(ProcessName.daemon(settings.setup().family(), node), tag, data, timeout);
    }

    /**
     * Sends a copy of {@code data} to every daemon, this one too. All deliver broadcasts in the same order (B2). The
     * future completes when every survivor has it.
     */
    public CompletableFuture<Void> broadcast(int tag, byte[] data, Duration timeout) {
        return broadcastToJob(ProcessName.DAEMONS, tag, data, timeout);
    }

    /** As {@link #broadcast}, but each daemon delivers it once for each of the job's processes that it hosts. */
    public CompletableFuture<Void> broadcastToJob(int job, int tag, byte[] data, Duration timeout) {
        Payload payload = checked(data);
        return request(
                "a broadcast", data.length, timeout, (daemon, ticket) -> daemon.broadcast(ticket, job, tag, payload));
    }

    /**
     * Sets the one receiver of this tag's messages and broadcasts. Those that came before are handed over first.
     * At the {@linkplain NodeBuilder#inboxLimit inbox limit} the node takes no more, and their senders wait.
     */
    public Subscription receive(int tag, Consumer<Delivery> receiver) {
        Objects.requireNonNull(receiver);
        return subscribe(listeners -> listeners.addReceiver(tag, receiver));
    }

    /** From now on no relay can delay a broadcast, such as an order to abort: the root sends to each node. Root only. */
    public void useDirectBroadcasts() {
        requireRoot("use direct broadcasts");
        act(Driver::hurry);
    }

    // Groups and jobs

    /**
     * Opens the fence of a group of this family's processes, under a name. Each node that takes part calls this, in any
     * order. A name that is in use for other members is refused.
     */
    public CompletableFuture<Fence> open(String name, Group group, Duration timeout) {
        Request<Fence> request = opening("opening '" + name + "'");
        submit(
                request,
                timeout,
                (daemon, ticket) -> daemon.open(
                        ticket, ProcessName.DAEMONS, daemon.directory().opening(name, group)));
        return request.future();
    }

    /**
     * Tells every daemon of a job, whose number is at least 1, and opens its fence. A number that is in use for another
     * map is refused. Until a {@linkplain #grow node map} is installed, the map's node i is daemon i.
     */
    public CompletableFuture<Fence> launch(int job, ProcessMap map, Duration timeout) {
        Request<Fence> request = opening("launching job " + checkedJob(job));
        submit(
                request,
                timeout,
                (daemon, ticket) -> daemon.open(ticket, job, daemon.directory().launching(map)));
        return request.future();
    }

    /** Returns the job's fence, once word of its launch has reached this node. */
    public CompletableFuture<Fence> job(int job, Duration timeout) {
        Request<Fence> request = opening("waiting for job " + checkedJob(job));
        act(driver -> driver.awaitJob(request, job, checked(timeout)));
        return request.future();
    }

    /** Returns the process map of a job that this node has heard of. */
    public ProcessMap processMap(int job) {
        return ask(driver -> driver.directory().processMap(job));
    }

    // Loss and growth

    /** Returns the daemons that have joined and are not known to be lost, in order. */
    public Group survivors() {
        return ask(driver ->
                Group.of(Ranks.range(0, driver.directory().size())
                        .minus(driver.listeners().lost())
                        .stream()
                        .mapToObj(node -> ProcessName.daemon(settings.setup().family(), node))
                        .toList()));
    }

    /**
     * Adds a listener that hears once of each lost node, starting with those already lost. If it hears of this node or
     * of the root, this node is out for good.
     */
    public Subscription onLoss(Consumer<Ranks> listener) {
        Objects.requireNonNull(listener);
        return subscribe(listeners -> listeners.addLossListener(listener));
    }

    /**
     * Installs a node map at every node, by a launch broadcast. Root only. The map has all daemons that have joined,
     * and any further ones join the tree by it. It must keep the nodes of running jobs at their indices. Start
     * newcomers first: from now on their silence counts as a loss.
     */
    public CompletableFuture<Void> grow(NodeMap map, Duration timeout) {
        requireRoot("grow the tree");
        Request<Void> request = confirming("a launch broadcast", 0);
        act(driver -> driver.grow(request, map, checked(timeout)));
        return request.future();
    }

    /** Adds a listener that hears of each node map, starting with the latest. By its first, a newcomer has joined. */
    public Subscription onGrowth(Consumer<NodeMap> listener) {
        Objects.requireNonNull(listener);
        return subscribe(listeners -> listeners.addGrowthListener(listener));
    }

    /** Returns the latest node map, or an empty one. */
    public NodeMap nodeMap() {
        return ask(driver -> driver.directory().nodeMap());
    }

    /**
     * Leaves the tree for good, which aborts the undecided rounds of this node's groups; closing the root ends the
     * tree. A waiting fence call ends as unknown. Returns when the peers have read what was sent to them, or after the
     * {@linkplain NodeBuilder#closeTimeout close timeout}.
     */
    @Override
    public void close(@GuardSatisfied Node this) {
        settings.beforeClosing().run();
        synchronized (lock) {
            state.driver.close();
        }
        scheduler.shutDown();
        transport.close(settings.closeTimeout()).join();
    }

    /** Returns whether the node refuses calls because of {@link #close}. Being declared lost does not close it. */
    public boolean isClosed() {
        return ask(Driver::isClosed);
    }

    // For Fence and NodeBuilder

    <T> CompletableFuture<T> enter(
            Listing group, int member, byte[] data, Duration timeout, Function<Gathered, T> result) {
        Payload payload = checked(data);
        return ask(driver -> {
            long round = driver.open().fence(group).roundOf(member) + 1;
            Seat seat = new Seat(group.id(), member);
            NodeFuture<T> future = new NodeFuture<>(() -> inBackground(later -> later.cancel(seat, round)));
            driver.enter(new Call<>(group, member, round, future, result), payload, checked(timeout));
            return future;
        });
    }

    FenceStatus status(Listing group) {
        return ask(driver -> new FenceStatus(driver.fence(group).progress()));
    }

    CompletableFuture<Void> release(Listing group, Duration timeout) {
        return request(
                "releasing '" + group.name() + "'", 0, timeout, (daemon, ticket) -> daemon.release(ticket, group.id()));
    }

    void start() {
        act(driver -> driver.setTimers(this::schedule));
        transport.start(new Transport.Listener() {
            @Override
            public void onMessage(int from, Envelope envelope) {
                inBackground(driver -> driver.receive(from, envelope));
            }

            @Override
            public void onBytes(int from) {
                inBackground(driver -> driver.heard(from));
            }
        });
        act(Driver::tick);
    }

    private CompletableFuture<Void> request(
            String what, int bytes, Duration timeout, BiFunction<Daemon, Long, List<Event>> input) {
        Request<Void> request = confirming(what, bytes);
        submit(request, timeout, input);
        return request.future();
    }

    private void submit(Request<?> request, Duration timeout, BiFunction<Daemon, Long, List<Event>> input) {
        act(driver -> driver.request(request, checked(timeout), input));
    }

    private Subscription subscribe(Function<Listeners, Runnable> adding) {
        Runnable removal = ask(driver -> adding.apply(driver.open().listeners()));
        return new Subscription(() -> inBackground(unused -> removal.run()));
    }

    private static Request<Void> confirming(String what, int bytes) {
        return new Request<Void>(what, bytes, new NodeFuture<>(), unused -> null);
    }

    private Request<Fence> opening(String what) {
        return new Request<>(
                what,
                0,
                new NodeFuture<>(),
                listing -> new Fence(
                        this,
                        listing.orElseThrow(() -> new DeliveryException(
                                what, DeliveryException.RELEASED, "another node has released it since"))));
    }

    private Payload checked(byte[] data) {
        if (data.length > settings.payloadLimit()) {
            throw new IllegalArgumentException(
                    "a payload of " + data.length + " bytes is over the payload limit of " + settings.payloadLimit());
        }
        return Payload.copyOf(data);
    }

    private static Duration checked(Duration timeout) {
        if (timeout.isNegative()) {
            throw new IllegalArgumentException("the timeout is negative: " + timeout);
        }
        return timeout;
    }

    private static int checkedJob(int job) {
        if (job <= ProcessName.DAEMONS) {
            throw new IllegalArgumentException("a job's number is at least 1, not " + job);
        }
        return job;
    }

    private void requireRoot(String what) {
        if (id() != Tree.ROOT) {
            throw new IllegalStateException("only the root can " + what);
        }
    }

    private Future<?> schedule(Duration delay, Consumer<Driver> task) {
        return scheduler.schedule(delay, () -> inBackground(task));
    }

    private <T> T ask(Function<Driver, T> question) {
        synchronized (lock) {
            return question.apply(state.driver);
        }
    }

    private void act(Consumer<Driver> task) {
        synchronized (lock) {
            task.accept(state.driver.open());
        }
    }

    private void inBackground(Consumer<Driver> task) {
        synchronized (lock) {
            state.driver.run(task);
        }
    }
}
