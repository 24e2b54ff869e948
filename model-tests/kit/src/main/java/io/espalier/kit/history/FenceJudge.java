package io.espalier.kit.history;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Terms;
import io.espalier.kit.history.Deed.Call;
import io.espalier.kit.history.ServiceSpecs.Answer;
import io.espalier.kit.tlc.Evaluator.State;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Has the spec judge the calls of one group, each round in a window of its own, and puts its answers into words. */
final class FenceJudge {
    private static final String NO_OUTCOME = "no outcome yet";

    private static final class Round {
        final Map<Integer, Datum> contributions = new HashMap<>();
        final Map<Class<?>, Happening> firstOutcomes = new HashMap<>();
        State state;
        Ranks overdue = Ranks.of();
        Ranks cancelled = Ranks.of();
        int ended;

        Round(State state) {
            this.state = state;
        }
    }

    private final ServiceSpecs specs;
    private final Header header;
    private final Failures failures;
    private final String group;
    private final List<Integer> homes;
    private final Ranks hosts;
    private final long firstRound;

    private final Map<Long, Round> rounds = new HashMap<>();
    private final Map<Integer, Long> callsMade = new HashMap<>();
    private final Map<Integer, Happening> waiting = new HashMap<>();
    private long latestRound;
    private long completedRounds;

    FenceJudge(ServiceSpecs specs, Header header, Failures failures, String group, long firstRound) {
        this.specs = specs;
        this.header = header;
        this.failures = failures;
        this.group = group;
        this.homes = header.homes(group);
        this.hosts = Ranks.of(header.homes(group).stream().mapToInt(node -> node));
        this.firstRound = firstRound;
    }

    static Object cureOf(Deed.OfCall deed) {
        return deed instanceof Deed.Enter ? deed.call() : causeIn(deed.call());
    }

    private static Object causeIn(Call call) {
        return List.of(call.group(), call.round());
    }

    long completedRounds() {
        return completedRounds;
    }

    Optional<Objection> take(Happening event, Deed.OfCall deed) {
        Call call = deed.call();
        if (deed instanceof Deed.Enter enter) {
            return enter(event, call, enter.data());
        }
        Round round = rounds.get(call.round());
        if (round == null || !isWaiting(call)) {
            // A timer or a cancel may lose the race with the end of its call.
            return deed instanceof Deed.GiveUp ? Optional.empty() : Optional.of(withoutCall(event, call));
        } else if (deed instanceof Deed.GiveUp giveUp) {
            round.state = ask(round.state, giveUp.cancels() ? "cancel" : "timeout", call, Map.of())
                    .state();
            if (giveUp.cancels()) {
                round.cancelled = round.cancelled.union(Ranks.of(event.node()));
            } else {
                round.overdue = round.overdue.union(Ranks.of(event.node()));
            }
            return Optional.empty();
        }
        return end(event, deed, round);
    }

    /** A node that has stopped cannot say that its deadline has passed, though others may know when that was. */
    void crash(int node) {
        for (Happening call : hosts.contains(node) ? List.copyOf(waiting.values()) : List.<Happening>of()) {
            if (call.node() == node && call.deed() instanceof Deed.Enter enter) {
                var unused = take(call, new Deed.GiveUp(enter.call(), false));
            }
        }
    }

    /** Returns an objection for each call that never ended at a node that runs. */
    Stream<Objection> unfinished() {
        return waiting.values().stream()
                .filter(enter -> !failures.hasCrashed(enter.node()))
                .map(enter -> Objection.to(
                        enter, "EveryCallReturns", "that call has no outcome", "an outcome, or a crash, after it"));
    }

    private boolean isWaiting(Call call) {
        return waiting.containsKey(call.member()) && call.round() - firstRound == made(call) - 1;
    }

    private long made(Call call) {
        return callsMade.getOrDefault(call.member(), 0L);
    }

    private Optional<Objection> enter(Happening event, Call call, Datum data) {
        Happening earlier = waiting.get(call.member());
        if (earlier != null) {
            String but = "its call of line " + earlier.place().line() + " has no outcome";
            return Optional.of(Objection.to(event, "EveryCallReturns", but, "an outcome of that call"));
        } else if (call.round() - firstRound != made(call)) {
            String due = "round " + Long.toUnsignedString(firstRound + made(call));
            return Optional.of(
                    Objection.to(event, "Recovery", "it is out of step: each member enters every round once", due));
        }
        Round round = rounds.computeIfAbsent(
                call.round(),
                unused -> new Round(specs.ask(event("open", call, Map.of())).state()));
        round.state = ask(round.state, "enter", call, Map.of("data", data.id())).state();
        round.contributions.put(call.member(), data);
        callsMade.put(call.member(), made(call) + 1);
        waiting.put(call.member(), event);
        latestRound = Math.max(latestRound, call.round());
        return Optional.empty();
    }

