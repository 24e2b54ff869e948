package io.espalier.kit.driver;

import static io.espalier.core.Tree.ROOT;
import static io.espalier.kit.story.Story.NONE;

import io.espalier.core.Ranks;
import io.espalier.core.daemon.Setup;
import io.espalier.kit.BadInputException;
import io.espalier.kit.driver.Callers.Seat;
import io.espalier.kit.driver.Links.Packet;
import io.espalier.kit.history.ServiceSpecs;
import io.espalier.kit.sim.Action;
import io.espalier.kit.sim.Action.Verb;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Carries out the steps of a schedule on driven programs. A step that needs a fault which is not allowed is skipped. */
final class Stage {
    /** So long that it passes only in a run that is stuck. */
    static final long PATIENT_MILLIS = 100_000;

    final Arena arena;
    final List<Action> taken = new ArrayList<>();

    /** The schedule's number for each group. */
    final List<Integer> jobs;

    private final Set<Fault> allowed;
    private long timeout = PATIENT_MILLIS;

    /** Groups and built-in nodes are there from the start, wherever their steps stand among {@code actions}. */
    Stage(ServiceSpecs specs, Fleet fleet, Setup setup, List<Action> actions, Set<Fault> allowed) {
        Map<Integer, List<Integer>> groups = new LinkedHashMap<>();
        groups.put(0, IntStream.range(0, setup.size()).boxed().toList());
        Ranks builtin = Ranks.of();
        for (Action action : actions) {
            if (action.verb() == Verb.BUILTIN) {
                if (!fleet.declaration().speaksWire()) {
                    throw new BadInputException("a mixed tree needs a program that declares \"wire\":1");
                }
                builtin = builtin.union(ranks(action.numbers()));
                taken.add(action);
            } else if (action.verb() == Verb.LAUNCH && fleet.declaration().has(Declaration.GROUPS)) {
                List<Integer> homes = action.numbers().stream().skip(2).toList();
                boolean fits = ranks(homes).filter(node -> node < setup.size()).size() == homes.size();
                if (fits && groups.putIfAbsent(action.at(1), homes) == null) {
                    taken.add(action);
                }
            }
        }
        this.jobs = List.<Integer>copyOf(groups.keySet());
        this.arena = new Arena(specs, fleet, setup, List.copyOf(groups.values()), builtin);
        this.allowed = allowed;
    }

    private static Ranks ranks(List<Integer> nodes) {
        return Ranks.of(nodes.stream().mapToInt(node -> node));
    }

    void take(Action action) {
        int node = action.at(0);
        switch (action.verb()) {
            case DELIVER, DROP, DUPLICATE, DELAY -> move(action, arena.links.find(action));
            case PARTITION, HEAL -> partition(action);
            case CRASH, FREEZE, THAW -> strike(action, node);
            case SUSPECT -> suspect(action, node, action.at(1));
            case ENTER, CANCEL -> seat(action).ifPresent(seat -> call(action, seat));
            case SEND, BROADCAST -> request(action, node);
            case WAIT, STALL -> pass(action, action.at(0));
            case TIMEOUT -> {
                if (action.at(0) > 0 && begin(action, Fault.TIMEOUT)) {
                    timeout = action.at(0);
                }
            }
            default -> {} // The others set the scene, or reach into Espalier's own core.
        }
    }

    private boolean begin(Action action) {
        return taken.add(action);
    }

    private boolean begin(Action action, Fault fault) {
        if (allowed.contains(fault)) {
            arena.struck.add(fault);
            long end = arena.now + (fault == Fault.DELAY ? action.at(0) : 0);
            arena.silencedUntil = fault.silences() ? end : arena.silencedUntil;
            return begin(action);
        }
        return false;
    }

    private void move(Action action, int index) {
        if (index < 0) {
            return;
        }
        Links links = arena.links;
        Packet packet = links.get(index);
        String message = packet.label() + " from " + packet.from() + " to " + packet.to();
        if (action.verb() == Verb.DELIVER) {
            if (!arena.frozen.get(packet.to())
                    && (links.ahead(index) == 0 ? begin(action) : begin(action, Fault.REORDER))) {
                arena.deliver(index);
            }
        } else if (action.verb() == Verb.DROP && begin(action, Fault.DROP)) {
            links.remove(index);
            arena.transcript.say(NONE, "the network loses " + message);
        } else if (action.verb() == Verb.DUPLICATE && begin(action, Fault.DUPLICATE)) {
            links.insert(index + 1, packet.copy());
            arena.transcript.say(NONE, "the network copies " + message);
        } else if (action.verb() == Verb.DELAY && begin(action, Fault.REORDER)) {
            links.insert(links.size() - 1, links.remove(index));
        }
    }

    private void partition(Action action) {
        Ranks side = ranks(action.numbers());
        if (!side.equals(arena.links.side) && begin(action, Fault.PARTITION)) {
            arena.links.side = side;
            arena.transcript.say(NONE, side.isEmpty() ? "the partition ends" : "the network cuts off " + side);
        }
    }

    private void strike(Action action, int node) {
        if (action.verb() == Verb.CRASH) {
            if (arena.isRunning(node) && begin(action, Fault.CRASH)) {
                arena.crash(node);
            }
        } else if ((action.verb() == Verb.THAW ? arena.frozen.get(node) : arena.isRunning(node))
                && begin(action, Fault.FREEZE)) {
            arena.freeze(node, action.verb() == Verb.FREEZE);
        }
    }

    /** The root declares a loss, and each other node then hears of all so far. A crashed root is noticed by anyone. */
    private void suspect(Action action, int node, int peer) {
        if (!arena.isRunning(node) || peer >= arena.size) {
            return;
        }
        boolean declares;
        if (arena.declared.contains(peer)) {
            declares = false;
        } else if (arena.crashed.contains(peer)) {
            declares = (node == ROOT || peer == ROOT) && begin(action);
        } else {
            declares = node == ROOT && peer != ROOT && begin(action, Fault.SUSPECT);
        }
        if (declares) {
            arena.declare(Ranks.of(peer));
        }
        if (arena.isBehind(node) && (declares || (arena.declared.contains(peer) && begin(action)))) {
            arena.tellLosses(node);
        }
    }

    private Optional<Seat> seat(Action action) {
        return arena.declaration.has(Declaration.FENCE) && arena.isRunning(action.at(0))
                ? arena.callers.seat(jobs.indexOf(action.at(1)), action.at(0))
                : Optional.empty();
    }

    private void call(Action action, Seat seat) {
        if (action.verb() == Verb.ENTER && !seat.waiting && begin(action)) {
            arena.enter(seat, action.at(3), timeout);
        } else if (action.verb() == Verb.CANCEL && seat.waiting && action.at(3) == 0 && begin(action, Fault.CANCEL)) {
            arena.cancel(seat);
        }
    }

    private void request(Action action, int node) {
        boolean posts = action.verb() == Verb.SEND;
        if (arena.isRunning(node)
                && action.at(1) < arena.size
                && arena.declaration.has(posts ? Declaration.MESSAGES : Declaration.BROADCASTS)
                && begin(action)) {
            if (posts) {
                arena.post(node, action.at(1));
            } else {
                arena.broadcast(node);
            }
        }
    }

    private void pass(Action action, int millis) {
        boolean prompt = action.verb() == Verb.WAIT;
        if (prompt ? begin(action) : begin(action, Fault.DELAY)) {
            if (millis > 0) {
                arena.transcript.say(
                        NONE, millis + " ms begin to pass" + (prompt ? "" : ", in which no message arrives"));
            }
            new Clock(arena).runUntil(arena.now + millis, prompt);
        }
    }
}
