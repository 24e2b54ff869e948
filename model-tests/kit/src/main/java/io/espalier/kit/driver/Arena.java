package io.espalier.kit.driver;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.daemon.Setup;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Fields;
import io.espalier.kit.JsonLines;
import io.espalier.kit.Place;
import io.espalier.kit.driver.Callers.Seat;
import io.espalier.kit.driver.Links.Packet;
import io.espalier.kit.history.Deed;
import io.espalier.kit.history.Deeds;
import io.espalier.kit.history.Happening;
import io.espalier.kit.history.Header;
import io.espalier.kit.history.Judge;
import io.espalier.kit.history.Objection;
import io.espalier.kit.history.ServiceSpecs;
import io.espalier.kit.sim.Violation;
import io.espalier.kit.story.Transcript;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The nodes of one run: it gives their programs inputs, and has the specs judge what comes back. */
final class Arena {
    static final List<String> EFFECTS =
            List.of("declare send completed aborted unknown received settled delivered lost fatal done".split(" ", -1));
    static final long NEVER = Long.MAX_VALUE;

    private static final long DETECTION_MILLIS = 10_000;
    private static final int MOST_INPUTS = 200_000;
    private static final int MOST_BYTES_IN_FLIGHT = 64 << 20;
    private static final int MOST_IN_FLIGHT = 20_000;

    final int size;
    final Declaration declaration;
    final Links links = new Links();
    final Callers callers;
    final Judge judge;
    final Transcript transcript = new Transcript();
    final BitSet frozen = new BitSet();
    final long[] wakes;

    /** The faults so far, and the guarantees that the run has put to the test. */
    final Set<Fault> struck = EnumSet.noneOf(Fault.class);

    final Set<String> tested = new HashSet<>();

    long now;

    /** Since when the network has been sound, and every loss known everywhere. */
    long healed = NEVER;

    /** When a fault last could have made a living node seem dead. */
    long silencedUntil = Long.MIN_VALUE;

    long inputs;
    long deliveries;
    Ranks crashed = Ranks.of();
    Ranks declared = Ranks.of();

    private final Fleet fleet;
    private final Setup setup;
    private final Ranks builtin;
    private final Deeds deeds;
    private final Ranks[] told;
    private int parcels;

    Arena(ServiceSpecs specs, Fleet fleet, Setup setup, List<List<Integer>> groups, Ranks builtin) {
        Map<String, List<Integer>> named = new HashMap<>();
        groups.forEach(group -> named.put("" + named.size(), group));
        Header header = new Header(named, true, setup.size());
        this.fleet = fleet;
        this.setup = setup;
        this.builtin = builtin;
        this.size = setup.size();
        this.declaration = fleet.declaration();
        this.callers = new Callers(groups, declaration.graceMillis());
        this.judge = new Judge(specs, header);
        this.deeds = new Deeds(header, size - 1);
        this.wakes = new long[size];
        this.told = Stream.generate(() -> Ranks.of()).limit(size).toArray(Ranks[]::new);
        Arrays.fill(wakes, NEVER);
    }

    boolean isRunning(int node) {
        return node < size && !crashed.contains(node) && !frozen.get(node);
    }

    Ranks failed() {
        return crashed.union(declared);
    }

    /** Returns whether a node that is neither crashed nor lost can still count on the tree. */
    boolean isSurvivor(int node) {
        return !failed().contains(node) && !failed().contains(Tree.ROOT);
    }

    // Inputs

    void start() {
        Tree tree = setup.shape().tree(size);
        for (int node = 0; node < size; node++) {
            ObjectNode start = input("start")
                    .put("node", node)
                    .put("size", size)
                    .put("shape", setup.shape().toString())
                    .put("release", setup.release().toString());
            ArrayNode parents = start.putArray("parents");
            for (int child = 0; child < size; child++) {
                parents.add(tree.parent(child));
            }
            ArrayNode groups = start.putArray("groups");
            callers.groups.forEach(group -> addAll(groups.addArray(), group));
            give(node, start, "starts", 0);
        }
    }

