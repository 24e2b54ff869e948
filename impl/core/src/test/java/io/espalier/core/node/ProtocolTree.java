package io.espalier.core.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.core.Group;
import io.espalier.core.ProcessMap;
import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.fence.FenceEffect;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.Outcome;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Payload;
import io.espalier.core.routing.Routing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Whole daemons on a network that delivers only when a test says so. */
final class ProtocolTree {
    record Packet(int from, int to, Envelope envelope) {
        Message message() {
            return envelope.message();
        }
    }

    final List<Packet> inFlight = new ArrayList<>();
    final List<Packet> everSent = new ArrayList<>();

    private final List<NumberedProtocols> daemons;
    private final Map<Integer, List<ProtocolEvent>> events = new HashMap<>();
    private final Set<Integer> dead = new HashSet<>();
    private long tickets;

    ProtocolTree(Shape shape, int size) {
        this(shape, size, size, Routing.TREE, Setup.HOLD_LIMIT);
    }

    ProtocolTree(Shape shape, int size, int maxSize, Routing routing, int holdLimit) {
        Setup setup = new Setup(
                size, maxSize, 0, shape, Release.TREE, routing, 1 << 30, Setup.WINDOW, Setup.WINDOW_BYTES, holdLimit);
        daemons = IntStream.range(0, maxSize)
                .mapToObj(id -> new NumberedProtocols(id, setup, Ranks.of()))
                .toList();
    }

    static Payload text(String text) {
        return Payload.wrap(text.getBytes(UTF_8));
    }

    NumberedProtocols get(int node) {
        return daemons.get(node);
    }

    long ticket() {
        return ++tickets;
    }

    List<ProtocolEvent> give(int node, Function<NumberedProtocols, List<ProtocolEvent>> input) {
        NumberedProtocols daemon = daemons.get(node);
        List<ProtocolEvent> happened = new ArrayList<>(input.apply(daemon));
        for (List<ProtocolEvent> more = daemon.resume(); !more.isEmpty(); more = daemon.resume()) {
            happened.addAll(more);
        }
        events.computeIfAbsent(node, unused -> new ArrayList<>()).addAll(happened);
        for (ProtocolEvent event : happened) {
            if (event instanceof Step step) {
                for (Effect effect : step.effects()) {
                    if (effect instanceof Effect.Send send && send.to() != node) {
                        Packet packet = new Packet(node, send.to(), new Envelope(step.group(), 0, send.message()));
                        inFlight.add(packet);
                        everSent.add(packet);
                    }
                }
            }
        }
        return happened;
    }

    List<ProtocolEvent> deliver(Packet packet) {
        return dead.contains(packet.to())
                ? List.of()
                : give(packet.to(), daemon -> daemon.receive(packet.from(), packet.envelope()));
    }

    void settle() {
        settleWithout(packet -> false);
    }

    /** Delivers until only messages that pass the test are left in flight. */
    void settleWithout(Predicate<Packet> held) {
        for (int index = 0; index < inFlight.size(); ) {
            if (held.test(inFlight.get(index))) {
                index++;
            } else {
                deliver(inFlight.remove(index));
            }
        }
    }

    /** Lets the retransmission timers run a few times. */
    void heal() {
        for (int turn = 0; turn < 4; turn++) {
            IntStream.range(0, daemons.size())
                    .filter(node -> !dead.contains(node))
                    .forEach(node -> give(node, NumberedProtocols::tick));
            settle();
        }
    }

    /** What the node had sent dies with it. Nobody has noticed yet. */
    void kill(int node) {
        dead.add(node);
        inFlight.removeIf(packet -> packet.from() == node);
    }

    void declareLost(int node) {
        give(0, root -> root.suspect(node));
    }

    /** The root opens a group of daemons. Returns its id. */
    long open(String name, int... nodes) {
        Group group = Group.ofJob(0, 0, daemons.size()).include(nodes);
        give(0, root -> root.open(ticket(), 0, root.groups().opening(name, group)));
        return get(0).broadcast().delivered();
    }

    long launch(int job, int... nodes) {
        give(0, root -> root.open(ticket(), job, root.groups().launching(ProcessMap.of(nodes))));
        return get(0).groups().job(job).id();
    }

    /** Each member brings the prefix and its rank. */
    void enter(long group, String prefix, int... members) {
        for (int member : members) {
            int home = get(0).groups().group(group).orElseThrow().roster().home(member);
            give(home, daemon -> daemon.toFence(group, new FenceInput.Enter(member, text(prefix + member))));
        }
    }

    <T> Stream<T> events(int node, Class<T> type) {
        return events.getOrDefault(node, List.of()).stream()
                .filter(type::isInstance)
                .map(type::cast);
    }

    List<String> arrived(int node) {
        return events(node, ProtocolEvent.Arrived.class)
                .map(arrived -> new String(arrived.data().toArray(), UTF_8))
                .toList();
    }

    /** Returns what the group's callers at this node were told: results as text, and aborts with the lost nodes. */
    List<String> told(int node, long group) {
        return events(node, Step.class)
                .filter(step -> step.group() == group)
                .flatMap(step -> step.effects().stream())
                .flatMap(effect ->
                        effect instanceof FenceEffect.Tell tell ? Stream.of(describe(tell.outcome())) : Stream.empty())
                .toList();
    }

    private static String describe(Outcome outcome) {
        if (outcome instanceof Outcome.Completed completed) {
            return completed.data().entries().stream()
                    .map(entry -> new String(entry.payload().toArray(), UTF_8))
                    .collect(Collectors.joining(" "));
        }
        return outcome instanceof Outcome.Aborted aborted
                ? "aborted, lost " + aborted.verdict().lost()
                : "unknown";
    }

    Optional<Packet> firstInFlight(Predicate<Packet> test) {
        return inFlight.stream().filter(test).findFirst();
    }
}
