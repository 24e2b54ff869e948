package io.espalier.suite.sim;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Ranks;
import io.espalier.kit.Fields;
import io.espalier.kit.driver.Program;
import io.espalier.kit.sim.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the test runtimes that declare every fault share: the driver protocol, and the calls with their timers. */
abstract class GroupFences implements Program {
    static final int REPEAT_MILLIS = 250;
    static final int GRACE_MILLIS = 1_000;

    /** A call that waits. */
    static final class Call {
        int group;
        long round;
        String data;
        long deadline;
        long expiry = Long.MAX_VALUE;
        int repeats;

        boolean isOverdue() {
            return expiry != Long.MAX_VALUE;
        }
    }

    final List<List<Integer>> groups = new ArrayList<>();
    final Map<Integer, Call> calls = new TreeMap<>();
    int self;
    long now;
    Ranks lost;

    private final String needs;
    private final List<ObjectNode> effects = new ArrayList<>();
    private long wake;

    GroupFences(String needs) {
        this.needs = needs;
    }

    abstract void start();

    abstract void enter(Call call);

    abstract void receive(int from, Fields message);

    /** Sends again whatever may have been lost. */
    abstract void repeat();

    /** Returns whether no outcome can be counted on any more. */
    abstract boolean isOut(int group);

    void giveUp(Call call, boolean cancels) {
        end(call, "unknown");
    }

    void noteLoss() {
        for (Call call : List.copyOf(calls.values())) {
            if (isOut(call.group)) {
                end(call, "unknown");
            }
        }
    }

    boolean wantsTicks() {
        return !calls.isEmpty();
    }

    boolean hasPassed(long time) {
        return now >= time;
    }

    @Override
    public final List<ObjectNode> answer(Fields input) {
        effects.clear();
        String type = input.text("type");
        if (type.equals("hello")) {
            ObjectNode declare = Program.line("declare").put("version", VERSION);
            declare.putArray("protocols").add("fence").add("groups");
            ArrayNode faults = declare.putArray("faults");
            Fault.ofDriver().forEach(fault -> faults.add(fault.toString()));
            return List.of(declare.put("grace", GRACE_MILLIS).put("needs", needs), Program.line("done"));
        }
        now = input.number("now");
        take(type, input);
        if (wake <= now) {
            wake = now + REPEAT_MILLIS;
        }
        long next = wake;
        for (Call call : calls.values()) {
            next = Math.min(next, call.isOverdue() ? call.expiry : call.deadline);
        }
        effects.add(wantsTicks() ? Program.line("done").put("wake", next) : Program.line("done"));
        return List.copyOf(effects);
    }

    private void take(String type, Fields input) {
        switch (type) {
            case "start" -> {
                self = (int) input.number("node");
                groups.clear();
                for (JsonNode group : input.array("groups")) {
                    groups.add(new ArrayList<>());
                    group.forEach(node -> groups.get(groups.size() - 1).add(node.asInt()));
                }
                calls.clear();
                lost = Ranks.of();
                wake = 0;
                start();
            }
            case "enter" -> {
                Call call = new Call();
                call.group = (int) input.number("group");
                call.round = input.number("round");
                call.data = input.text("data");
                call.deadline = now + input.number("timeout");
                calls.put(call.group, call);
                enter(call);
                noteLoss();
            }
            case "cancel" -> giveUp(calls.get((int) input.number("group")), true);
            case "receive" -> receive((int) input.number("from"), new Fields(input.get("message")));
            case "lost" -> {
                lost = input.ranks("nodes", Integer.MAX_VALUE);
                noteLoss();
            }
            default -> tick();
        }
    }

    private void tick() {
        for (Call call : List.copyOf(calls.values())) {
            if (now >= call.expiry) {
                giveUp(call, false);
            } else if (!call.isOverdue() && hasPassed(call.deadline)) {
                call.expiry = now + GRACE_MILLIS;
            }
        }
        repeat();
    }

    /** Returns the message, to be filled in. */
    final ObjectNode send(int to, String kind, int group, long round) {
        ObjectNode send = Program.line("send").put("to", to).put("label", kind + " " + round);
        effects.add(send);
        return send.putObject("message").put("kind", kind).put("group", group).put("round", round);
    }

    /** Returns the outcome, to be filled in. */
    final ObjectNode end(Call call, String outcome) {
        calls.remove(call.group);
        ObjectNode effect = Program.line(outcome).put("group", call.group).put("round", call.round);
        effects.add(effect);
        return effect;
    }

    final Ranks lostMembers(int group) {
        return lost.filter(node -> groups.get(group).contains(node));
    }
}
