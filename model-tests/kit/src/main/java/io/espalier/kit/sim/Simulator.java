package io.espalier.kit.sim;

import io.espalier.kit.BadInputException;
import io.espalier.kit.check.Situation;
import io.espalier.kit.check.Violation;
import io.espalier.kit.report.Timeline;
import io.espalier.kit.sim.Action.Verb;
import io.espalier.kit.sim.Network.Packet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Carries out a schedule on a {@link Cluster}: it plays the network, the clock and the faults. Time is virtual, in
 * milliseconds. Nothing here depends on a real clock, a thread or an address in memory.
 */
public final class Simulator {
    /** A message leads to others for only so long, though a long run may need any number. */
    private static final int MOST_GENERATIONS = 1_000_000;

    public final Topology topology;
    public final Network network;
    public final Observer observer;

    /** The faults so far. */
    public final Set<Fault> struck = EnumSet.noneOf(Fault.class);

    final Set<Situation> reached = EnumSet.noneOf(Situation.class);
    final BitSet crashed = new BitSet();
    final BitSet frozen = new BitSet();

    private final Set<Fault> allowed;
    private final List<Action> taken = new ArrayList<>();
    private final Cluster cluster;
    private long now;
    private long lastStep;
    private long timeout;
    private long silencedUntil = Long.MIN_VALUE;
    private long deliveries;
    private long cost;
    private boolean isScheduleOver;

    @SuppressWarnings("nullness:argument") // The cluster only keeps the reference until it is started.
    public Simulator(Target target, Script steps, Set<Fault> allowed, Observer observer) {
        this.topology = steps.topology();
        this.network = new Network(topology.nodes());
        this.allowed = allowed;
        this.observer = observer;
        this.cluster = target.cluster(this, steps);
    }

    /** Takes each step as it stands, whatever the target's faults are, and transcribes the run. */
    public static Run replay(Target target, Script script) {
        return run(target, script, EnumSet.allOf(Fault.class), new Transcript(script));
    }

    public static Run run(Target target, Script script, Set<Fault> allowed, Observer observer) {
        Simulator simulator = new Simulator(target, script, allowed, observer);
        return simulator.run(script, () -> script.actions().forEach(action -> simulator.take(action)));
    }

    /** Makes the steps up as it goes. */
    public static Run run(Target target, Recipe recipe, Observer observer) {
        Simulator simulator = new Simulator(target, recipe.scene(), target.faults(), observer);
        return simulator.run(recipe.scene(), () -> new ScheduleGenerator(recipe, simulator).run());
    }

    private Run run(Script start, Runnable steps) {
        Optional<Violation> violation = Optional.empty();
        Optional<Breakdown> breakdown = Optional.empty();
        try {
            cluster.start();
            steps.run();
            new Healing(this).run();
            cluster.finish();
        } catch (Violation e) {
            violation = Optional.of(e);
            if (e.isOfProgress()) {
                observer.say(Timeline.NONE, "at " + now + " ms the wait is over");
            }
        } catch (Breakdown e) {
            breakdown = Optional.of(e);
        } catch (BadInputException e) {
            throw e;
        } catch (RuntimeException e) {
            violation = Optional.of(cluster.explain(e));
        } finally {
            cluster.stop();
        }
        return new Run(
                start.with(topology, taken),
                violation,
                breakdown,
                cost + deliveries,
                deliveries,
                struck,
                reached,
                observer);
    }

    // For the cluster

    public Cluster cluster() {
        return cluster;
    }

    public long now() {
        return now;
    }

    /** Returns the timeout of the next call or request. */
    public long timeout() {
        return timeout > 0 ? timeout : cluster.patientTimeout();
    }

    /** Returns when the last step was taken, or the faults stopped. */
    public long lastStep() {
        return lastStep;
    }

    public boolean isCrashed(int node) {
        return crashed.get(node);
    }

    public boolean isRunning(int node) {
        return !crashed.get(node) && !frozen.get(node);
    }

    /** Returns when a fault last could have made a living node seem dead. */
    public long silencedUntil() {
        return network.isImpaired() || !frozen.isEmpty() ? now : silencedUntil;
    }

    /** Records that the step happens. It returns true, to end the condition under which it does. */
    public boolean begin(Action action) {
        return begin(action, "");
    }

    /** As {@link #begin(Action)}, but returns false if the fault is not allowed. */
    public boolean begin(Action action, Fault fault) {
        if (!allowed.contains(fault)) {
            return false;
        }
        var unused = begin(action);
        return strike(fault);
    }

    private boolean begin(Action action, String message) {
        cluster.beforeStep(action);
        cost++;
        lastStep = action.verb() == Verb.IDLE ? lastStep : now;
        if (!isScheduleOver) {
            taken.add(action);
            observer.action(action, message);
        }
        return true;
    }

    boolean strike(Fault fault) {
        if (allowed.contains(fault)) {
            struck.add(fault);
            silencedUntil = fault.silences() ? now : silencedUntil;
        }
        return allowed.contains(fault);
    }

    // Steps

    public void take(Action action) {
        int node = action.at(0);
        switch (action.verb()) {
            case DELIVER, DROP, DUPLICATE, DELAY -> move(action, network.find(action));
            case PARTITION, CUT, SLOW, HEAL -> changeLinks(action);
            case CRASH -> {
                if (isRunning(node) && cluster.mayStop(node) && begin(action, Fault.CRASH)) {
                    crash(node);
                }
            }
            case FREEZE -> frozen.set(node, frozen.get(node) || (isRunning(node) && begin(action, Fault.FREEZE)));
            case THAW -> {
                if (frozen.get(node) && begin(action, Fault.FREEZE)) {
                    thaw(node);
                }
            }
            case WAIT -> {
                begin(action);
                runUntil(now + action.at(0), true);
            }
            case STALL -> {
                if (begin(action, Fault.DELAY)) {
                    silencedUntil = now + action.at(0);
                    runUntil(now + action.at(0), false);
                }
            }
            case IDLE -> idle(action);
            case TIMEOUT -> timeout = action.at(0) > 0 && begin(action, Fault.TIMEOUT) ? action.at(0) : timeout;
            default -> cluster.take(action);
        }
    }

