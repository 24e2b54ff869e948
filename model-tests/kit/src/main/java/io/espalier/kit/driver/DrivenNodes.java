package io.espalier.kit.driver;

import static io.espalier.kit.sim.VirtualClock.NEVER;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Ranks;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Fields;
import io.espalier.kit.JsonLines;
import io.espalier.kit.check.Violation;
import io.espalier.kit.history.Operation;
import io.espalier.kit.sim.Breakdown.Kind;
import io.espalier.kit.sim.Network;
import io.espalier.kit.sim.Observer;
import io.espalier.kit.sim.Simulator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Gives programs their inputs, and passes their effects on to the network and the checker. */
final class DrivenNodes {
    static final List<String> EFFECTS =
            List.of("declare send completed aborted unknown received settled delivered lost fatal done".split(" ", -1));

    // These three hold for a small run, and are multiplied for a larger one.
    private static final long MOST_INPUTS = 200_000;
    private static final long MOST_BYTES_IN_FLIGHT = 64 << 20;
    private static final long MOST_IN_FLIGHT = 20_000;

    private static final int NODES_OR_GROUPS_IN_SMALL_RUN = 8;
    private static final int HIGHEST_SCALE = 16;
    private static final int COPIES_OF_LARGEST_PAYLOAD = 256;

    private final Simulator simulator;
    private final Network network;
    private final ProcessPool pool;
    private final Ranks builtin;
    private final DrivenChecker checker;
    private final long[] wakes;
    private final Reach reach;
    private final int scale;

    /** What the observer has yet to be told, while a round runs that is worth telling only if it goes wrong. */
    private final List<Runnable> untold = new ArrayList<>();

    private boolean isTelling = true;
    private long inputsSinceCall;
    private long bytesSent;
    private long largestPayload;

    DrivenNodes(Simulator simulator, ProcessPool pool, Scene scene, DrivenChecker checker, Reach reach) {
        int size = simulator.topology.setup().size();
        int extent = Math.max(size, scene.groups().size());
        this.scale = Math.min(HIGHEST_SCALE, 1 + (extent - 1) / NODES_OR_GROUPS_IN_SMALL_RUN);
        this.reach = reach;
        this.simulator = simulator;
        this.network = simulator.network;
        this.pool = pool;
        this.builtin = scene.builtin();
        this.checker = checker;
        this.wakes = new long[size];
        Arrays.fill(wakes, NEVER);
    }

    /** Returns when the node wants a tick. */
    long wake(int node) {
        return wakes[node];
    }

    /** Returns the size of all messages so far. */
    long bytesSent() {
        return bytesSent;
    }

    /** Keeps the story from the observer until {@link #tell}. What was kept so far is never told. */
    void withhold() {
        isTelling = false;
        untold.clear();
    }

    void tell() {
        isTelling = true;
        untold.forEach(exchange -> exchange.run());
        untold.clear();
    }

    ObjectNode input(String type) {
        return Program.line(type).put("now", simulator.now());
    }

    /** Gives an input that is also an event of the history. */
    void call(int node, ObjectNode input) {
        Operation operation = checker.read(node, input.path("type").asText(), new Fields(input));
        checker.submit(node, operation);
        inputsSinceCall = 0;
        int bytes = input.path("data").asText().length();
        largestPayload = Math.max(largestPayload, bytes);
        reach.note(Reach.Quantity.BYTES, largestPayload);
        give(node, input, operation.phrase() + (bytes > Bounds.LEAST_BYTES ? " with " + bytes + " bytes" : ""), 0);
    }

    /** {@code arrived} is the number of the message that the input brings, or else 0. */
    void give(int node, ObjectNode input, String cause, long arrived) {
        requireNoFlood(node);
        reach.countInput();
        reach.note(Reach.Quantity.CLOCK, simulator.now());
        List<String> phrases = new ArrayList<>();
        List<Observer.Sent> sent = new ArrayList<>();
        boolean answered = false;
        try {
            for (JsonNode effect : pool.answer(node, builtin.contains(node), input)) {
                try {
                    perform(node, new Fields(effect), phrases, sent);
                } catch (BadInputException e) {
                    String line = JsonLines.shortened(effect.toString());
                    throw pool.breakdown(
                            Kind.WRONG_OUTPUT, node, input, "printed a wrong effect, " + line + ": " + e.getMessage());
                }
            }
            answered = true;
        } finally {
            if (!answered || !cause.equals("starts") || !sent.isEmpty()) {
                untold.add(() -> simulator.observer.exchange(node, cause, arrived, phrases, sent));
            }
            if (isTelling) {
                tell();
            }
        }
    }

    private void requireNoFlood(int node) {
        if (++inputsSinceCall > scale * MOST_INPUTS
                || network.size() > scale * MOST_IN_FLIGHT
                || network.bytes() > scale * MOST_BYTES_IN_FLIGHT + COPIES_OF_LARGEST_PAYLOAD * largestPayload) {
            throw pool.breakdown(
                    Kind.NO_END,
                    node,
                    "the program floods: it has taken " + inputsSinceCall + " inputs since the last call, and has "
                            + network.size() + " messages in flight");
        }
    }

    private void perform(int node, Fields effect, List<String> phrases, List<Observer.Sent> sent) {
        String type = effect.oneOf("type", EFFECTS);
        switch (type) {
            case "done" ->
                wakes[node] = effect.has("wake") ? Math.max(simulator.now() + 1, effect.number("wake")) : NEVER;
            case "send" -> sent.add(send(node, effect));
            case "fatal" -> {
                phrases.add("kills itself");
                String why = effect.has("reason") ? ": " + JsonLines.shortened(effect.text("reason")) : "";
                throw new Violation("NoSelfKill", "node " + node + " kills itself" + why);
            }
            default -> {
                if (type.equals("completed")) {
                    var unused = effect.array("data");
                }
                Operation operation = checker.read(node, type, effect);
                phrases.add(operation.phrase());
                checker.observe(node, operation, effect);
            }
        }
    }

    private Observer.Sent send(int node, Fields effect) {
        String label = effect.has("label") ? JsonLines.shortened(effect.text("label")) : "a message";
        // Null is a JSON value like any other.
        JsonNode message = effect.json().has("message") ? effect.json().path("message") : effect.get("message");
        int to = effect.number("to", wakes.length - 1);
        String kind = label.split(" ", 2)[0];
        Network.Packet packet =
                network.send(node, to, message, kind, label, message.toString().length(), simulator.now());
        bytesSent += packet.bytes();
        return new Observer.Sent(packet.number(), to, label);
    }
}
