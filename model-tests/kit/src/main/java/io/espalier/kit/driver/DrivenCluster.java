package io.espalier.kit.driver;

import static io.espalier.core.Tree.ROOT;
import static io.espalier.kit.sim.VirtualClock.NEVER;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.node.Setup;
import io.espalier.kit.driver.Reach.Quantity;
import io.espalier.kit.history.ServiceSpecs;
import io.espalier.kit.report.Timeline;
import io.espalier.kit.sim.Action;
import io.espalier.kit.sim.Action.Verb;
import io.espalier.kit.sim.Caller;
import io.espalier.kit.sim.Calls;
import io.espalier.kit.sim.Cluster;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.Network.Packet;
import io.espalier.kit.sim.Rounds;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Silence;
import io.espalier.kit.sim.Simulator;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The programs of one run. It turns steps into the driver protocol's inputs, and stands in for membership. */
final class DrivenCluster implements Cluster {
    /** So long that it passes only in a run that is stuck. */
    static final long PATIENT_MILLIS = 100_000;

    private static final String FILLERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

    private final Simulator simulator;
    private final Declaration declaration;
    private final int size;
    private final Calls calls;
    private final DrivenChecker checker;
    private final DrivenNodes nodes;
    private final Scene scene;
    private final Ranks[] told;
    private final Reach reach;
    private final Growth growth;
    private final int mostRounds;
    private long patience = PATIENT_MILLIS;
    private int parcels;
    private boolean hasDeadlinePassed;

    DrivenCluster(
            Simulator simulator, Script steps, ProcessPool pool, ServiceSpecs specs, Reach reach, int mostRounds) {
        this.reach = reach;
        this.growth = new Growth(reach);
        this.mostRounds = mostRounds;
        this.simulator = simulator;
        this.declaration = pool.declaration();
        this.size = steps.setup().size();
        this.scene = Scene.of(steps, declaration);
        this.calls = new Calls(declaration.graceMillis());
        for (int id = 0; id < scene.groups().size(); id++) {
            calls.addGroup(id, scene.numbers().get(id), "" + id, scene.groups().get(id));
        }
        this.checker = new DrivenChecker(simulator, calls, specs, scene.groups(), declaration.needs(), reach.tested);
        this.nodes = new DrivenNodes(simulator, pool, scene, checker, reach);
        this.told = Stream.generate(() -> Ranks.of()).limit(size).toArray(Ranks[]::new);
    }

    @Override
    public void start() {
        scene.steps().forEach(action -> simulator.begin(action));
        reach.note(Quantity.NODES, size);
        reach.note(Quantity.GROUPS, scene.groups().size());
        Setup setup = simulator.topology.setup();
        Tree tree = setup.shape().tree(size);
        for (int node = 0; node < size; node++) {
            ObjectNode start = nodes.input("start")
                    .put("node", node)
                    .put("size", size)
                    .put("shape", setup.shape().toString())
                    .put("release", setup.release().toString());
            addAll(
                    start.putArray("parents"),
                    IntStream.range(0, size)
                            .map(child -> tree.parent(child))
                            .boxed()
                            .toList());
            ArrayNode groups = start.putArray("groups");
            scene.groups().forEach(group -> addAll(groups.addArray(), group));
            nodes.give(node, start, "starts", 0);
        }
    }

    private static void addAll(ArrayNode array, Iterable<Integer> numbers) {
        numbers.forEach(number -> array.add(number));
    }

    @Override
    public Calls calls() {
        return calls;
    }

    @Override
    public long patientTimeout() {
        return patience;
    }

    @Override
    public Ranks failed() {
        return checker.failed();
    }

    @Override
    public Ranks suspectable(int node) {
        return node == ROOT ? Ranks.range(1, size) : failed();
    }

    @Override
    public boolean isResponsive(int node) {
        return node < size && simulator.isRunning(node);
    }

    @Override
    public boolean keepsCopiesInOrder() {
        return true;
    }

    // Steps

