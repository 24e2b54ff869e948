package io.espalier.kit.sim;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.NodeMap;
import io.espalier.core.ProcessMap;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.daemon.Daemon;
import io.espalier.core.daemon.Event;
import io.espalier.core.daemon.Listing;
import io.espalier.core.daemon.Setup;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Payload;
import io.espalier.kit.BadInputException;
import io.espalier.kit.sim.Action.Verb;
import io.espalier.kit.sim.Network.Packet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Carries out a schedule on the real core, then heals the network and checks progress. Time is only the order of the
 * steps: a timer fires when a step says so. Nothing here depends on a clock, a thread or an address in memory.
 */
public final class Simulator {
    /**
     * How a run ended.
     *
     * @param script the steps that were not skipped, up to the violation if there was one
     */
    public record Result(Script script, Optional<Violation> violation, long deliveries, Set<Situation> reached) {}

    final World world;

    private final List<Action> taken = new ArrayList<>();

    private Simulator(World world) {
        this.world = world;
    }

    public static Result run(Script script, Observer observer) {
        return run(script.setup(), observer, simulator -> script.actions().forEach(simulator::take));
    }

    static Result run(Setup setup, Observer observer, Consumer<Simulator> driver) {
        Simulator simulator = new Simulator(new World(setup, observer));
        World world = simulator.world;
        Optional<Violation> violation = Optional.empty();
        try {
            driver.accept(simulator);
            new Healing(world).run();
        } catch (Violation e) {
            violation = Optional.of(e);
        } catch (BadInputException e) {
            throw e;
        } catch (RuntimeException e) {
            violation = Optional.of(new Violation("NoException", "the core threw " + e));
        }
        return new Result(new Script(setup, simulator.taken, List.of()), violation, world.deliveries, world.reached);
    }

    void take(Action action) {
        switch (action.verb()) {
            case DELIVER, DROP, DUPLICATE, DELAY -> move(action);
            case PARTITION, HEAL -> {
                begin(action);
                world.network.side = Ranks.of(action.numbers().stream().mapToInt(node -> node));
            }
            case CRASH, FREEZE, THAW -> strike(action, action.at(0));
            case ENTER, CANCEL, DEADLINE, EXPIRE ->
                listing(action.at(0), action.at(1)).ifPresent(log -> call(action, log));
            case CONCLUDE ->
                listing(ROOT, action.at(0))
                        .filter(log -> log.inquiry > 0)
                        .ifPresent(log -> give(
                                action,
                                ROOT,
                                root -> root.toFence(log.group.id(), new FenceInput.Conclude(log.inquiry))));
            case GROW -> grow(action, action.at(0));
            case HURRY -> give(action, ROOT, Daemon::hurry);
            case TICK -> give(action, action.at(0), Daemon::tick);
            case LEAVE -> give(action, action.at(0), Daemon::leave);
            case SUSPECT -> {
                if (world.daemon(action.at(0)).membership().watched().contains(action.at(1))) {
                    give(action, action.at(0), daemon -> daemon.suspect(action.at(1)));
                }
            }
            case WAIT, STALL, TIMEOUT, BUILTIN -> {} // These are for driven programs, which have a clock.
            case LAUNCH, RELEASE, SEND, BROADCAST -> request(action, action.at(0));
        }
    }

    private void begin(Action action) {
        taken.add(action);
        world.observer.action(action);
    }

    private void give(Action action, int node, Function<Daemon, List<Event>> input) {
        if (world.isRunning(node) && !world.ended.get(node)) {
            begin(action);
            world.perform(node, input.apply(world.daemon(node)));
        }
    }

    private void move(Action action) {
        List<Packet> inFlight = world.network.inFlight;
        int index = world.network.find(action);
        if (index < 0 || (action.verb() == Verb.DELIVER && world.frozen.get(action.at(1)))) {
            return;
        }
        begin(action);
        switch (action.verb()) {
            case DELIVER -> world.deliver(inFlight.remove(index));
            case DUPLICATE -> inFlight.add(inFlight.get(index).copy());
            case DELAY -> inFlight.add(inFlight.remove(index));
            default -> inFlight.remove(index);
        }
    }