    /** No two payloads are alike, or a stale one would pass unnoticed. */
    void enter(Seat seat, int bytes, long timeout) {
        callers.enter(seat, now, timeout);
        String name = "g" + seat.group + "m" + seat.member + "r" + seat.round;
        call(
                seat.node,
                forCall("enter", seat)
                        .put("data", bytes == 0 ? "" : name + "x".repeat(Math.max(0, bytes - name.length())))
                        .put("timeout", timeout));
    }

    void cancel(Seat seat) {
        callers.giveUp(seat, true);
        call(seat.node, forCall("cancel", seat));
    }

    /** The program keeps its own timers, so it is told nothing. */
    void passDeadline(Seat seat) {
        callers.giveUp(seat, false);
        tested.add("EveryCallReturns");
        Deed deadline = new Deed.GiveUp(seat.call(), false);
        transcript.say(seat.node, "at " + now + " ms node " + seat.node + " " + deadline.phrase());
        submit(seat.node, deadline);
    }

    void post(int node, int target) {
        call(node, input("post").put("to", target).put("data", "p" + ++parcels));
    }

    void broadcast(int node) {
        call(node, input("broadcast").put("data", "b" + ++parcels));
    }

    void tick(int node) {
        give(node, input("tick"), "ticks", 0);
    }

    void deliver(int index) {
        Packet packet = links.remove(index);
        if (isRunning(packet.to()) && !links.isCut(packet)) {
            deliveries++;
            ObjectNode input = input("receive").put("from", packet.from());
            input.set("message", packet.message());
            give(packet.to(), input, "gets " + packet.label() + " from " + packet.from(), packet.number());
        }
    }

    void crash(int node) {
        crashed = crashed.union(Ranks.of(node));
        callers.crash(node);
        transcript.crash(node);
        submit(node, new Deed.Crash());
    }

    void freeze(int node, boolean freezes) {
        frozen.set(node, freezes);
        transcript.freeze(node, freezes);
        if (!freezes) {
            callers.thaw(node, now);
            if (wakes[node] <= now) {
                tick(node);
            }
        }
    }

    void declare(Ranks nodes) {
        declared = declared.union(nodes);
        transcript.lose(declared);
        submit(Tree.ROOT, new Deed.Lost(declared));
    }

    /** Returns whether the node has yet to hear of some loss. One that is out hears no more. */
    boolean isBehind(int node) {
        return !told[node].equals(declared) && !told[node].contains(node) && !told[node].contains(Tree.ROOT);
    }

    void tellLosses(int node) {
        told[node] = declared;
        ObjectNode input = input("lost");
        addAll(input.putArray("nodes"), declared);
        give(node, input, "hears of the loss of " + declared, 0);
    }

    private ObjectNode input(String type) {
        return Program.line(type).put("now", now);
    }

    private ObjectNode forCall(String type, Seat seat) {
        return input(type).put("group", seat.group).put("round", seat.round);
    }

    private static void addAll(ArrayNode array, Iterable<Integer> numbers) {
        numbers.forEach(number -> array.add(number));
    }

    private void call(int node, ObjectNode input) {
        Deed deed = deeds.read(node, input.path("type").asText(), new Fields(input));
        submit(node, deed);
        give(node, input, deed.phrase(), 0);
    }

    // Effects

    private void give(int node, ObjectNode input, String cause, long arrived) {
        if (++inputs > MOST_INPUTS || links.size() > MOST_IN_FLIGHT || links.bytes() > MOST_BYTES_IN_FLIGHT) {
            throw fleet.breakdown(
                    node,
                    "the program floods: one run has taken " + inputs + " inputs, and has " + links.size()
                            + " messages in flight");
        }
        List<String> phrases = new ArrayList<>();
        List<Transcript.Sent> sent = new ArrayList<>();
        boolean answered = false;
        try {
            for (JsonNode effect : fleet.answer(node, builtin.contains(node), input)) {
                try {
                    perform(node, new Fields(effect), phrases, sent);
                } catch (BadInputException e) {
                    String line = JsonLines.shortened(effect.toString());
                    throw fleet.breakdown(node, input, "printed a wrong effect, " + line + ": " + e.getMessage());
                }
            }
            answered = true;
        } finally {
            if (!answered || !cause.equals("starts") || !sent.isEmpty()) {
                transcript.step(node, cause, arrived, phrases, sent);
            }
        }
    }

