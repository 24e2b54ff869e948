package io.espalier.kit.sim;

import io.espalier.core.term.Card;
import io.espalier.core.term.Reply;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The processes that ask to join a named tree. Each takes every other process as a seed, and a question takes no time. */
final class Applicants {
    /** What becomes of a process that is welcomed. */
    interface Starter {
        void start(int index, Reply.Welcome welcome);
    }

    private final Simulator simulator;
    private final List<SimulatedNode> nodes;
    private final Map<Integer, Card> byIndex = new TreeMap<>();
    private int turn;

    Applicants(Simulator simulator, List<SimulatedNode> nodes) {
        this.simulator = simulator;
        this.nodes = nodes;
    }

    static Card cardOf(int index, long life) {
        return new Card("node-" + index, life, SimulatedTransport.contactOf(index));
    }

    /** It takes the place of one that was still asking there. */
    void add(int index, long life) {
        byIndex.put(index, cardOf(index, life));
    }

    boolean isEmpty() {
        return byIndex.isEmpty();
    }

    /** Has each ask one seed. */
    void ask(Starter starter) {
        turn++;
        new TreeMap<>(byIndex)
                .forEach((index, card) -> seedFor(index).ifPresent(seed -> {
                    if (seed.transport.apply(card) instanceof Reply.Welcome welcome) {
                        byIndex.remove(index);
                        starter.start(index, welcome);
                    }
                }));
    }

    private Optional<SimulatedNode> seedFor(int index) {
        List<SimulatedNode> seeds = nodes.stream()
                .filter(node -> simulator.isRunning(node.index) && node.isInTree() && !node.transport.isCutFrom(index))
                .toList();
        // At the start all ask the founder, so that their ids are their indices.
        int choice = nodes.size() < simulator.topology.nodes() ? 0 : turn;
        return seeds.isEmpty() ? Optional.empty() : Optional.of(seeds.get(choice % seeds.size()));
    }
}
