package io.espalier.kit.history;

import io.espalier.core.Ranks;
import io.espalier.core.daemon.Daemon;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Term;
import io.espalier.kit.history.Deed.Call;
import io.espalier.kit.trace.Event;
import io.espalier.kit.trace.Trace;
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

/** The history within one of Espalier's own traces: what its callers saw, without the messages. */
public final class Projection {
    private final Trace trace;
    private final Datum.Table data = new Datum.Table();
    private final Header header;
    private final Map<String, Long> firstRounds = new HashMap<>();
    private final Map<String, Long> rounds = new HashMap<>();
    private final Map<String, Long> bytes = new HashMap<>();
    private final Set<String> endedFences = new HashSet<>();
    private final List<Deed> deeds = new ArrayList<>();

    private Projection(Trace trace) {
        this.trace = trace;
        this.header = new Header(new HashMap<>(), true, trace.setup().size());
    }

    /** Returns the events in causal order. Each has the place of the step that it is part of. */
    public static History of(Trace trace) {
        Projection projection = new Projection(trace);
        List<Happening> events = new ArrayList<>();
        for (Event step : trace.inCausalOrder()) {
            if (step.protocol().equals("fence")) {
                projection.header.groups().computeIfAbsent("" + step.group(), unused -> trace.homes(step));
            }
            try {
                projection.read(step);
            } catch (IllegalArgumentException e) {
                throw step.place().bad(String.valueOf(e.getMessage()));
            }
            projection.deeds.forEach(deed -> events.add(new Happening(step.place(), step.node(), deed)));
            projection.deeds.clear();
        }
        return new History(projection.header, projection.firstRounds, events);
    }

    private void read(Event step) {
        Term input = step.input();
        if (input.kind().equals("end") && step.group() == Daemon.WORLD) {
            deeds.add(new Deed.Lost(Ranks.of(step.node())));
        } else if (input.kind().equals("adopt")) {
            deeds.add(new Deed.Lost(input.get("lost").ranks()));
        }
        switch (step.protocol()) {
            case "fence" -> fence(step, input);
            case "courier" -> courier(step, input);
            case "broadcast" -> broadcast(step, input);
            default -> {}
        }
    }

    private static Stream<Term> effects(Event step, String kind) {
        return step.effects().elements().stream().filter(effect -> effect.kind().equals(kind));
    }

    private static Stream<Term> inOrder(Stream<Term> effects) {
        return effects.sorted(
                Comparator.<Term>comparingInt(effect -> effect.get("number").number()));
    }

    private void fence(Event step, Term input) {
        switch (input.kind()) {
            case "enter" -> {
                int member = input.get("member").number();
                long round = rounds.getOrDefault(step.group() + " " + member, 0L) + 1;
                rounds.put(step.group() + " " + member, round);
                firstRounds.put("" + step.group(), 1L);
                bytes.merge(
                        step.group() + " " + round,
                        (long) input.get("payload").get("size").number(),
                        Long::sum);
                deeds.add(new Deed.Enter(call(step, member, round), payload(input.get("payload"))));
            }
            case "deadline", "cancel" ->
                deeds.add(new Deed.GiveUp(call(step, input), input.kind().equals("cancel")));
            case "end" -> endedFences.add(step.node() + " " + step.group());
            default -> {}
        }
        effects(step, "tell").forEachOrdered(tell -> tell(step, call(step, tell), tell.get("outcome")));
    }

    private void tell(Event step, Call call, Term outcome) {
        if (outcome.kind().equals("completed")) {
            int size = header.homes(call.group()).size();
            deeds.add(new Deed.Completed(call, Optional.of(result(outcome.get("data"), size))));
        } else if (outcome.kind().equals("aborted")) {
            deeds.add(aborted(call, outcome.get("verdict")));
        } else {
            // The service knows no release. To it, the callers of a released group have cancelled.
            if (endedFences.contains(step.node() + " " + step.group())) {
                deeds.add(new Deed.GiveUp(call, true));
            }
            deeds.add(new Deed.Unknown(call));
        }
    }

