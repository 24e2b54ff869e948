package io.espalier.kit.history;

import io.espalier.core.Ranks;
import io.espalier.core.node.Protocols;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Term;
import io.espalier.kit.history.Operation.Call;
import io.espalier.kit.trace.Trace;
import io.espalier.kit.trace.TraceLine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.checkerframework.checker.nullness.qual.Nullable;

/** The history within one of Espalier's own traces: what its callers saw, without the messages. */
public final class Projection {
    private final Trace trace;
    private final Value.Table data = new Value.Table();
    private final Header header;
    private final Map<String, Long> firstRounds = new HashMap<>();
    private final Map<String, Long> rounds = new HashMap<>();
    private final Map<String, Long> bytes = new HashMap<>();
    private final Set<String> endedFences = new HashSet<>();
    private final @Nullable LastingOrder order;
    private final Map<Value, Integer> publishers = new HashMap<>();

    /** In a named tree: what each node means by a group's id. A root that is cut off may give one to other members. */
    private final Map<String, String> meanings = new HashMap<>();

    private final List<Operation> operations = new ArrayList<>();

    private Projection(Trace trace) {
        this.trace = trace;
        this.header = new Header(
                new HashMap<>(),
                true,
                trace.setup().isNamed() ? 1 : trace.setup().size());
        this.order = trace.setup().isNamed() ? new LastingOrder(trace.inCausalOrder()) : null;
    }

    /** Returns the events in causal order. Each has the place of the step that it is part of. */
    public static History of(Trace trace) {
        Projection projection = new Projection(trace);
        List<HistoryEvent> events = new ArrayList<>();
        for (TraceLine step : trace.inCausalOrder()) {
            if (step.protocol().equals("fence") && !trace.setup().isNamed()) {
                projection.header.groups().computeIfAbsent("" + step.group(), unused -> trace.homes(step));
            }
            try {
                projection.read(step);
            } catch (IllegalArgumentException e) {
                throw step.place().bad(String.valueOf(e.getMessage()));
            }
            projection.operations.forEach(
                    operation -> events.add(new HistoryEvent(step.place(), step.node(), operation)));
            projection.operations.clear();
        }
        return new History(projection.header, projection.firstRounds, events);
    }

    private void read(TraceLine step) {
        Term input = step.input();
        if (input.kind().equals("end") && step.group() == Protocols.WORLD) {
            operations.add(new Operation.Lost(Ranks.of(step.node())));
        } else if (input.kind().equals("adopt")) {
            operations.add(new Operation.Lost(input.get("lost").ranks()));
        }
        switch (step.protocol()) {
            case "fence" -> fence(step, input);
            case "gate" -> gate(step, input);
            case "courier" -> courier(step, input);
            case "broadcast" -> broadcast(step, input);
            default -> {}
        }
    }

    private static Stream<Term> effects(TraceLine step, String kind) {
        return step.effects().elements().stream().filter(effect -> effect.kind().equals(kind));
    }

    private static Stream<Term> inOrder(Stream<Term> effects) {
        return effects.sorted(
                Comparator.<Term>comparingInt(effect -> effect.get("number").number()));
    }

    private void gate(TraceLine step, Term input) {
        if (order != null && input.kind().equals("open")) {
            List<Integer> homes = input.get("roster").elements().stream()
                    .sorted(Comparator.<Term>comparingInt(
                            seat -> seat.get("member").number()))
                    .<Integer>map(seat -> seat.get("node").number())
                    .toList();
            String id = "" + input.get("group").number();
            String name = header.groups().getOrDefault(id, homes).equals(homes) ? id : id + " of " + homes;
            header.groups().put(name, homes);
            meanings.put(step.node() + " " + id, name);
        }
    }

    private String groupOf(TraceLine step) {
        return meanings.getOrDefault(step.node() + " " + step.group(), "" + step.group());
    }

    private void fence(TraceLine step, Term input) {
        switch (input.kind()) {
            case "enter" -> {
                int member = input.get("member").number();
                long round = rounds.getOrDefault(groupOf(step) + " " + member, 0L) + 1;
                rounds.put(groupOf(step) + " " + member, round);
                firstRounds.put(groupOf(step), 1L);
                bytes.merge(
                        groupOf(step) + " " + round,
                        (long) input.get("payload").get("size").number(),
                        Long::sum);
                operations.add(new Operation.Enter(call(step, member, round), payload(input.get("payload"))));
            }
            case "deadline", "cancel" ->
                operations.add(
                        new Operation.GiveUp(call(step, input), input.kind().equals("cancel")));
            case "end" -> endedFences.add(step.node() + " " + step.group());
            default -> {}
        }
        effects(step, "tell").forEachOrdered(tell -> tell(step, call(step, tell), tell.get("outcome")));
    }

