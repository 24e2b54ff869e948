package io.espalier.kit.history;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.core.NodeMap;
import io.espalier.core.Ranks;
import io.espalier.core.machine.Payload;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Fields;
import io.espalier.kit.JsonLines;
import io.espalier.kit.history.Operation.Call;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the events of one history from JSON. The driver protocol has the same ones. */
public final class OperationReader {
    static final int LAST_NODE = NodeMap.MOST_NODES - 1;

    static final List<String> CAUSES = List.of("deadline", "cancel", "lost", "limit", "mismatch", "missed");
    static final List<String> FATES = List.of("delivered", "unreachable", "unknown");

    private final Header header;
    private final int lastNode;
    private final Value.Table data = new Value.Table();

    /** The members of each group on each node. */
    private final Map<String, Map<Integer, List<Integer>>> seats = new HashMap<>();

    /** The operations of the reductions that have not completed. */
    private final Map<Call, String> reductions = new HashMap<>();

    /** No event may name a node past {@code lastNode}. */
    public OperationReader(Header header, int lastNode) {
        this.header = header;
        this.lastNode = lastNode;
        for (Map.Entry<String, List<Integer>> group : header.groups().entrySet()) {
            Map<Integer, List<Integer>> byNode = new HashMap<>();
            for (int member = 0; member < group.getValue().size(); member++) {
                byNode.computeIfAbsent(group.getValue().get(member), unused -> new ArrayList<>())
                        .add(member);
            }
            seats.put(group.getKey(), byNode);
        }
    }

    /** Throws {@link BadInputException} if this is no such event. */
    public Operation read(int node, String event, Fields line) {
        return switch (event) {
            case "enter" -> new Operation.Enter(call(node, line), datum(line));
            case "timeout", "cancel" -> new Operation.GiveUp(call(node, line), event.equals("cancel"));
            case "reduce" -> reduce(call(node, line), line);
            case "completed" -> completed(call(node, line), line);
            case "aborted" -> aborted(call(node, line), line);
            case "unknown" -> new Operation.Unknown(call(node, line));
            case "crash" -> new Operation.Crash();
            case "lost" -> new Operation.Lost(line.ranks("nodes", lastNode));
            case "post" -> new Operation.Post(line.number("to", lastNode), datum(line));
            case "received" -> new Operation.Received(line.number("from", lastNode), datum(line));
            case "settled" -> new Operation.Settled(line.number("to", lastNode), line.oneOf("outcome", FATES));
            case "broadcast" -> new Operation.Broadcast(broadcast(line));
            case "delivered" ->
                new Operation.Delivered(
                        line.number("from", lastNode),
                        broadcast(line),
                        line.has("joins") ? line.ranks("joins", lastNode) : Ranks.of());
            default -> throw new BadInputException("there is no event '" + JsonLines.shortened(event) + "'");
        };
    }

    private Operation reduce(Call call, Fields line) {
        String operation = line.oneOf("operation", ArrayReader.OPERATIONS);
        Payload values = ArrayReader.read(operation, line);
        reductions.put(call, operation);
        return new Operation.Enter(call, data.ofArray(operation, values.size()), Optional.of(values));
    }

    private Operation completed(Call call, Fields line) {
        String operation = reductions.remove(call);
        if (operation == null) {
            return new Operation.Completed(call, result(line));
        }
        return new Operation.Completed(
                call,
                Optional.empty(),
                line.has("values") ? Optional.of(ArrayReader.read(operation, line)) : Optional.empty());
    }

    private Value datum(Fields line) {
        return data.of(line.json().path("data"));
    }

    private Value broadcast(Fields line) {
        if (header.nodes() == 0) {
            throw new BadInputException("a history with broadcasts needs \"nodes\" in its header");
        }
        return datum(line);
    }

    private Optional<List<Value>> result(Fields line) {
        return line.has("data")
                ? Optional.of(line.array("data").stream().<Value>map(data::of).toList())
                : Optional.empty();
    }

    private Operation aborted(Call call, Fields line) {
        Optional<Ranks> blamed = line.has("blamed") ? Optional.of(line.ranks("blamed", lastNode)) : Optional.empty();
        return new Operation.Aborted(
                call,
                line.has("cause") ? Optional.of(line.oneOf("cause", CAUSES)) : Optional.empty(),
                blamed,
                header.membersOn(call.group(), blamed.orElse(Ranks.of())));
    }

    /** A group may be named by a number. */
    private Call call(int node, Fields line) {
        JsonNode name = line.get("group");
        String group = name.isIntegralNumber() ? name.asText() : line.text("group");
        Map<Integer, List<Integer>> byNode = seats.get(group);
        if (byNode == null) {
            throw new BadInputException("there is no group '" + JsonLines.shortened(group) + "'");
        }
        List<Integer> members = byNode.getOrDefault(node, List.of());
        if (members.isEmpty()) {
            throw new BadInputException("node " + node + " is not in group '" + group + "'");
        }
        int member = members.size() == 1 ? members.get(0) : line.number("member", Integer.MAX_VALUE);
        if (!members.contains(member)) {
            throw new BadInputException("member " + member + " of group '" + group + "' is not on node " + node);
        }
        return new Call(group, member, line.number("round"));
    }
}