    private List<Datum> result(Term entries, int size) {
        List<Datum> result = new ArrayList<>(Collections.nCopies(size, Datum.NONE));
        for (Term entry : entries.elements()) {
            int member = entry.get("member").number();
            if (member >= 0 && member < size && result.get(member).equals(Datum.NONE)) {
                result.set(member, payload(entry.get("payload")));
            } else {
                result.add(Datum.MISFIT);
            }
        }
        return result;
    }

    private Deed aborted(Call call, Term verdict) {
        List<Integer> homes = header.homes(call.group());
        Ranks members =
                verdict.get("absent").ranks().union(verdict.get("cancelled").ranks());
        Ranks nodes = verdict.get("lost").ranks().union(verdict.get("silent").ranks());
        Ranks hosts = Ranks.of(
                members.stream().filter(member -> member < homes.size()).map(member -> homes.get(member)));
        String cause = verdict.get("cause").text();
        if (!Deeds.CAUSES.contains(cause)) {
            throw new BadInputException("there is no cause '" + cause + "'");
        }
        // The judge knows no sizes, and a late member may be the first to hear of the abort.
        if (cause.equals("missed")
                && bytes.getOrDefault(call.group() + " " + call.round(), 0L)
                        > trace.setup().resultLimit()) {
            return new Deed.Aborted(call, Optional.of("limit"), Optional.empty(), Ranks.of());
        }
        return new Deed.Aborted(
                call,
                Optional.of(cause),
                Optional.of(nodes.union(hosts)),
                members.union(header.membersOn(call.group(), nodes)));
    }

    private Call call(Event step, Term named) {
        return call(step, named.get("member").number(), named.get("round").number());
    }

    private Call call(Event step, int member, long round) {
        List<Integer> homes = header.homes("" + step.group());
        if (member < 0 || member >= homes.size() || homes.get(member) != step.node()) {
            throw new BadInputException("member " + member + " is not on node " + step.node());
        }
        return new Call("" + step.group(), member, round);
    }

    private Datum payload(Term payload) {
        int size = payload.get("size").number();
        String name = payload.get("id").text() + " (" + size + " bytes)";
        return size == 0 ? Datum.NONE : data.of(name, name);
    }

    /** A trace holds one tree, so a stream to or from another family has only one end in it. */
    private void courier(Event step, Term input) {
        if (input.kind().equals("post") && isOwn(input.get("target"))) {
            deeds.add(new Deed.Post(node(input.get("target")), parcel(input)));
        }
        effects(step, "deliver")
                .filter(deliver -> isOwn(deliver.get("source")))
                .forEachOrdered(deliver -> deeds.add(new Deed.Received(node(deliver.get("source")), parcel(deliver))));
        inOrder(effects(step, "settle"))
                .filter(settle -> isOwn(settle.get("target")))
                .forEachOrdered(settle -> deeds.add(settled(settle)));
    }

    private static Deed settled(Term settle) {
        String outcome = settle.get("outcome").text();
        if (!Deeds.FATES.contains(outcome)) {
            throw new BadInputException("there is no outcome '" + outcome + "'");
        }
        return new Deed.Settled(node(settle.get("target")), outcome);
    }

    private boolean isOwn(Term address) {
        return address.get("family").number() == trace.setup().family();
    }

    private static int node(Term address) {
        return address.get("node").number();
    }

    private void broadcast(Event step, Term input) {
        if (input.kind().equals("publish")) {
            deeds.add(new Deed.Broadcast(parcel(input.get("entry"))));
        }
        inOrder(effects(step, "deliver"))
                .<Term>map(deliver -> deliver.get("entry"))
                .forEachOrdered(entry -> deeds.add(
                        new Deed.Delivered(0, parcel(entry), entry.get("joins").ranks())));
    }

    private Datum parcel(Term carrier) {
        Term parcel = carrier.get("parcel");
        String name = Stream.of("purpose", "origin", "ticket", "job", "rank", "tag")
                        .map(field -> parcel.get(field).value() + " ")
                        .collect(Collectors.joining())
                + payload(parcel.get("data")).text();
        return data.of(name, name);
    }
}
