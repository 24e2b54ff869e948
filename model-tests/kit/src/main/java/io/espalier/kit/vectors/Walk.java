package io.espalier.kit.vectors;

import io.espalier.core.machine.Terms;
import io.espalier.kit.Term;
import io.espalier.kit.tlc.Evaluator.State;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Follows a script through a model, taking only steps that the spec allows.
 *
 * <ul>
 *   <li>{@code NODE KIND FIELD=VALUE...} gives the node an input of that kind, with those fields at any depth. A blank is written "_".
 *   <li>{@code flush} delivers messages, oldest first, until none is under way; {@code flush N} stops after N.
 *   <li>{@code drop} loses all that are under way.
 * </ul>
 */
final class Walk {
    private record Packet(int from, int to, Term message) {}

    private final int treeSize;
    private final List<State> states = new ArrayList<>();
    private final Queue<Packet> underWay = new ArrayDeque<>();
    private State state;

    private Walk(State start, int treeSize) {
        this.state = start;
        this.treeSize = treeSize;
    }

    /** Returns the state after each step of a node. */
    static List<State> follow(Scenario scenario, State start, int treeSize) {
        Walk walk = new Walk(start, treeSize);
        for (String move : scenario.script().split("; ", -1)) {
            walk.move(List.of(move.split(" ", -1)), scenario.name() + " at '" + move + "'");
        }
        return walk.states;
    }

    static Term step(State state) {
        return new Term(state.get("step"));
    }

    private void move(List<String> words, String where) {
        switch (words.get(0)) {
            case "drop" -> underWay.clear();
            case "flush" -> flush(words.size() > 1 ? Integer.parseInt(words.get(1)) : Integer.MAX_VALUE, where);
            default ->
                take(
                        Integer.parseInt(words.get(0)),
                        words.get(1),
                        input -> fields(input).containsAll(words.subList(2, words.size())),
                        where);
        }
    }

    private void flush(int most, String where) {
        for (int left = most; left > 0 && !underWay.isEmpty(); left--) {
            Packet packet = underWay.remove();
            int peer = packet.from() / treeSize == packet.to() / treeSize
                    ? packet.from() % treeSize
                    : -1 - packet.from() / treeSize;
            take(
                    packet.to(),
                    "receive",
                    input -> input.get("from").number() == peer
                            && input.get("message").equals(packet.message()),
                    where);
        }
    }

    private void take(int node, String kind, Predicate<Term> fits, String where) {
        state = state.successors().stream()
                .filter(next -> {
                    Term step = step(next);
                    return step.get("node").number() == node
                            && step.get("input").kind().equals(kind)
                            && fits.test(step.get("input"));
                })
                .min(Comparator.<State, String>comparing(next -> canonical(step(next))))
                .orElseThrow(() -> new IllegalStateException("the spec has no step for scenario " + where));
        states.add(state);
        step(state).get("effects").elements().stream()
                .filter(effect -> effect.kind().equals("send"))
                .sorted(Comparator.<Term, String>comparing(Walk::canonical))
                .forEachOrdered(send -> underWay.add(new Packet(node, receiver(node, send), send.get("message"))));
        returnToCallers();
    }

    /** A second tree's nodes are numbered after the first's, and the head of family f is the peer -1 - f. */
    private int receiver(int sender, Term send) {
        int peer = send.get("to").number();
        return peer >= 0 ? sender - sender % treeSize + peer : (-1 - peer) * treeSize;
    }

    /** The fence's model hands each outcome to its caller in a step of no node, which a trace leaves out. */
    private void returnToCallers() {
        for (Term effect : step(state).get("effects").elements()) {
            if (effect.kind().equals("tell")) {
                state = state.successors().get(0);
            }
        }
    }

    private static String canonical(Term term) {
        return Json.line(Itf.of(term.value()));
    }

    private static Set<String> fields(Term term) {
        Set<String> fields = new HashSet<>();
        if (term.value() instanceof Map<?, ?> record) {
            record.forEach((name, value) -> {
                if (value != null) {
                    fields.add(
                            name + "=" + (value instanceof String text ? text.replace(' ', '_') : Terms.toJson(value)));
                    fields.addAll(fields(new Term(value)));
                }
            });
        }
        return fields;
    }
}