    private void tell(TraceLine step, Call call, Term outcome) {
        if (outcome.kind().equals("completed")) {
            int size = header.homes(call.group()).size();
            operations.add(new Operation.Completed(call, Optional.of(result(outcome.get("data"), size))));
        } else if (outcome.kind().equals("aborted")) {
            operations.add(aborted(call, outcome.get("verdict")));
        } else {
            // The service knows no release. To it, the callers of a released group have cancelled.
            if (endedFences.contains(step.node() + " " + step.group())) {
                operations.add(new Operation.GiveUp(call, true));
            }
            operations.add(new Operation.Unknown(call));
        }
    }

    private List<Value> result(Term entries, int size) {
        List<Value> result = new ArrayList<>(Collections.nCopies(size, Value.NONE));
        for (Term entry : entries.elements()) {
            int member = entry.get("member").number();
            if (member >= 0 && member < size && result.get(member).equals(Value.NONE)) {
                result.set(member, payload(entry.get("payload")));
            } else {
                result.add(Value.MISFIT);
            }
        }
        return result;
    }

    private Operation aborted(Call call, Term verdict) {
        List<Integer> homes = header.homes(call.group());
        Ranks members =
                verdict.get("absent").ranks().union(verdict.get("cancelled").ranks());
        Ranks nodes = verdict.get("lost").ranks().union(verdict.get("silent").ranks());
        Ranks hosts = Ranks.of(
                members.stream().filter(member -> member < homes.size()).map(member -> homes.get(member)));
        String cause = verdict.get("cause").text();
        if (!OperationReader.CAUSES.contains(cause)) {
            throw new BadInputException("there is no cause '" + cause + "'");
        }
        // The judge knows no sizes, and a late member may be the first to hear of the abort.
        if (cause.equals("missed")
                && bytes.getOrDefault(call.group() + " " + call.round(), 0L)
                        > trace.setup().resultLimit()) {
            return new Operation.Aborted(call, Optional.of("limit"), Optional.empty(), Ranks.of());
        }
        return new Operation.Aborted(
                call,
                Optional.of(cause),
                Optional.of(nodes.union(hosts)),
                members.union(header.membersOn(call.group(), nodes)));
    }

    private Call call(TraceLine step, Term named) {
        return call(step, named.get("member").number(), named.get("round").number());
    }

    private Call call(TraceLine step, int member, long round) {
        List<Integer> homes = header.homes(groupOf(step));
        if (member < 0 || member >= homes.size() || homes.get(member) != step.node()) {
            throw new BadInputException("member " + member + " is not on node " + step.node());
        }
        return new Call(groupOf(step), member, round);
    }

    private Value payload(Term payload) {
        int size = payload.get("size").number();
        if (ArrayReader.OPERATIONS.contains(payload.get("id").text())) {
            return data.ofArray(payload.get("id").text(), size);
        }
        String name = payload.get("id").text() + " (" + size + " bytes)";
        return size == 0 ? Value.NONE : data.of(name, name);
    }

    /** A trace holds one tree, so a stream to or from another family has only one end in it. */
    private void courier(TraceLine step, Term input) {
        if (input.kind().equals("post") && isOwn(input.get("target"))) {
            operations.add(new Operation.Post(node(input.get("target")), parcel(input)));
        }
        effects(step, "deliver")
                .filter(deliver -> isOwn(deliver.get("source")))
                .forEachOrdered(deliver ->
                        operations.add(new Operation.Received(node(deliver.get("source")), parcel(deliver))));
        inOrder(effects(step, "settle"))
                .filter(settle -> isOwn(settle.get("target")))
                .forEachOrdered(settle -> operations.add(settled(settle)));
    }

    private static Operation settled(Term settle) {
        String outcome = settle.get("outcome").text();
        if (!OperationReader.FATES.contains(outcome)) {
            throw new BadInputException("there is no outcome '" + outcome + "'");
        }
        return new Operation.Settled(node(settle.get("target")), outcome);
    }

    private boolean isOwn(Term address) {
        return address.get("family").number() == trace.setup().family();
    }

    private static int node(Term address) {
        return address.get("node").number();
    }

    private void broadcast(TraceLine step, Term input) {
        if (input.kind().equals("publish")) {
            operations.add(new Operation.Broadcast(parcel(input.get("entry"))));
            publishers.put(parcel(input.get("entry")), step.node());
        }
        inOrder(effects(step, "deliver")).forEachOrdered(deliver -> delivered(step, deliver));
    }

    private void delivered(TraceLine step, Term deliver) {
        Term entry = deliver.get("entry");
        Value parcel = parcel(entry);
        int number = deliver.get("number").number();
        if (order == null) {
            operations.add(new Operation.Delivered(0, parcel, entry.get("joins").ranks()));
        } else if (!order.isUndone(step.node(), number)) {
            operations.add(
                    new Operation.Delivered(publishers.getOrDefault(parcel, 0), parcel, order.joinersAt(number)));
        }
    }

    private Value parcel(Term carrier) {
        Term parcel = carrier.get("parcel");
        String name = Stream.of("purpose", "origin", "ticket", "job", "rank", "tag")
                        .map(field -> parcel.get(field).value() + " ")
                        .collect(Collectors.joining())
                + payload(parcel.get("data")).text();
        return data.of(name, name);
    }
}