    private void perform(int node, Fields effect, List<String> phrases, List<Transcript.Sent> sent) {
        String type = effect.oneOf("type", EFFECTS);
        switch (type) {
            case "done" -> wakes[node] = effect.has("wake") ? Math.max(now + 1, effect.number("wake")) : NEVER;
            case "send" -> {
                String label = effect.has("label") ? JsonLines.shortened(effect.text("label")) : "a message";
                // Null is a JSON value like any other.
                JsonNode message = effect.json().has("message") ? effect.json().path("message") : effect.get("message");
                Packet packet = links.send(node, effect.number("to", size - 1), message, label);
                sent.add(new Transcript.Sent(packet.number(), packet.to(), label));
            }
            case "fatal" -> {
                phrases.add("kills itself");
                String why = effect.has("reason") ? ": " + JsonLines.shortened(effect.text("reason")) : "";
                throw new Violation("NoSelfKill", "node " + node + " kills itself" + why);
            }
            default -> {
                if (type.equals("completed")) {
                    var unused = effect.array("data");
                }
                Deed deed = deeds.read(node, type, effect);
                phrases.add(deed.phrase());
                observe(node, deed);
            }
        }
    }

    private void observe(int node, Deed deed) {
        if (deed instanceof Deed.Lost lost) {
            requireSilence(node, lost);
            declare(lost.nodes());
            return;
        }
        if (deed instanceof Deed.Aborted aborted && aborted.cause().equals(Optional.of("limit"))) {
            throw new Violation(
                    "NoNeedlessAbort", "node " + node + " " + deed.phrase() + ", but its payloads are small");
        }
        submit(node, deed);
        if (deed instanceof Deed.Outcome outcome) {
            int group = Integer.parseInt(outcome.call().group());
            boolean prompt = Set.of(Fault.TIMEOUT).containsAll(struck);
            Seat seat = callers.seat(group, node).orElseThrow();
            if (outcome instanceof Deed.Unknown && isSurvivor(node)) {
                callers.requireExcuse(seat, healed, now);
            }
            callers.end(seat, outcome, prompt, now);
            tested.addAll(testedBy(outcome, group));
        } else {
            tested.addAll(deed instanceof Deed.Delivered ? List.of("AllOrLost", "OneOrder") : List.of("OnceInOrder"));
        }
    }

    /** Or a program could get out of any promise by declaring those lost to whom it is owed. */
    private void requireSilence(int node, Deed.Lost lost) {
        Ranks living = lost.nodes().minus(failed());
        boolean wereSilent = !frozen.isEmpty() || !links.side.isEmpty() || now <= silencedUntil + DETECTION_MILLIS;
        if (living.contains(Tree.ROOT) || (!living.isEmpty() && !wereSilent)) {
            String why = wereSilent ? "only a crash loses the root" : "nothing has silenced them lately";
            throw new Violation("NoNeedlessAbort", "node " + node + " " + lost.phrase() + ", but " + why);
        }
    }

    private static List<String> testedBy(Deed.Outcome outcome, int group) {
        if (outcome instanceof Deed.Completed) {
            return group > 0 ? List.of("Independence") : List.of("Barrier", "ExactData", "NoNeedlessAbort");
        }
        return outcome instanceof Deed.Aborted aborted && aborted.namesCulprits()
                ? List.of("OneOutcome", "Recovery", "Blame")
                : List.of("OneOutcome", "Recovery");
    }

    private void submit(int node, Deed deed) {
        judge.take(new Happening(Place.NOWHERE, node, deed)).ifPresent(objection -> {
            throw new Violation(objection.property(), explain(objection));
        });
    }

    static String explain(Objection objection) {
        return objection.reason() + ". Allowed there: " + objection.allowed();
    }
}
