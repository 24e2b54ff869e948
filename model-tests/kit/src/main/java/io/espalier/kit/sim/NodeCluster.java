package io.espalier.kit.sim;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.node.NamedProtocols;
import io.espalier.core.node.NodeConfig;
import io.espalier.core.node.NumberedCore;
import io.espalier.core.node.Output;
import io.espalier.core.node.Timer;
import io.espalier.core.routing.Address;
import io.espalier.core.term.Reply;
import io.espalier.core.term.Voters;
import io.espalier.kit.check.NamedChecker;
import io.espalier.kit.check.NodeChecker;
import io.espalier.kit.check.RunChecker;
import io.espalier.kit.check.Violation;
import io.espalier.kit.sim.Network.Packet;
import io.espalier.node.runtime.UserExecutor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.checkerframework.checker.nullness.qual.MonotonicNonNull;
import org.checkerframework.checker.nullness.qual.Nullable;

/** Real nodes in virtual time, with the guarantees checked on all that they output. Subclasses make the calls. */
public abstract class NodeCluster implements Cluster {
    protected final Simulator simulator;
    protected final List<SimulatedNode> nodes = new ArrayList<>();
    protected final RunChecker checker;

    /** It takes the checker's place in a named tree. */
    protected final NamedChecker named;

    protected final boolean isNamed;

    private final Applicants applicants;
    private final IntFunction<NodeConfig> configs;
    private final NodeConfig rootConfig;
    private final Calls calls;

    /** The processes that have yet to join their root, or, being heads, to meet the other heads. */
    private final List<SimulatedNode> joining = new ArrayList<>();

    /** The root's first process, whose tree is the one that is checked. */
    private @MonotonicNonNull SimulatedNode firstRoot;

    private long lives;

    /** The nodes whose first process has crashed or ended. */
    private Ranks gone = Ranks.of();

    protected NodeCluster(Simulator simulator, IntFunction<NodeConfig> configs) {
        this.simulator = simulator;
        this.configs = configs;
        this.rootConfig = configs.apply(Tree.ROOT);
        this.checker = new RunChecker(simulator.reached);
        this.isNamed = rootConfig.setup().isNamed();
        this.named = new NamedChecker(rootConfig.setup().standbys(), simulator.reached);
        this.applicants = new Applicants(simulator, nodes);
        this.calls = new Calls(VirtualClock.millis(rootConfig.graceNanos()));
    }

    /** Returns an executor that puts the node's callbacks into its queue. */
    protected abstract UserExecutor executorOf(SimulatedNode node);

    /** Sees the outputs of one input. */
    protected abstract void observe(SimulatedNode node, List<Output> outputs);

    protected void started(SimulatedNode node) {}

    protected void beforeMessage(SimulatedNode node) {}

    /** Follows each input to a node that does not come from its own callbacks. */
    protected void afterInput(SimulatedNode node) {}

    /** The first beats arrive before the first step, so that a schedule need not deliver them. */
    @Override
    public void start() {
        if (isNamed) {
            startNamed();
            return;
        }
        for (int index = 0; index < simulator.topology.nodes(); index++) {
            nodes.add(newProcess(index, checker));
        }
        firstRoot = nodes.get(Tree.ROOT);
        nodes.forEach(node -> start(node));
        join();
        simulator.settle();
    }

    /** The nodes join as any others do. */
    private void startNamed() {
        startMember(0, Reply.Welcome.founding(Applicants.cardOf(0, ++lives)));
        IntStream.range(1, simulator.topology.nodes()).forEach(index -> applicants.add(index, ++lives));
        for (int turn = 0; !applicants.isEmpty(); turn++) {
            if (turn > 4 * simulator.topology.nodes()) {
                throw Violation.stuck("OneView", "the tree does not let its first nodes join");
            }
            join();
            simulator.settle();
        }
    }

    private void startMember(int index, Reply.Welcome welcome) {
        // At the start an index may have no process yet. Any other then stands for it, as its id is not the one sought.
        SimulatedTransport transport = new SimulatedTransport(
                index,
                new Address(0, welcome.id()),
                simulator,
                other -> nodes.get(Math.min(other, nodes.size() - 1)).transport,
                () -> {});
        SimulatedNode node =
                new SimulatedNode(this, configs.apply(index).withId(welcome.id()), 0, welcome, transport, null);
        if (index == nodes.size()) {
            nodes.add(node);
        } else {
            nodes.set(index, node);
        }
        simulator.crashed.clear(index);
        node.start();
        started(node);
    }