    private void strike(Action action, int node) {
        if (action.verb() == Verb.THAW ? world.frozen.get(node) : world.isRunning(node)) {
            begin(action);
            world.crashed.set(node, action.verb() == Verb.CRASH);
            world.frozen.set(node, action.verb() == Verb.FREEZE);
        }
    }

    /** Job 0 is the world. */
    private Optional<FenceLog> listing(int node, int job) {
        Optional<Long> id = job == 0
                ? Optional.of(Daemon.WORLD)
                : world.daemon(node).directory().findJob(job).map(Listing::id);
        return id.map(world::log);
    }

    private void call(Action action, FenceLog log) {
        int node = action.at(0);
        int member = action.at(2);
        if (!world.isRunning(node) || member >= log.roster.size() || log.roster.home(member) != node) {
            return;
        }
        if (action.verb() == Verb.ENTER) {
            if (!log.isWaiting(member)) {
                begin(action);
                toFence(node, log, new FenceInput.Enter(member, log.enter(member, action.at(3))));
            }
            return;
        }
        // A timer or cancel may be for an earlier round, whose end it has lost the race with.
        int round = log.roundOf(member) - action.at(3);
        boolean current = action.at(3) == 0 && log.isWaiting(member);
        if (round < 1
                || (current
                        && action.verb() != Verb.CANCEL
                        && log.isOverdue(member) != (action.verb() == Verb.EXPIRE))) {
            return;
        }
        begin(action);
        if (action.verb() == Verb.DEADLINE) {
            if (current) {
                log.deadline(member);
            }
            toFence(node, log, new FenceInput.Deadline(member, round));
            return;
        }
        if (current && action.verb() == Verb.CANCEL) {
            log.cancel(member);
        }
        boolean waited = log.isWaiting(member);
        toFence(
                node,
                log,
                action.verb() == Verb.CANCEL
                        ? new FenceInput.Cancel(member, round)
                        : new FenceInput.Expire(member, round));
        if (log.isWaiting(member) != (waited && !current)) {
            throw current
                    ? new Violation(
                            "EveryCallReturns",
                            log.describe(member) + " still waits after '"
                                    + action.verb().word() + "'")
                    : new Violation(
                            "NoNeedlessAbort", log.describe(member) + " had its call ended for an earlier round");
        }
    }

    private void toFence(int node, FenceLog log, Input input) {
        world.perform(node, world.daemon(node).toFence(log.group.id(), input));
    }

    private void grow(Action action, int size) {
        if (size > world.size() && size <= world.setup.maxSize() && world.setup.growsInPlace(size)) {
            NodeMap.Builder map = NodeMap.builder(0);
            for (int node = 0; node < size; node++) {
                map.add("n" + node, node, "any");
            }
            give(action, ROOT, root -> root.grow(world.post.request(ROOT, "growth"), map.build(), Payload.EMPTY));
        }
    }

    /** A node asks only for what it knows to exist, since anything else is refused at the call. */
    private void request(Action action, int node) {
        PostLog post = world.post;
        int known = world.daemon(node).directory().size();
        if (action.nodes().stream().anyMatch(named -> named >= known)) {
            return;
        }
        int other = action.at(1);
        if (action.verb() == Verb.SEND) {
            give(action, node, daemon -> {
                int ticket = post.message(node, other);
                return daemon.send(ticket, ProcessName.daemon(0, other), 0, PostLog.data(ticket));
            });
        } else if (action.verb() == Verb.BROADCAST) {
            give(action, node, daemon -> {
                int ticket = post.request(node, "broadcast");
                return daemon.broadcast(ticket, ProcessName.DAEMONS, 0, PostLog.data(ticket));
            });
        } else if (action.verb() == Verb.LAUNCH && other > 0) {
            ProcessMap map = ProcessMap.of(
                    action.numbers().stream().skip(2).mapToInt(home -> home).toArray());
            give(
                    action,
                    node,
                    daemon -> daemon.open(
                            post.request(node, "launch"),
                            other,
                            daemon.directory().launching(map)));
        } else if (other > 0) {
            listing(node, other)
                    .ifPresent(log -> give(action, node, daemon -> {
                        log.releaseAskedAt(node);
                        return daemon.release(post.request(node, "release"), log.group.id());
                    }));
        }
    }
}
