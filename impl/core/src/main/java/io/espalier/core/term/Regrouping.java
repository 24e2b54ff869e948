package io.espalier.core.term;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.StoredName;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The root's rule for who is in the next view (M3). Each method is the operator of that name in the spec's {@code RegroupNode}. */
public final class Regrouping extends Machine {
    /** The input by which a node asks for a view of that many members. */
    @StoredName("regroup")
    public record Call(int node, int min, int max) implements Input {}

    /** The input that follows a call, a loss or a release. {@code last} holds the last view's members, whose fence may be open. */
    @StoredName("survey")
    public record Survey(Ranks survivors, Ranks last, boolean isOpen) implements Input {}

    /** The effect that makes the next view. */
    @StoredName("form")
    public record Form(Ranks members) implements Effect {}

    /** The effect that ends the last view's fence, by which its members learn that they are to call too. */
    @StoredName("dissolve")
    public record Dissolve() implements Effect {}

    private record Bounds(int min, int max) {}

    private final Map<Integer, Bounds> waiting = new TreeMap<>();

    public Regrouping() {}

    @Override
    protected void handle(Input input) {
        if (input instanceof Call call) {
            waiting.put(call.node(), new Bounds(call.min(), call.max()));
        } else if (input instanceof Survey survey) {
            waiting.keySet().removeIf(node -> !survey.survivors().contains(node));
            if (!waiting.isEmpty()) {
                onSurvey(survey);
            }
        } else {
            throw foreign(input);
        }
    }

    private void onSurvey(Survey survey) {
        Ranks callers = Ranks.of(waiting.keySet().stream().mapToInt(node -> node));
        Ranks kept = survey.last().filter(node -> survey.survivors().contains(node));
        int min = 0;
        int max = Integer.MAX_VALUE;
        for (Bounds bounds : waiting.values()) {
            min = Math.max(min, bounds.min());
            max = Math.min(max, bounds.max());
        }
        // The last view's members come first, because they have the state.
        Ranks members = Ranks.of(
                IntStream.concat(kept.stream(), callers.minus(kept).stream()).limit(max));
        boolean isComplete = callers.size() >= max || callers.equals(survey.survivors());
        if (survey.isOpen()) {
            if (kept.size() < max || !kept.minus(callers).equals(kept)) {
                emit(new Dissolve());
            }
        } else if (kept.minus(callers).isEmpty() && isComplete && members.size() >= min) {
            waiting.keySet().removeIf(node -> members.contains(node));
            emit(new Form(members));
        }
    }
}