    private Objection withoutCall(Happening event, Call call) {
        boolean hasEnded = call.round() >= firstRound && call.round() - firstRound < made(call);
        String allowed = waiting.containsKey(call.member())
                ? "an outcome of round " + (firstRound + made(call) - 1)
                : "entering round " + Long.toUnsignedString(firstRound + made(call));
        return Objection.to(
                event,
                !hasEnded && event.deed() instanceof Deed.Completed ? "Barrier" : "OneOutcome",
                hasEnded ? "that call has ended already" : "it has not entered that round",
                allowed);
    }

    private Optional<Objection> end(Happening event, Deed.OfCall outcome, Round round) {
        Call call = outcome.call();
        Answer answer;
        if (outcome instanceof Deed.Completed completed) {
            List<Long> ids = result(completed).stream().map(Datum::id).toList();
            answer = ask(
                    round.state,
                    "completed",
                    call,
                    Map.of("withData", completed.data().isPresent(), "data", ids));
        } else if (outcome instanceof Deed.Aborted aborted) {
            answer = ask(overdueIfUnrecorded(round, call), "aborted", call, verdict(aborted));
        } else {
            answer = ask(overdueIfUnrecorded(round, call), "unknown", call, Map.of());
        }
        if (!answer.isAccepted()) {
            return Optional.of(explain(event, outcome, round, answer));
        }
        round.state = answer.state();
        boolean first = round.firstOutcomes.putIfAbsent(outcome.getClass(), event) == null;
        completedRounds += first && outcome instanceof Deed.Completed ? 1 : 0;
        waiting.remove(call.member());
        if (++round.ended == homes.size()) {
            rounds.remove(call.round());
        }
        return Optional.empty();
    }

    /** A history without causes may have left out a timeout anywhere. */
    private State overdueIfUnrecorded(Round round, Call call) {
        return header.causes()
                ? round.state
                : ask(round.state, "timeout", call, Map.of()).state();
    }

    /** The spec leaves empty payloads out, so a result of the wrong length is marked. A barrier's may be empty. */
    private List<Datum> result(Deed.Completed completed) {
        List<Datum> data = completed.data().orElse(List.of());
        if (data.isEmpty() || data.size() == homes.size()) {
            return data;
        }
        List<Datum> marked = new ArrayList<>(data.subList(0, Math.min(data.size(), homes.size())));
        marked.addAll(Collections.nCopies(Math.max(1, homes.size() - data.size()), Datum.MISFIT));
        return marked;
    }

    private Map<String, Object> verdict(Deed.Aborted aborted) {
        boolean withBlame = header.causes() && aborted.blamed().isPresent();
        // A verdict can have been forgotten only if a later round may have been decided.
        boolean mayBeMissed =
                latestRound > aborted.call().round() || !failures.nodes().isEmpty();
        Optional<String> given = aborted.cause().filter(cause -> mayBeMissed || !cause.equals("missed"));
        List<String> causes =
                mayBeMissed ? List.of("lost", "cancel", "deadline", "missed") : List.of("lost", "cancel", "deadline");
        if (!header.causes() || (!withBlame && given.isEmpty())) {
            causes = List.of("missed");
        } else if (given.isPresent()) {
            causes = List.of(given.orElseThrow());
        }
        // A relay outside the group gets a number past the members'.
        Ranks relays = Ranks.of(
                aborted.blamed().orElse(Ranks.of()).minus(hosts).stream().map(node -> homes.size() + node));
        return Map.of(
                "causes",
                causes,
                "withBlame",
                withBlame,
                "blamed",
                Terms.of(aborted.blamedMembers().union(relays)),
                "failures",
                !failures.nodes().isEmpty());
    }

    private Answer ask(State state, String kind, Call call, Map<String, Object> details) {
        return specs.ask(state, event(kind, call, details));
    }