    private void start(SimulatedNode node) {
        node.start();
        started(node);
        joining.add(node);
    }

    private void join() {
        if (!applicants.isEmpty()) {
            applicants.ask((index, welcome) -> startMember(index, welcome));
        }
        if (!joining.isEmpty()) {
            joining.removeIf(node -> node.transport.isClosed() || (simulator.isRunning(node.index) && join(node)));
        }
    }

    /** Returns whether every root that the node dials at its start has answered. */
    private boolean join(SimulatedNode node) {
        Address self = node.transport.self;
        boolean answered = true;
        for (int family : self.node() == Tree.ROOT ? node.runtime.config().routes() : Ranks.of(self.family())) {
            SimulatedNode root = nodes.get(simulator.topology.index(new Address(family, Tree.ROOT)));
            if (!simulator.isRunning(root.index) || root.transport.isClosed() || node.transport.isCutFrom(root.index)) {
                answered = false;
            } else if (!node.transport.hasMet(root.transport)) {
                dial(node.transport, root);
            }
        }
        return answered;
    }

    private void dial(SimulatedTransport from, SimulatedNode to) {
        from.dial(to.transport, to.protocols().lost());
        afterInput(to);
        if (simulator.isRunning(from.index)) {
            afterInput(nodes.get(from.index));
        }
    }

    private SimulatedNode newProcess(int index, @Nullable RunChecker checkers) {
        SimulatedTransport transport = new SimulatedTransport(
                index,
                simulator.topology.address(index),
                simulator,
                other -> nodes.get(other).transport,
                () -> gone = gone.union(Ranks.of(index)));
        return new SimulatedNode(this, configs.apply(index), ++lives, null, transport, checkers);
    }

    protected void record(SimulatedNode node, List<Output> outputs) {
        NodeChecker own = node.checker;
        // First, so that the step at fault is the last that is told.
        observe(node, outputs);
        if (own != null) {
            own.check(outputs);
        } else if (isNamed) {
            named.check(outputs);
        }
    }

    @Override
    public Calls calls() {
        return calls;
    }

    @Override
    public long patientTimeout() {
        return Duration.ofDays(1).toMillis();
    }

    protected long graceMillis() {
        return VirtualClock.millis(rootConfig.graceNanos());
    }

    @Override
    public Ranks failed() {
        if (isNamed) {
            return nodes.stream().anyMatch(node -> node.isInTree()) ? Ranks.of() : Ranks.range(0, nodes.size());
        }
        return gone.union(lost());
    }

    @Override
    public int root() {
        int id = isNamed ? Voters.rootOf(named.terms.members()) : Tree.ROOT;
        return nodes.stream()
                .filter(node -> node.id() == id)
                .mapToInt(node -> node.index)
                .findFirst()
                .orElse(Tree.ROOT);
    }

    /** In a named tree, that is while nothing else is amiss, and unless it is a root without standbys. */
    @Override
    public boolean canSpare(int index) {
        if (!isNamed) {
            return index != Tree.ROOT;
        }
        return isSettled()
                && simulator.silencedUntil() < simulator.now() - 2 * VirtualClock.millis(rootConfig.heartbeatNanos())
                && (index != root() || named.terms.voters().size() > 1);
    }

    /** Returns whether the members of a named tree's latest term are all in it, and past its handover. */
    protected boolean isAtWork() {
        return nodes.stream()
                        .filter(node -> node.isInTree()
                                && named.terms.termOf(node.id()) == named.terms.term()
                                && !((NamedProtocols) node.protocols()).isPaused())
                        .count()
                == named.terms.members().size();
    }

    /** The same, with nobody about to join or to leave. */
    protected boolean isSettled() {
        return applicants.isEmpty()
                && isAtWork()
                && nodes.stream()
                        .filter(node -> node.isInTree())
                        .allMatch(node -> named.terms.members().contains(node.id()) && !node.runtime.isClosed());
    }

    protected Ranks lost() {
        return firstRoot == null ? Ranks.of() : firstRoot.membership().lost();
    }

    protected boolean isGone(Address daemon) {
        return gone.contains(simulator.topology.index(daemon));
    }

    @Override
    public Ranks suspectable(int node) {
        return !isNamed && node < simulator.topology.setup().maxSize()
                ? nodes.get(node).membership().watched()
                : Ranks.of();
    }

    @Override
    public boolean isResponsive(int node) {
        return simulator.isRunning(node);
    }

    @Override
    public boolean keepsCopiesInOrder() {
        return false;
    }

