package io.espalier.suite.sim;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.espalier.kit.Fields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Bruck's allgather. A member that holds the data of n members, from itself on, sends it n places back, and adds what
 * comes from n places ahead. Nobody decides, so no round aborts, and a loss leaves calls unknown.
 */
final class BruckFence extends GroupFences {
    private static final class Round {
        int group;
        long number;
        final List<String> held = new ArrayList<>();

        /** What has come, by the distance that it came. */
        final Map<Integer, List<JsonNode>> blocks = new HashMap<>();
    }

    private final Map<List<Long>, Round> rounds = new HashMap<>();

    /** A round goes on after its call has given up, since the others depend on what this member passes on. */
    private final Set<Round> open = new LinkedHashSet<>();

    BruckFence(String needs) {
        super(needs);
    }

    @Override
    void start() {
        rounds.clear();
        open.clear();
    }

    private Round round(int group, long number) {
        Round round = rounds.computeIfAbsent(List.of((long) group, number), unused -> new Round());
        round.group = group;
        round.number = number;
        return round;
    }

    private int peer(Round round, int places) {
        List<Integer> members = groups.get(round.group);
        return members.get(Math.floorMod(members.indexOf(self) + places, members.size()));
    }

    @Override
    void enter(Call call) {
        Round round = round(call.group, call.round);
        round.held.add(call.data);
        open.add(round);
        advance(round);
    }

    /** The round has just come to hold more. */
    private void advance(Round round) {
        int size = groups.get(round.group).size();
        while (round.held.size() < size) {
            int distance = round.held.size();
            sendBlock(round, distance);
            if (!round.blocks.containsKey(distance)) {
                return;
            }
            round.blocks.get(distance).forEach(data -> round.held.add(data.asText()));
        }
        open.remove(round);
        Call call = calls.get(round.group);
        if (call != null && call.round == round.number) {
            ArrayNode result = end(call, "completed").putArray("data");
            int own = groups.get(round.group).indexOf(self);
            for (int member = 0; member < size; member++) {
                result.add(round.held.get(Math.floorMod(member - own, size)));
            }
        }
    }

    private void sendBlock(Round round, int distance) {
        int count = Math.min(distance, groups.get(round.group).size() - distance);
        ArrayNode data = send(peer(round, -distance), "block", round.group, round.number)
                .put("distance", distance)
                .putArray("data");
        round.held.subList(0, count).forEach(data::add);
    }

    @Override
    void receive(int from, Fields message) {
        Round round = round((int) message.number("group"), message.number("round"));
        int distance = (int) message.number("distance");
        if (message.text("kind").equals("ask")) {
            if (round.held.size() >= distance) {
                sendBlock(round, distance);
            }
        } else if (round.blocks.putIfAbsent(distance, message.array("data")) == null && round.held.size() == distance) {
            round.blocks.get(distance).forEach(data -> round.held.add(data.asText()));
            advance(round);
        }
    }

    @Override
    void repeat() {
        for (Round round : open) {
            int distance = round.held.size();
            send(peer(round, distance), "ask", round.group, round.number).put("distance", distance);
        }
    }

    @Override
    void noteLoss() {
        open.removeIf(round -> isOut(round.group));
        super.noteLoss();
    }

    @Override
    boolean isOut(int group) {
        return lost.contains(0) || !lostMembers(group).isEmpty();
    }

    @Override
    boolean wantsTicks() {
        return !open.isEmpty();
    }
}
