package io.espalier.kit.sim;

import io.espalier.core.Group;
import io.espalier.core.NodeMap;
import io.espalier.core.ProcessMap;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.machine.Effect;
import io.espalier.core.node.CallId;
import io.espalier.core.node.GroupInfo;
import io.espalier.core.node.GroupTable;
import io.espalier.core.node.Output;
import io.espalier.core.node.Setup;
import io.espalier.core.node.Step;
import io.espalier.core.node.Timer;
import io.espalier.kit.check.Violation;
import io.espalier.kit.sim.Action.Verb;
import io.espalier.node.Fence;
import io.espalier.node.runtime.NodeAccess;
import io.espalier.node.runtime.UserExecutor;
import io.espalier.node.wire.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Real nodes whose calls are a schedule's steps. They go through the public API, as a user's would. */
final class ScheduledCluster extends NodeCluster {
    private static final String NAMED = "group ";

    private final List<ScheduledUser> users = new ArrayList<>();

    private final List<ScheduledUser.Sent> allSent = new ArrayList<>();

    /** The timer of the root's latest inquiry in each group. */
    private final Map<Long, Timer> inquiries = new HashMap<>();

    /** By group and round, the last step that entered it for a reduction. */
    private final Map<List<Long>, Action> reductions = new HashMap<>();

    private final Promises promises;
    private long lastTime;
    private long owedSince;

    ScheduledCluster(Simulator simulator) {
        super(simulator, index -> simulator.topology.config(index));
        this.promises = new Promises(simulator, nodes);
    }

    @Override
    public void start() {
        addCallers(simulator.topology.config(Tree.ROOT).world());
        super.start();
    }

    @Override
    protected void started(SimulatedNode node) {
        users.get(node.index).subscribe();
    }

    @Override
    protected UserExecutor executorOf(SimulatedNode node) {
        ScheduledUser user = new ScheduledUser(simulator, calls(), allSent, node);
        if (node.index < users.size()) {
            users.set(node.index, user);
        } else {
            users.add(user);
        }
        return user;
    }

    @Override
    protected void observe(SimulatedNode node, List<Output> outputs) {
        ScheduledUser user = users.get(node.index);
        boolean isTraced =
                node.checker != null && node.index < simulator.topology.setup().maxSize();
        for (Output output : outputs) {
            if (output instanceof Step step && isTraced) {
                simulator.observer.step(step);
                if (node.index == Tree.ROOT && step.protocol() == Step.Protocol.BROADCAST) {
                    step.effects().forEach(effect -> noteOpening(node, effect));
                } else if (step.protocol() == Step.Protocol.FENCE) {
                    promises.fenceStepped(node, step, lost());
                }
            } else if (output instanceof Output.Send send) {
                promises.sent(node, send);
            } else if (output instanceof Output.Lost && isTraced && node.index == Tree.ROOT) {
                promises.declared(lost());
            } else if (output instanceof Output.SetTimer set && set.timer().kind() == Timer.Kind.INQUIRY) {
                inquiries.put(set.timer().group(), set.timer());
            }
            user.observe(output);
        }
    }

    private void noteOpening(SimulatedNode root, Effect effect) {
        if (effect instanceof Broadcast.Deliver deliver) {
            root.protocols().groups().group(deliver.number()).ifPresent(group -> addCallers(group));
        }
    }

    private void addCallers(GroupInfo group) {
        int number =
                group.name().startsWith(NAMED) ? Integer.parseInt(group.name().substring(NAMED.length())) : group.job();
        List<Integer> homes = IntStream.range(0, group.roster().size())
                .<Integer>mapToObj(member -> group.roster().home(member))
                .toList();
        calls().addGroup(group.id(), number, group.name(), homes);
    }

    @Override
    protected void afterInput(SimulatedNode node) {
        users.get(node.index).runCallbacks();
    }

    @Override
    protected void beforeMessage(SimulatedNode node) {
        users.get(node.index).beforeMessage();
    }

    @Override
    public void crash(int index) {
        promises.crashed(index);
        super.crash(index);
    }

    @Override
    protected void tickEarly(SimulatedNode node) {
        promises.tickedEarly(node.index);
        super.tickEarly(node);
    }

    /** A root that is closing takes no more work, though it is still in the tree. */
    @Override
    public Ranks failed() {
        return super.failed().union(promises.closed());
    }

    // Steps

