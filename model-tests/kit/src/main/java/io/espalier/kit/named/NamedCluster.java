package io.espalier.kit.named;

import io.espalier.core.Member;
import io.espalier.core.Ranks;
import io.espalier.core.node.Output;
import io.espalier.core.node.Step;
import io.espalier.kit.check.Violation;
import io.espalier.kit.sim.Action;
import io.espalier.kit.sim.Caller;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.NodeCluster;
import io.espalier.kit.sim.SimulatedExecutor;
import io.espalier.kit.sim.SimulatedNode;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.sim.Topology;
import io.espalier.node.View;
import io.espalier.node.runtime.UserExecutor;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Real nodes of a named tree, whose calls come from the schedule. A step names a process by its index, and not its id. */
public final class NamedCluster extends NodeCluster {
    private final Map<Integer, Worker> workers = new TreeMap<>();
    private final Map<Long, List<Member>> views = new HashMap<>();
    private final Survival survival;
    private final LastWork lastWork;
    private boolean isHealing;

    @SuppressWarnings("nullness:method.invocation") // No view comes before the start.
    public NamedCluster(Simulator simulator) {
        super(simulator, index -> simulator.topology.config(index));
        this.survival = new Survival(named.terms, Topology.NAMED_LOSS_MILLIS);
        this.lastWork = new LastWork(view -> onView(view));
    }

    @Override
    protected UserExecutor executorOf(SimulatedNode node) {
        return new SimulatedExecutor(node) {
            @Override
            public void log(System.Logger.Level level, String message) {
                super.log(level, message);
                simulator.observer.say(node.index, message.replaceFirst("^node", "id"));
            }
        };
    }

    @Override
    protected void observe(SimulatedNode node, List<Output> outputs) {
        for (Output output : outputs) {
            if (output instanceof Step step) {
                simulator.observer.step(step);
            } else if (output instanceof Output.CloseNetwork) {
                survival.onEnd(node.id());
            }
        }
    }

    @Override
    protected void started(SimulatedNode node) {
        workers.put(
                node.index,
                new Worker(node, what -> simulator.observer.say(node.index, "id " + node.id() + " " + what)));
        afterInput(node);
    }

    @Override
    protected void afterInput(SimulatedNode node) {
        while (node.hasCallbackToRun()) {
            node.nextCallback().run();
        }
    }

    private void onView(View view) {
        if (!views.computeIfAbsent(view.number(), unused -> view.members()).equals(view.members())) {
            throw new Violation("OneView", "two nodes get other members as view " + view.number());
        }
    }

    // Steps

    @Override
    public void beforeStep(Action action) {
        if (action.nodes().isEmpty()) {
            survival.beforeStep(action, 0, false, simulator.now());
        } else if (action.verb().harmsLinksOrNodes()) {
            survival.beforeStep(action, nodes.get(action.at(0)).id(), canSpare(action.at(0)), simulator.now());
        }
    }

    @Override
    protected void take(Action action, SimulatedNode node) {
        Worker worker = workers.get(node.index);
        if (worker == null || worker.node.isClosed()) {
            return;
        }
        Duration timeout = Duration.ofMillis(simulator.timeout());
        Runnable call = switch (action.verb()) {
            case REGROUP ->
                () -> worker.regroup(
                        Math.max(1, action.at(1)),
                        Math.max(1, Math.max(action.at(1), action.at(2))),
                        timeout,
                        view -> onView(view));
            case OPEN -> () -> worker.open(Math.max(1, action.at(1)), idsOf(action.homes()), timeout);
            case RELEASE -> () -> worker.release(action.at(1), timeout);
            case ENTER -> () -> worker.enter(action.at(1), timeout);
            case SEND -> () -> worker.send(nodes.get(action.at(1)).id(), timeout);
            case BROADCAST -> () -> worker.broadcast(timeout);
            default -> null;
        };
        if (call != null && simulator.begin(action)) {
            call.run();
        } else if (action.verb() == Action.Verb.CANCEL && simulator.begin(action, Fault.CANCEL)) {
            worker.cancel(action.at(1));
        } else if (action.verb() == Action.Verb.LEAVE && simulator.begin(action, Fault.LEAVE)) {
            worker.node.close();
        } else if (action.verb() == Action.Verb.FIRE && simulator.begin(action, Fault.TIMEOUT)) {
            node.clock.fireNextTimeout();
        } else if (action.verb() == Action.Verb.PAUSE || action.verb() == Action.Verb.RESUME) {
            super.take(action, node);
        }
    }

    private Ranks idsOf(List<Integer> indices) {
        return Ranks.of(indices.stream().mapToInt(index -> nodes.get(index).id()));
    }

    @Override
    public boolean mayEnter(Caller caller) {
        return false;
    }

    @Override
    public void enter(Caller caller, int bytes, long timeout) {
        throw new IllegalStateException("the workers make their own calls");
    }

    @Override
    public void timePassed() {
        survival.timePassed(simulator.now(), isAtWork());
    }

    // Healing

    @Override
    public void heal() {
        isHealing = true;
        survival.onRecovery();
        super.heal();
    }

    private List<Worker> survivors() {
        return workers.values().stream()
                .filter(worker -> simulator.isRunning(worker.process.index) && worker.process.isInTree())
                .toList();
    }

    @Override
    public boolean progress() {
        boolean any = isHealing && isSettled() && lastWork.advance(survivors(), simulator.now());
        survivors().forEach(worker -> afterInput(worker.process));
        return any;
    }

    @Override
    public Optional<Obligation> owed() {
        List<Worker> survivors = survivors();
        Optional<Violation> owed = survivors.isEmpty() || isSettled()
                ? lastWork.owed(survivors).or(() -> unendedCall())
                : Optional.of(Violation.stuck("OneView", "the tree neither comes to rest nor ends"));
        // Each node may have to wait out a silence, and then a change that does not come.
        long due = simulator.lastStep() + (nodes.size() + 2) * (2 * Topology.NAMED_LOSS_MILLIS + 4_000);
        return owed.map(violation -> new Obligation(due, () -> violation));
    }

    private Optional<Violation> unendedCall() {
        return workers.values().stream()
                .filter(worker -> simulator.isRunning(worker.process.index) && !worker.process.isInTree())
                .filter(worker -> worker.unanswered + worker.regrouping > 0
                        || worker.fences.values().stream().anyMatch(handle -> !handle.call.isDone()))
                .findFirst()
                .map(worker ->
                        Violation.stuck("EveryCallReturns", "id " + worker.node.id() + " has ended, and a call waits"));
    }

    @Override
    public boolean mustNeedNoTimer(boolean isLastRound) {
        return false;
    }
}
