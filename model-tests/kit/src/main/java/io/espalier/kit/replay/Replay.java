package io.espalier.kit.replay;

import io.espalier.core.Release;
import io.espalier.core.Tree;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Terms;
import io.espalier.kit.Model;
import io.espalier.kit.Term;
import io.espalier.kit.tlc.Evaluator;
import io.espalier.kit.tlc.Evaluator.State;
import io.espalier.kit.tlc.Tlc;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Spec to code: walks every transition of a finite model, gives the same input to a Java machine that has been through
 * the same steps, and compares all its fields and effects with the spec's.
 */
public final class Replay {
    private final Subject subject;
    private final boolean isSolo;
    private final Set<Long> seen = new HashSet<>();
    private final Queue<Visit> frontier = new ArrayDeque<>();

    /** What the machines receive is what the machines sent, unless one node is replayed by itself. */
    private final Map<Object, Message> sent = new HashMap<>();

    private long transitions;

    /** What was replayed. Both numbers must equal TLC's for the same model. */
    public record Count(long states, long transitions) {}

    /** The Java and the spec disagree. */
    public static final class Divergence extends RuntimeException {
        private static final long serialVersionUID = 1;

        Divergence(String message) {
            super(message);
        }
    }

    /** A machine as the inputs that made it, which spares machines a copy method. */
    private record Past(Supplier<Machine> origin, List<Input> inputs) {
        Machine rebuild() {
            Machine machine = origin.get();
            inputs.forEach(machine::react);
            return machine;
        }

        Past then(Input input) {
            List<Input> longer = new ArrayList<>(inputs);
            longer.add(input);
            return new Past(origin, longer);
        }
    }

    private record Visit(State state, List<Past> nodes) {}

    private Replay(Model model, Subject subject) {
        this.isSolo = model.module().endsWith("Solo");
        this.subject = subject;
    }

    /** Throws {@link Divergence} at the first difference, which is one that the fewest steps lead to. */
    public static Count run(Model model, Subject subject) {
        try (Evaluator spec = Tlc.bundled().load(model)) {
            return new Replay(model, subject).explore(spec);
        }
    }

    /** Follows random walks through a model that is too large to enumerate, and returns how many steps they took. */
    public static long walk(Model model, Subject subject, long seed, int walks, int depth) {
        Random random = new Random(seed);
        try (Evaluator spec = Tlc.bundled().load(model)) {
            List<State> starts = spec.initialStates();
            long steps = 0;
            for (int walk = 0; walk < walks; walk++) {
                steps += new Replay(model, subject).walk(starts.get(random.nextInt(starts.size())), random, depth);
            }
            return steps;
        }
    }

    private int walk(State start, Random random, int depth) {
        State state = start;
        List<Past> nodes = begin(start);
        for (int step = 0; step < depth; step++) {
            List<State> successors = state.successors();
            if (successors.isEmpty()) {
                return step;
            }
            // Most steps only repeat a message. Preferring new states is what gets a walk anywhere.
            List<State> fresh = successors.stream()
                    .filter(next -> !seen.contains(next.fingerprint()))
                    .toList();
            List<State> choice = fresh.isEmpty() || random.nextInt(4) == 0 ? successors : fresh;
            state = choice.get(random.nextInt(choice.size()));
            seen.add(state.fingerprint());
            nodes = follow(nodes, state);
        }
        return depth;
    }

    private Count explore(Evaluator spec) {
        spec.initialStates().forEach(state -> reach(state, begin(state)));
        for (Visit visit = frontier.poll(); visit != null; visit = frontier.poll()) {
            for (State next : visit.state().successors()) {
                reach(next, follow(visit.nodes(), next));
                transitions++;
            }
        }
        return new Count(seen.size(), transitions);
    }

    private List<Past> begin(State state) {
        Term initial = new Term(state.get("node"));
        Layout layout = subject.hasLayout()
                ? new Term(state.get("layout")).layout()
                : new Layout(Tree.ofParents(-1), Release.TREE);
        List<Past> nodes = new ArrayList<>();
        for (int node = 0; node < initial.size(); node++) {
            int id = node;
            Past past = new Past(() -> subject.create(id, layout, initial), List.of());
            compare("state", id, past, state.get("node", id), past.rebuild());
            nodes.add(past);
        }
        return nodes;
    }

    private void reach(State state, List<Past> nodes) {
        if (seen.add(state.fingerprint())) {
            frontier.add(new Visit(state, nodes));
        }
    }

    private List<Past> follow(List<Past> nodes, State next) {
        Term step = new Term(next.get("step"));
        int node = step.get("node").number();
        if (node < 0) {
            return nodes; // Only the callers moved.
        }
        Input input = input(step.get("input"));
        Machine machine = nodes.get(node).rebuild();
        List<Effect> effects = machine.react(input);
        Past past = nodes.get(node).then(input);
        compare("input", node, past, step.get("input").value(), input);
        compare("effects", node, past, step.get("effects").value(), effects);
        compare("state", node, past, next.get("node", node), machine);
        if (step.has("answers")) {
            Map<Integer, Object> answers = new HashMap<>();
            for (int question : step.get("answers").arguments()) {
                answers.put(question, subject.answer(machine, question));
            }
            compare("answers", node, past, step.get("answers").value(), answers);
        }
        for (Effect effect : effects) {
            if (effect instanceof Effect.Send send) {
                sent.put(Terms.of(send.message()), send.message());
            } else if (effect instanceof WiredNode.Sent send) {
                sent.put(Terms.of(send.message()), send.message());
            }
        }
        List<Past> after = new ArrayList<>(nodes);
        after.set(node, past);
        return after;
    }

    private Input input(Term input) {
        if (input.has("now")) {
            return subject.input(input); // The inputs that all of Espalier's machines share carry no time.
        }
        return switch (input.kind()) {
            case "tick" -> new Input.Tick();
            case "adopt" -> new Input.Adopt(input.get("lost").ranks());
            case "end" -> new Input.End();
            case "receive" -> {
                Message message = sent.get(input.get("message").value());
                if (message == null && !isSolo) {
                    throw new Divergence("the spec delivers what no machine sent: " + input.value());
                }
                yield new Input.Receive(
                        input.get("from").number(), message == null ? Messages.of(input.get("message")) : message);
            }
            default -> subject.input(input);
        };
    }

    private static void compare(String what, int node, Past past, Object spec, Object java) {
        if (!spec.equals(Terms.of(java))) {
            StringBuilder story =
                    new StringBuilder("node " + node + " differs in its " + what + " after these inputs:");
            past.inputs().forEach(input -> story.append("\n  ").append(Terms.toJson(Terms.of(input))));
            throw new Divergence(story + "\nspec: " + Terms.toJson(spec) + "\nJava: " + Terms.toJson(Terms.of(java)));
        }
    }
}
