package io.espalier.kit.sim;

import io.espalier.kit.sim.Action.Verb;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;

/** What the opening of a run is made of: steps that are taken on purpose, where later ones are taken at random. */
public final class Moves {
    static final int SMALL_BYTES = 6;

    /** Ends the delivery of a program whose messages never stop. */
    private static final int MOST_DELIVERIES = 200;

    final Simulator simulator;
    final Network network;
    final Cluster cluster;
    final Random random;

    Moves(Simulator simulator, Random random) {
        this.simulator = simulator;
        this.network = simulator.network;
        this.cluster = simulator.cluster();
        this.random = random;
    }

    int nodes() {
        return simulator.topology.nodes();
    }

    List<Caller> world() {
        return cluster.calls().members(0);
    }

    void take(Verb verb, Integer... numbers) {
        simulator.take(Action.of(verb, numbers));
    }

    void enter(Caller caller, int bytes) {
        take(Verb.ENTER, caller.node, caller.group.number(), caller.member, bytes);
    }

    void cancel(Caller caller) {
        take(Verb.CANCEL, caller.node, caller.group.number(), caller.member);
    }

    /** Delivers all that is in flight, and what comes of it. */
    void settle() {
        if (network.size() > 0) {
            take(Verb.WAIT, 0);
        }
    }

    /** Takes the step on the message at this place in the network. */
    void onMessage(Verb verb, int index) {
        simulator.take(network.name(verb, index));
    }

    /** Delivers one message at a time, each the oldest of some link. Copies stay in flight if others may pass them. */
    void deliverUntil(BooleanSupplier isEnough, boolean keepsCopies) {
        for (int count = 0; count < MOST_DELIVERIES && !isEnough.getAsBoolean(); count++) {
            List<Integer> ready = new ArrayList<>();
            for (int index = 0; index < Math.min(network.size(), MOST_DELIVERIES); index++) {
                Network.Packet packet = network.get(index);
                if (simulator.isDeliverable(packet)
                        && (keepsCopies ? !packet.isCopy() : network.ahead(index, Action.ANY) == 0)) {
                    ready.add(index);
                }
            }
            if (ready.isEmpty()) {
                return;
            }
            onMessage(Verb.DELIVER, any(ready));
        }
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    <T> List<T> shuffled(List<T> items) {
        List<T> copy = new ArrayList<>(items);
        Collections.shuffle(copy, random);
        return copy;
    }
}