    @Override
    public Violation explain(RuntimeException problem) {
        return Violation.thrown("NoException", "the node threw " + problem, problem);
    }

    // Steps

    @Override
    public void take(Action action) {
        if (action.verb() == Action.Verb.RESTART) {
            restart(action, action.at(0));
            return;
        }
        SimulatedNode node = nodes.get(action.isNode(0) ? action.at(0) : Tree.ROOT);
        if (action.verb() == Action.Verb.RESUME ? node.isPaused : simulator.isRunning(node.index)) {
            take(action, node);
            if (simulator.isRunning(node.index)) {
                afterInput(node);
            }
        }
    }

    /** The node is running, and is the root if the step names none. */
    protected void take(Action action, SimulatedNode node) {
        boolean isIn = !node.transport.isClosed();
        switch (action.verb()) {
            case TICK -> {
                if (isIn && simulator.begin(action)) {
                    tickEarly(node);
                }
            }
            case SUSPECT -> {
                if (suspectable(node.index).contains(action.at(1))
                        && (gone.contains(action.at(1))
                                ? simulator.begin(action)
                                : simulator.begin(action, Fault.SUSPECT))) {
                    node.runtime.perform(((NumberedCore) node.runtime.core()).suspect(action.at(1)));
                }
            }
            case PAUSE -> node.isPaused = node.isPaused || simulator.begin(action, Fault.SLOW_RECEIVER);
            case RESUME -> node.isPaused = !simulator.begin(action);
            default -> {} // The others are for another kind of cluster.
        }
    }

    protected void tickEarly(SimulatedNode node) {
        node.clock.fire(Timer.HEARTBEAT);
    }

    private void restart(Action action, int index) {
        if (!simulator.frozen.get(index) && mayStop(index) && simulator.begin(action, Fault.RESTART)) {
            simulator.crash(index);
            if (isNamed) {
                // It counts as crashed until the tree has welcomed it.
                nodes.get(index).transport.isKilled = true;
                applicants.add(index, ++lives);
            } else {
                simulator.crashed.clear(index);
                nodes.set(index, newProcess(index, null));
                start(nodes.get(index));
            }
            join();
        }
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // It must be the very process that the message was sent to.
    public boolean deliver(Packet packet) {
        SimulatedTransport.Content content = (SimulatedTransport.Content) packet.content();
        SimulatedNode node = nodes.get(packet.to());
        if (node.transport != content.receiver() || node.transport.isClosed() || !connects(content.sender(), node)) {
            return false;
        }
        beforeMessage(node);
        NodeChecker own = node.checker;
        if (own != null) {
            own.receiving(node.transport.peerNumber(content.sender()), content.envelope(), packet.isCopy());
        }
        node.transport.deliver(content);
        afterInput(node);
        return true;
    }

    /** A handshake takes no time, and comes just before the first message. */
    private boolean connects(SimulatedTransport from, SimulatedNode to) {
        if (!from.hasMet(to.transport)) {
            dial(from, to);
        }
        return from.hasMet(to.transport);
    }

    @Override
    public void crash(int index) {
        var unused = nodes.get(index).transport.close(Duration.ZERO);
        nodes.get(index).clock.stop();
    }

    // Time

    @Override
    public long nextTimer() {
        long next = VirtualClock.NEVER;
        for (SimulatedNode node : nodes) {
            next = simulator.isRunning(node.index) ? Math.min(next, node.clock.next()) : next;
        }
        return next;
    }

    @Override
    public void fireTimers() {
        join();
        for (SimulatedNode node : nodes) {
            if (node.clock.next() <= simulator.now() && simulator.isRunning(node.index)) {
                node.clock.fireDue();
                afterInput(node);
            }
        }
    }

    @Override
    public void heal() {
        for (SimulatedNode node : nodes) {
            node.isPaused = false;
            if (simulator.isRunning(node.index)) {
                afterInput(node);
            }
        }
    }

    /**
     * Returns how long a sound network may need to come to rest. Word of a loss may take a heartbeat for each level, up
     * and down, and a round whose messages were lost a few more. Each loss may have to be found by silence, and found
     * again by the neighbours that take over.
     */
    protected long recoveryMillis(long rounds, int lossesToCome) {
        long heartbeat = VirtualClock.millis(rootConfig.heartbeatNanos());
        long detection = VirtualClock.millis(rootConfig.lossTimeoutNanos()) + graceMillis() + 2 * heartbeat;
        return heartbeat * (4L * nodes.size() + 2 * rounds + 16) + detection * (2L * gone.size() + lossesToCome);
    }
}