    @Override
    public void take(Action action) {
        checker.noteIfQuiet();
        switch (action.verb()) {
            case ROUNDS -> runRounds(action);
            case CLOCK -> moveClock(action);
            case OUTAGE -> Silence.takeOutage(simulator, action);
            case PATIENCE -> patience = action.at(0) > 0 && simulator.begin(action) ? action.at(0) : patience;
            default -> {
                if (isResponsive(action.at(0))) {
                    take(action, action.at(0));
                }
            }
        }
    }

    private void take(Action action, int node) {
        switch (action.verb()) {
            case SUSPECT -> suspect(action, node, action.at(1));
            case ENTER, CANCEL ->
                calls.members(scene.numbers().indexOf(action.at(1))).stream()
                        .filter(caller -> caller.node == node)
                        .forEach(caller -> call(action, caller));
            case SEND -> {
                if (declaration.has(Declaration.MESSAGES) && action.at(1) < size && simulator.begin(action)) {
                    for (int left = action.at(3); left >= 0; left--) {
                        String data = payload("p" + ++parcels, action.at(2));
                        nodes.call(
                                node,
                                nodes.input("post").put("to", action.at(1)).put("data", data));
                    }
                }
            }
            case BROADCAST -> {
                if (declaration.has(Declaration.BROADCASTS) && simulator.begin(action)) {
                    for (int left = action.at(2); left >= 0; left--) {
                        String data = payload("b" + ++parcels, action.at(1));
                        nodes.call(node, nodes.input("broadcast").put("data", data));
                    }
                }
            }
            default -> {} // The others set the scene, or reach into Espalier's own nodes.
        }
    }

    private void call(Action action, Caller caller) {
        if (action.verb() == Verb.ENTER) {
            if (!caller.isWaiting() && mayEnter(caller) && simulator.begin(action)) {
                enter(caller, action.at(3), simulator.timeout());
            }
        } else if (caller.isWaiting() && action.at(3) == 0 && simulator.begin(action, Fault.CANCEL)) {
            checker.giveUp(caller, true);
            nodes.call(caller.node, inputFor("cancel", caller));
        }
    }

    @Override
    public boolean mayEnter(Caller caller) {
        return declaration.has(Declaration.FENCE) && isResponsive(caller.node) && caller.round() < mostRounds;
    }

    /** No two payloads are alike, or a stale one would pass unnoticed. */
    @Override
    public void enter(Caller caller, int bytes, long timeout) {
        calls.enter(caller, simulator.now(), timeout);
        reach.note(Quantity.ROUNDS, caller.round());
        String name = "g" + caller.group.id() + "m" + caller.member + "r" + caller.round();
        String data = bytes == 0 ? "" : payload(name, bytes);
        checker.entered(caller, data);
        nodes.call(caller.node, inputFor("enter", caller).put("data", data).put("timeout", timeout));
    }

    /** The filling does not repeat itself, so pieces that are put together in the wrong order show. */
    private static String payload(String name, int bytes) {
        StringBuilder data = new StringBuilder(name);
        Random random = new Random(name.hashCode());
        while (data.length() < bytes) {
            data.append(data.length() == name.length() ? 'x' : FILLERS.charAt(random.nextInt(FILLERS.length())));
        }
        return data.toString();
    }

    /** Of these rounds, the story tells only one that does not end. */
    private void runRounds(Action action) {
        Caller member = calls.members(0).get(0);
        growth.begin(nodes.bytesSent());
        nodes.withhold();
        try {
            Rounds.take(simulator, action, () -> {
                growth.roundEnded(member.round(), nodes.bytesSent());
                nodes.withhold();
            });
        } finally {
            if (growth.lastRound() > 0) {
                simulator.observer.say(Timeline.NONE, "group '0' runs its rounds up to " + growth.lastRound());
            }
            nodes.tell();
        }
    }

    private ObjectNode inputFor(String type, Caller caller) {
        return nodes.input(type).put("group", caller.group.id()).put("round", caller.round());
    }