    @Override
    protected void take(Action action, SimulatedNode node) {
        if (node.runtime.isClosed()) {
            super.take(action, node);
            return;
        }
        switch (action.verb()) {
            case ENTER, REDUCE, CANCEL, DEADLINE, EXPIRE ->
                caller(node, action).ifPresent(caller -> call(action, node, caller));
            case CONCLUDE ->
                group(node, action.at(0))
                        .map(group -> inquiries.get(group.id()))
                        .filter(inquiry -> simulator.begin(action, Fault.TIMEOUT))
                        .ifPresent(inquiry -> node.clock.fire(inquiry));
            case LEAVE -> {
                if (simulator.begin(action, Fault.LEAVE)) {
                    promises.closing(node, calls().waiting());
                    users.get(node.index).close();
                }
            }
            case USE_DIRECT_BROADCASTS -> {
                if (!node.transport.isClosed() && simulator.begin(action)) {
                    node.node().useDirectBroadcasts();
                }
            }
            case GROW -> grow(action, node, action.at(0));
            case SEND, BROADCAST, LAUNCH, OPEN, RELEASE -> {
                if (action.nodes().stream().allMatch(named -> knows(node, named))) {
                    request(action, node);
                }
            }
            default -> super.take(action, node);
        }
    }

    /** A node asks only for what it knows to exist, since anything else is refused at the call. */
    private boolean knows(SimulatedNode node, int index) {
        int firstFamily = simulator.topology.setup().maxSize();
        SimulatedNode informant = node.index < firstFamily ? node : nodes.get(Tree.ROOT);
        return index >= firstFamily || index < informant.protocols().groups().size();
    }

    /** Number 0 is the nodes that the tree started with. Only the first family has fences. */
    private Optional<GroupInfo> group(SimulatedNode node, int number) {
        if (node.index >= simulator.topology.setup().maxSize()) {
            return Optional.empty();
        }
        GroupTable groups = node.protocols().groups();
        return number == 0
                ? Optional.of(node.runtime.config().world())
                : groups.findJob(number).or(() -> groups.findNamed(NAMED + number));
    }

    private Optional<Caller> caller(SimulatedNode node, Action action) {
        return group(node, action.at(1))
                .map(group -> calls().members(group.id()))
                .filter(members -> action.at(2) < members.size() && node.checker != null)
                .map(members -> members.get(action.at(2)))
                .filter(caller -> caller.node == node.index);
    }

    private void call(Action action, SimulatedNode node, Caller caller) {
        if (action.verb() == Verb.ENTER) {
            if (!caller.waiting
                    && (action.at(3) < Topology.LARGE_BYTES
                            ? simulator.begin(action)
                            : simulator.begin(action, Fault.OVERFLOW))) {
                gather(caller, action.at(3), simulator.timeout());
            }
            return;
        } else if (action.verb() == Verb.REDUCE) {
            if (!caller.waiting && simulator.begin(action)) {
                reductions.put(List.of(caller.group.id(), caller.round + 1), action);
                reduce(caller, action, simulator.timeout());
            }
            return;
        }
        // A timer or cancel may be for an earlier round, whose end it has lost the race with.
        CallId call = new CallId(caller.group.id(), caller.member, caller.round - action.at(3));
        boolean current = action.at(3) == 0 && caller.waiting;
        if (call.round() < 1) {
            return;
        } else if (action.verb() == Verb.CANCEL) {
            if (simulator.begin(action, Fault.CANCEL)) {
                users.get(node.index).cancel(caller, call);
            }
            return;
        }
        boolean expires = action.verb() == Verb.EXPIRE;
        if ((!current || caller.overdue == expires) && simulator.begin(action, Fault.TIMEOUT)) {
            if (current) {
                caller.overdue = true;
                calls().setDeadline(caller, simulator.now() - (expires ? graceMillis() : 0));
            }
            node.clock.fire(expires ? Timer.grace(call) : Timer.deadline(call));
            afterInput(node);
            calls().requireEnded(simulator.now(), index -> isResponsive(index));
        }
    }

    @Override
    public boolean mayEnter(Caller caller) {
        SimulatedNode node = nodes.get(caller.node);
        return simulator.isRunning(node.index)
                && node.checker != null
                && !node.runtime.isClosed()
                && node.protocols().fences().of(caller.group.id()).isPresent();
    }

    /** A member that catches up joins the reduction that others have begun. */
    @Override
    public void enter(Caller caller, int bytes, long timeout) {
        Action begun = reductions.isEmpty() ? null : reductions.get(List.of(caller.group.id(), caller.round + 1));
        if (begun == null) {
            gather(caller, bytes, timeout);
        } else {
            reduce(caller, begun, timeout);
        }
    }

    private void reduce(Caller caller, Action step, long timeout) {
        users.get(caller.node).reduce(caller, fenceOf(caller), step.at(3), Wire.OPERATIONS.get(step.at(4)), timeout);
        afterInput(nodes.get(caller.node));
    }

