package io.espalier.kit.history;

import io.espalier.kit.BadInputException;
import io.espalier.kit.Fields;
import io.espalier.kit.SourceLine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/** Collects the lines of a history, in the format of docs/histories.md. */
public final class HistoryReader {
    public static final String FORMAT = "espalier-history";

    private static final int VERSION = 1;

    /** The spec looks at every member for each outcome, so a round takes quadratic time. */
    private static final int MOST_MEMBERS = 4096;

    private final Header header;
    private final OperationReader operations;
    private final List<HistoryEvent> events = new ArrayList<>();

    /** A supervisor may have a file of its own, so a node's crash is last wherever that file comes. */
    private final Map<Integer, HistoryEvent> crashes = new LinkedHashMap<>();

    /** The last enter or outcome with a time, by group and member. */
    private final Map<List<Object>, HistoryEvent> lastTimed = new HashMap<>();

    public HistoryReader(Fields firstLine) {
        this.header = header(firstLine);
        this.operations = new OperationReader(header, OperationReader.LAST_NODE);
    }

    private static Header header(Fields line) {
        line.oneOf("format", List.of(FORMAT));
        if (line.number("version") != VERSION) {
            throw new BadInputException("this release cannot read history version " + line.number("version"));
        }
        Map<String, List<Integer>> groups = new TreeMap<>();
        if (line.has("groups")) {
            Fields named = new Fields(line.get("groups"));
            named.json().fieldNames().forEachRemaining(name -> groups.put(name, members(named, name)));
        }
        return new Header(
                groups,
                line.has("causes") && line.flag("causes"),
                line.has("nodes") ? line.number("nodes", OperationReader.LAST_NODE + 1) : 0,
                skew(line));
    }

    /** A header may have fields of its writer's own, so a "clock" without a skew is one of those. */
    private static OptionalLong skew(Fields header) {
        return header.has("clock") && header.get("clock").has("skew")
                ? OptionalLong.of(new Fields(header.get("clock")).number("skew"))
                : OptionalLong.empty();
    }

    private static List<Integer> members(Fields groups, String name) {
        List<Integer> homes = groups.numbers(name, OperationReader.LAST_NODE);
        if (homes.isEmpty() || homes.size() > MOST_MEMBERS) {
            throw new BadInputException("group '" + name + "' must have 1 to " + MOST_MEMBERS + " members");
        }
        return homes;
    }

    public void take(SourceLine place, Fields line) {
        if (line.has("format") && !line.has("event")) {
            if (!header(line).equals(header)) {
                throw new BadInputException("this header differs from the first");
            }
            return;
        }
        int node = line.number("node", OperationReader.LAST_NODE);
        Operation operation = operations.read(node, line.text("event"), line);
        // Without a clock, "time" is a field like any unknown one, and may hold a logger's own dates.
        boolean isTimed = header.skew().isPresent() && line.has("time");
        HistoryEvent event = new HistoryEvent(
                place, node, operation, isTimed ? OptionalLong.of(line.number("time")) : OptionalLong.empty());
        if (isTimed && operation instanceof Operation.OfCall step && !(step instanceof Operation.GiveUp)) {
            requireForward(event, step.call());
        }
        HistoryEvent crash = crashes.get(node);
        if (event.operation() instanceof Operation.Crash) {
            crashes.putIfAbsent(node, event);
        } else if (crash != null && crash.place().file().equals(place.file())) {
            throw new BadInputException(
                    "node " + node + " has crashed at line " + crash.place().line() + ", which must be its last");
        } else {
            events.add(event);
        }
    }

    /** A clock that was set back would make a correct call seem to end early. */
    private void requireForward(HistoryEvent event, Operation.Call call) {
        HistoryEvent last = lastTimed.put(List.of(call.group(), call.member()), event);
        if (last != null && event.nanosAfter(last) < 0) {
            throw new BadInputException("\"time\" is earlier than when " + last.sentence()
                    + last.place().cited() + "; use a clock that never goes back");
        }
    }

    /** {@code file} is named if there is nothing to judge. */
    public History finish(Path file) {
        if (events.stream()
                .allMatch(event ->
                        event.operation() instanceof Operation.Lost || event.operation() instanceof Operation.GiveUp)) {
            throw new SourceLine(file, 1).bad("the history has no events to judge after this header");
        }
        Map<String, Long> firstRounds = new HashMap<>();
        for (HistoryEvent event : events) {
            if (event.operation() instanceof Operation.Enter enter) {
                firstRounds.merge(enter.call().group(), enter.call().round(), Math::min);
            }
        }
        List<HistoryEvent> all = new ArrayList<>(events);
        all.addAll(crashes.values());
        return new History(header, firstRounds, all);
    }
}