    @Override
    public boolean deliver(Packet packet) {
        if (!isResponsive(packet.to())) {
            return false;
        }
        ObjectNode input = nodes.input("receive").put("from", packet.from());
        input.set("message", (JsonNode) packet.content());
        nodes.give(packet.to(), input, "gets " + packet.label() + " from " + packet.from(), packet.number());
        return true;
    }

    @Override
    public void crash(int node) {
        if (node < size) {
            checker.crash(node);
        }
    }

    // Membership

    /** The root declares a loss, and each other node then hears of all so far. A crashed root is noticed by anyone. */
    private void suspect(Action action, int node, int peer) {
        boolean declares;
        if (peer >= size || checker.declared().contains(peer)) {
            declares = false;
        } else if (simulator.isCrashed(peer)) {
            declares = (node == ROOT || peer == ROOT) && simulator.begin(action);
        } else {
            declares = node == ROOT && peer != ROOT && simulator.begin(action, Fault.SUSPECT);
        }
        if (declares) {
            checker.declare(Ranks.of(peer));
        }
        if (isBehind(node) && (declares || (checker.declared().contains(peer) && simulator.begin(action)))) {
            tellLosses(node);
        }
    }

    /** Returns whether the node has yet to hear of some loss. One that is out hears no more. */
    private boolean isBehind(int node) {
        return !told[node].equals(checker.declared()) && !told[node].contains(node) && !told[node].contains(ROOT);
    }

    private void tellLosses(int node) {
        told[node] = checker.declared();
        ObjectNode input = nodes.input("lost");
        addAll(input.putArray("nodes"), told[node]);
        nodes.give(node, input, "hears of the loss of " + told[node], 0);
    }

    // Time

    @Override
    public long nextTimer() {
        return IntStream.range(0, size)
                .mapToLong(node -> isResponsive(node) ? nodes.wake(node) : NEVER)
                .min()
                .orElse(NEVER);
    }

    @Override
    public void fireTimers() {
        checker.noteIfQuiet();
        for (int node = 0; node < size; node++) {
            if (isResponsive(node) && nodes.wake(node) <= simulator.now()) {
                nodes.give(node, nodes.input("tick"), "ticks", 0);
            }
        }
    }

    /** Ticks cannot be left out, so programs that want one on the way are frozen, and get it at the end. */
    private void moveClock(Action action) {
        long time = 1_000L * action.at(0);
        if (time <= simulator.now() || !calls.waiting().isEmpty() || simulator.network.size() > 0) {
            return;
        }
        boolean freezes = nextTimer() < time;
        if (freezes ? simulator.begin(action, Fault.FREEZE) : simulator.begin(action)) {
            if (freezes) {
                checker.freezeUntil(time);
            }
            simulator.advanceTo(time, true);
        } else {
            reach.noteTicking();
        }
    }

    /** The program keeps its own timers, so it is told nothing. */
    @Override
    public void deadlinePassed(Caller caller) {
        hasDeadlinePassed = true;
        checker.giveUp(caller, false);
    }

    // Healing

    @Override
    public void heal() {
        checker.noteIfQuiet();
        checker.restartRecovery();
        Ranks crashed = Ranks.range(0, size).filter(node -> simulator.isCrashed(node));
        if (!crashed.isEmpty()) {
            checker.declare(crashed.contains(ROOT) ? Ranks.of(ROOT) : crashed);
        }
    }

    /** A program's own failure detector may still be declaring losses, and each starts the wait anew. */
    @Override
    public boolean progress() {
        boolean any = false;
        for (int node = 0; node < size; node++) {
            if (isResponsive(node) && isBehind(node)) {
                any = true;
                checker.restartRecovery();
                tellLosses(node);
            }
        }
        return any;
    }

    @Override
    public Optional<Obligation> owed() {
        return checker.owed();
    }

    @Override
    public boolean mustNeedNoTimer(boolean isLastRound) {
        return simulator.struck.isEmpty() && !hasDeadlinePassed;
    }
}
