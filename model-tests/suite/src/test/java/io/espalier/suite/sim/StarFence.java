package io.espalier.suite.sim;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Ranks;
import io.espalier.kit.Fields;
import io.espalier.kit.driver.Program;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/**
 * Each member repeats its call to the group's decider until that answers with the round's decision. {@link BrokenStars}
 * overrides one method at a time.
 */
class StarFence extends GroupFences {
    /** One round at its decider. */
    static final class Round {
        final Map<Integer, String> data = new HashMap<>();
        ObjectNode decision;
    }

    private final ToIntFunction<List<Integer>> decider;
    private final Map<List<Long>, Round> rounds = new HashMap<>();

    /** The root decides for all groups. */
    StarFence() {
        this("root", members -> 0);
    }

    StarFence(String needs, ToIntFunction<List<Integer>> decider) {
        super(needs);
        this.decider = decider;
    }

    private int deciderOf(int group) {
        return decider.applyAsInt(groups.get(group));
    }

    @Override
    void start() {
        rounds.clear();
    }

    @Override
    boolean isOut(int group) {
        return lost.contains(self) || lost.contains(0) || lost.contains(deciderOf(group));
    }

    // A member

    @Override
    void enter(Call call) {
        report(call, "enter");
    }

    void report(Call call, String kind) {
        send(deciderOf(call.group), kind, call.group, call.round).put("data", call.data);
    }

    @Override
    void repeat() {
        for (Call call : calls.values()) {
            call.repeats++;
            report(call, call.isOverdue() ? "deadline" : "enter");
        }
    }

    @Override
    void giveUp(Call call, boolean cancels) {
        report(call, cancels ? "cancel" : "deadline");
        super.giveUp(call, cancels);
    }

    @Override
    void receive(int from, Fields message) {
        int group = (int) message.number("group");
        long round = roundOf(message);
        Call call = calls.get(group);
        if (!message.text("kind").equals("decision")) {
            gather(from, group, round, message);
        } else if (call != null && call.round == round) {
            JsonNode decision = message.get("decision");
            end(call, decision.get("type").asText()).setAll((ObjectNode) decision);
        }
    }

    long roundOf(Fields message) {
        return message.number("round");
    }

    // The decider

    Round round(int group, long number) {
        return rounds.computeIfAbsent(List.of((long) group, number), unused -> new Round());
    }

    void gather(int from, int group, long number, Fields message) {
        Round round = round(group, number);
        List<Integer> audience = List.of(from);
        if (round.decision == null) {
            round.data.put(from, message.text("data"));
            round.decision = decide(group, round, from, message.text("kind"));
            audience = groups.get(group);
        }
        for (int member : round.decision == null ? List.<Integer>of() : audience) {
            send(member, "decision", group, number).set("decision", round.decision);
        }
    }

    /** Returns null while the round is open. */
    ObjectNode decide(int group, Round round, int from, String kind) {
        if (!lostMembers(group).isEmpty()) {
            return abort("lost", group, lostMembers(group));
        } else if (kind.equals("cancel")) {
            return abort("cancel", group, Ranks.of(from));
        } else if (absent(group, round).isEmpty()) {
            ObjectNode completed = Program.line("completed");
            ArrayNode data = completed.putArray("data");
            groups.get(group).forEach(member -> data.add(round.data.getOrDefault(member, "")));
            return completed;
        }
        return kind.equals("deadline") ? abort("deadline", group, absent(group, round)) : null;
    }

    Ranks absent(int group, Round round) {
        return members(group).filter(node -> !round.data.containsKey(node));
    }

    final Ranks members(int group) {
        return Ranks.of(groups.get(group).stream().mapToInt(node -> node));
    }

    ObjectNode abort(String cause, int group, Ranks blamed) {
        ObjectNode aborted = Program.line("aborted").put("cause", cause);
        ArrayNode nodes = aborted.putArray("blamed");
        blamed.forEach(node -> nodes.add(node));
        return aborted;
    }
}