    private Map<String, Object> event(String kind, Call call, Map<String, Object> details) {
        Ranks lost = header.membersOn(group, failures.nodes());
        // No round can complete without the lost member, so nothing is given away by letting the others give up.
        boolean cutOff = !lost.isEmpty() || failures.isCutOff(homes.get(call.member()));
        Map<String, Object> event = new HashMap<>(details);
        event.put("kind", kind);
        event.put("size", (long) homes.size());
        event.put("member", (long) call.member());
        event.put("lost", Terms.of(lost));
        event.put("cutOff", cutOff ? Set.of((long) call.member()) : Set.of());
        return event;
    }

    private Objection explain(Happening event, Deed.OfCall outcome, Round round, Answer answer) {
        Call call = outcome.call();
        String property = answer.broken();
        String allowed = answer.allowedOr(NO_OUTCOME);
        List<Call> absent = IntStream.range(0, homes.size())
                .filter(member -> !round.contributions.containsKey(member))
                .<Call>mapToObj(member -> new Call(group, member, call.round()))
                .toList();
        Ranks absentNodes = Ranks.of(absent.stream().mapToInt(other -> homes.get(other.member())));
        if (property.equals("Barrier")) {
            String but = nodes(absentNodes) + (absentNodes.size() == 1 ? " has" : " have") + " not entered it";
            return Objection.to(event, property, but, allowed).curedBy(cures -> cures.containsAll(absent));
        } else if (property.equals("OneOutcome")) {
            Happening other = round.firstOutcomes.getOrDefault(
                    outcome instanceof Deed.Completed ? Deed.Aborted.class : Deed.Completed.class, event);
            return Objection.to(
                    event, property, other.sentence() + other.place().cited(), allowed);
        } else if (outcome instanceof Deed.Completed completed) {
            return wrongData(event, completed.data().orElse(List.of()), round);
        }
        Objection objection = outcome instanceof Deed.Aborted aborted && property.equals("Blame")
                ? wrongBlame(event, aborted, round, absentNodes)
                : Objection.to(
                        event,
                        property,
                        "no timeout, cancel or lost member gives it that cause",
                        allowed.replace("aborted", "aborted for another cause"));
        return objection.curedBy(cures -> cures.contains(causeIn(call)) || cures.contains(Failures.CURE));
    }

    private Objection wrongBlame(Happening event, Deed.Aborted aborted, Round round, Ranks absent) {
        Happening first = round.firstOutcomes.get(Deed.Aborted.class);
        if (first != null
                && first.deed() instanceof Deed.Aborted other
                && other.blamed().isPresent()
                && other.cause().equals(aborted.cause())
                && failures.nodes().isEmpty()) {
            return Objection.to(event, "Blame", first.sentence() + first.place().cited(), "the same blame");
        }
        Ranks lost = failures.nodes().filter(node -> hosts.contains(node));
        List<String> facts = new ArrayList<>();
        List<String> allowed = new ArrayList<>();
        if (!lost.isEmpty()) {
            facts.add(nodes(lost) + " failed");
            allowed.add("blame for a lost member");
        }
        if (!round.cancelled.isEmpty()) {
            facts.add(nodes(round.cancelled) + " cancelled");
            allowed.add("blame for a member that cancelled");
        }
        if (!round.overdue.isEmpty()) {
            facts.add(nodes(round.overdue) + " timed out" + (absent.isEmpty() ? "" : " without " + nodes(absent)));
            allowed.add("blame for those absent or silent, and not for all who timed out");
        }
        return facts.isEmpty()
                ? Objection.to(event, "Blame", "nobody is at fault", "no blame")
                : Objection.to(event, "Blame", String.join(" and ", facts), String.join(", or ", allowed));
    }

    private static String nodes(Ranks nodes) {
        return (nodes.size() == 1 ? "node " : "nodes ") + nodes;
    }

    private Objection wrongData(Happening event, List<Datum> data, Round round) {
        if (data.size() != homes.size()) {
            String but = "its result has " + data.size() + " entries";
            return Objection.to(event, "ExactData", but, "one entry for each of the " + homes.size() + " members");
        }
        int wrong = IntStream.range(0, homes.size())
                .filter(member -> !data.get(member).equals(round.contributions.getOrDefault(member, Datum.NONE)))
                .findFirst()
                .orElseThrow();
        return Objection.to(
                event,
                "ExactData",
                "its result has " + data.get(wrong).text() + " for node " + homes.get(wrong),
                round.contributions.getOrDefault(wrong, Datum.NONE).text() + ", which that node contributed");
    }
}