    private void gather(Caller caller, int bytes, long timeout) {
        users.get(caller.node).enter(caller, fenceOf(caller), bytes, timeout);
        afterInput(nodes.get(caller.node));
    }

    private Fence fenceOf(Caller caller) {
        SimulatedNode node = nodes.get(caller.node);
        GroupInfo group = node.protocols()
                .groups()
                .group(caller.group.id())
                .orElseGet(() -> node.runtime.config().world());
        return NodeAccess.get().fence(node.node(), group);
    }

    private void grow(Action action, SimulatedNode root, int size) {
        Setup setup = simulator.topology.setup();
        if (size > root.protocols().groups().size()
                && size <= setup.maxSize()
                && setup.growsInPlace(size)
                && simulator.begin(action)) {
            NodeMap.Builder map = NodeMap.builder(0);
            IntStream.range(0, size).forEach(node -> map.add("n" + node, node, "any"));
            users.get(root.index).request("growth", (node, timeout) -> node.grow(map.build(), timeout));
        }
    }

    private void request(Action action, SimulatedNode origin) {
        ScheduledUser user = users.get(origin.index);
        int number = action.at(1);
        boolean isGroup = number > 0
                && action.nodes().stream()
                        .allMatch(node -> node < simulator.topology.setup().maxSize());
        if (action.verb() == Verb.SEND && simulator.begin(action)) {
            user.send(simulator.topology.address(action.at(1)).name());
        } else if (action.verb() == Verb.BROADCAST && simulator.begin(action)) {
            user.send(null);
        } else if (action.verb() == Verb.LAUNCH && isGroup && simulator.begin(action)) {
            ProcessMap map =
                    ProcessMap.of(action.homes().stream().mapToInt(home -> home).toArray());
            user.request("launch", (node, timeout) -> node.launch(number, map, timeout));
        } else if (action.verb() == Verb.OPEN && isGroup && simulator.begin(action)) {
            Group members = Group.of(action.homes().stream()
                    .distinct()
                    .<ProcessName>map(home -> ProcessName.daemon(0, home))
                    .toList());
            user.request("opening", (node, timeout) -> node.open(NAMED + number, members, timeout));
        } else if (action.verb() == Verb.RELEASE && isGroup && origin.checker != null) {
            group(origin, number)
                    .filter(group -> simulator.begin(action))
                    .ifPresent(group -> user.request(
                            "release",
                            (node, timeout) ->
                                    NodeAccess.get().fence(node, group).release(timeout)));
        }
    }

    // Time and healing

    @Override
    public void fireTimers() {
        if (simulator.now() > lastTime) {
            lastTime = simulator.now();
            promises.timePasses();
        }
        super.fireTimers();
    }

    @Override
    public void timePassed() {
        for (ScheduledUser user : users) {
            user.requireAnswers();
        }
    }

    /** A node that closes says so, which spares the others the loss timeout. */
    @Override
    public void heal() {
        super.heal();
        simulator.settle();
        owedSince = simulator.now();
        Ranks unnoticed = promises.closed()
                .filter(node -> node < simulator.topology.setup().size())
                .minus(lost());
        if (!unnoticed.isEmpty()
                && !failed().contains(Tree.ROOT)
                && simulator.struck.stream().noneMatch(fault -> fault.silences())) {
            throw Violation.stuck(
                    "LossIsLearned",
                    "the root does not know that " + unnoticed + " closed, though every message has arrived");
        }
    }

    @Override
    public boolean progress() {
        return false;
    }

    @Override
    public Optional<Obligation> owed() {
        Optional<Violation> owed = promises.owed()
                .or(() -> checker.membershipOwed(daemon -> isGone(daemon)))
                .or(() -> checker.deliveriesOwed(daemon -> isGone(daemon)))
                .or(() -> nodes.stream()
                        .filter(node -> !isGone(simulator.topology.address(node.index)))
                        .flatMap(node -> users.get(node.index).owed().stream())
                        .findFirst())
                .or(() -> calls().waiting().stream()
                        .findFirst()
                        .map(caller -> Violation.stuck("Recovery", caller.describeWait() + ", and always will")))
                .or(() -> checker.decisionsOwed(daemon -> isGone(daemon)));
        if (owed.isEmpty()) {
            owedSince = simulator.now();
            return Optional.empty();
        }
        long rounds = calls().groups().stream()
                .mapToLong(group -> group.lastRound())
                .max()
                .orElse(0);
        return Optional.of(new Obligation(owedSince + recoveryMillis(rounds, 0), () -> owed.orElseThrow()));
    }

    /** Before that, even a run with no fault may need a heartbeat, as when a limit was passed. */
    @Override
    public boolean mustNeedNoTimer(boolean isLastRound) {
        return isLastRound;
    }
}