    private void move(Action action, int index) {
        if (index < 0) {
            return;
        }
        Packet packet = network.get(index);
        boolean happens = switch (action.verb()) {
            case DELIVER ->
                !frozen.get(packet.to())
                        && (struck.contains(Fault.REORDER)
                                || network.ahead(index, Action.ANY) == 0
                                || strike(Fault.REORDER));
            case DROP -> strike(Fault.DROP);
            case DUPLICATE -> strike(Fault.DUPLICATE);
            default -> strike(Fault.REORDER);
        };
        if (happens && begin(action, packet.label().isEmpty() ? "a " + packet.kind() : packet.label())) {
            switch (action.verb()) {
                case DELIVER -> deliver(network.remove(index));
                case DROP -> network.remove(index);
                case DUPLICATE ->
                    network.insert(cluster.keepsCopiesInOrder() ? index + 1 : network.size(), packet.copy());
                default -> network.insert(network.size() - 1, network.remove(index));
            }
        }
    }

    private void deliver(Packet packet) {
        if (!network.isCut(packet.from(), packet.to())) {
            deliveries += cluster.deliver(packet) ? 1 : 0;
        }
    }

    private void changeLinks(Action action) {
        if (action.verb() == Verb.HEAL && begin(action)) {
            silencedUntil = silencedUntil();
            network.heal();
        } else if (action.verb() == Verb.PARTITION && begin(action, Fault.PARTITION)) {
            network.partition(action.nodes());
        } else if (action.verb() == Verb.CUT && begin(action, Fault.ONE_WAY)) {
            network.cut(action.at(0), action.at(1));
        } else if (action.verb() == Verb.SLOW && begin(action, Fault.SLOW_LINK)) {
            network.setLatency(action.at(0), action.at(1), action.at(2));
        }
    }

    /** Holds a link's messages back, or lets them go. No schedule has this step. */
    public void setHeld(int from, int to, boolean isHeld) {
        strike(Fault.SLOW_LINK);
        lastStep = now;
        network.setLatency(from, to, isHeld ? VirtualClock.NEVER : 0);
    }

    void crash(int node) {
        crashed.set(node);
        cluster.calls().crash(node);
        cluster.crash(node);
    }

    private void thaw(int node) {
        frozen.clear(node);
        cluster.calls().thaw(node, now);
        cluster.fireTimers();
    }

    /** Ends the schedule and its faults. */
    void heal() {
        observer.healing(struck);
        silencedUntil = silencedUntil();
        network.heal();
        isScheduleOver = true;
        lastStep = now;
        timeout = 0;
        for (int node : frozen.stream().toArray()) {
            observer.action(Action.of(Verb.THAW, node), "");
            thaw(node);
        }
        cluster.heal();
    }

    // Time

    boolean isDeliverable(Packet packet) {
        return !frozen.get(packet.to()) && network.due(packet) <= now;
    }

    /** Delivers all that can arrive now, oldest first, and what comes of that. */
    public void settle() {
        // No time passes here, so a message that cannot arrive now need not be looked at again.
        int waiting = 0;
        for (int generation = 0; network.size() > waiting; generation++) {
            List<Packet> batch = network.removeFrom(waiting, packet -> isDeliverable(packet));
            waiting = network.size();
            if (batch.isEmpty()) {
                return;
            } else if (generation == MOST_GENERATIONS) {
                throw new Violation("Reachable", "messages go on for ever, with no timer and no call");
            }
            for (Packet packet : batch) {
                deliver(packet);
            }
        }
    }

    /** If {@code prompt}, every message arrives as soon as its link allows. Otherwise none does. */
    private void runUntil(long end, boolean prompt) {
        if (prompt) {
            settle();
        }
        for (long next = next(prompt); next <= end; next = next(prompt)) {
            advanceTo(next, prompt);
        }
        now = end;
    }

    /** Lets time pass only while no program can run, so that deleting steps never makes a program late. */
    private void idle(Action action) {
        long end = action.at(0) == 0 ? VirtualClock.NEVER - 1 : now + action.at(0);
        if (cluster.hasPrograms() && cluster.readySteps().isEmpty() && begin(action)) {
            settle();
            for (long next = next(true); next <= end && cluster.readySteps().isEmpty(); next = next(true)) {
                advanceTo(next, true);
            }
        }
    }

    /** Returns the time of the next thing that is due. */
    public long next(boolean prompt) {
        long next = Math.min(cluster.nextTimer(), cluster.calls().next(node -> cluster.isResponsive(node)));
        for (int index = 0; prompt && next > now && index < network.size(); index++) {
            Packet packet = network.get(index);
            next = frozen.get(packet.to()) ? next : Math.min(next, network.due(packet));
        }
        return Math.max(now, next);
    }

    /** Nothing may be due before this time. */
    public void advanceTo(long time, boolean prompt) {
        now = time;
        cost++;
        for (Caller caller : cluster.calls().waiting()) {
            if (!caller.overdue && caller.deadline <= time) {
                caller.overdue = true;
                cluster.deadlinePassed(caller);
            }
        }
        cluster.fireTimers();
        if (prompt) {
            settle();
        }
        cluster.calls().requireEnded(time, node -> cluster.isResponsive(node));
        cluster.timePassed();
        observer.timePassed();
    }
}
