package io.espalier.kit.history;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Payload;
import io.espalier.core.machine.Terms;
import io.espalier.kit.check.ReductionChecker;
import io.espalier.kit.history.Operation.Call;
import io.espalier.kit.history.ServiceSpecs.Answer;
import io.espalier.kit.tlc.Evaluator.State;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.checkerframework.checker.nullness.qual.Nullable;

/** Has the spec judge the calls of one group, each round in a window of its own, and puts its answers into words. */
final class FenceSpecChecker {
    private static final String NO_OUTCOME = "no outcome yet";

    private static final class Round {
        final Map<Integer, Value> contributions = new HashMap<>();
        final List<Payload> arrays = new ArrayList<>();
        final ReductionChecker reduction = new ReductionChecker();
        final Map<Class<?>, HistoryEvent> firstOutcomes = new HashMap<>();
        final Map<Integer, HistoryEvent> timedEnters = new HashMap<>();

        @Nullable
        HistoryEvent latestEnter;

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
    private final Map<Integer, HistoryEvent> waiting = new HashMap<>();
    private long latestRound;
    private long completedRounds;

    FenceSpecChecker(ServiceSpecs specs, Header header, Failures failures, String group, long firstRound) {
        this.specs = specs;
        this.header = header;
        this.failures = failures;
        this.group = group;
        this.homes = header.homes(group);
        this.hosts = Ranks.of(header.homes(group).stream().mapToInt(node -> node));
        this.firstRound = firstRound;
    }

    static Object cureOf(Operation.OfCall operation) {
        return operation instanceof Operation.Enter ? operation.call() : causeIn(operation.call());
    }

    private static Object causeIn(Call call) {
        return List.of(call.group(), call.round());
    }

    long completedRounds() {
        return completedRounds;
    }

    Optional<SpecViolation> take(HistoryEvent event, Operation.OfCall operation) {
        Call call = operation.call();
        if (operation instanceof Operation.Enter enter) {
            return enter(event, enter);
        }
        Round round = rounds.get(call.round());
        if (round == null || !isWaiting(call)) {
            // A timer or a cancel may lose the race with the end of its call.
            return operation instanceof Operation.GiveUp ? Optional.empty() : Optional.of(withoutCall(event, call));
        } else if (operation instanceof Operation.GiveUp giveUp) {
            round.state = ask(round.state, giveUp.cancels() ? "cancel" : "timeout", call, Map.of())
                    .state();
            if (giveUp.cancels()) {
                round.cancelled = round.cancelled.union(Ranks.of(event.node()));
            } else {
                round.overdue = round.overdue.union(Ranks.of(event.node()));
            }
            return Optional.empty();
        }
        return end(event, operation, round);
    }

    /** A node that has stopped cannot say that its deadline has passed, though others may know when that was. */
    void crash(int node) {
        for (HistoryEvent call : hosts.contains(node) ? List.copyOf(waiting.values()) : List.<HistoryEvent>of()) {
            if (call.node() == node && call.operation() instanceof Operation.Enter enter) {
                var unused = take(call, new Operation.GiveUp(enter.call(), false));
            }
        }
    }

    /** Returns an violation for each call that never ended at a node that runs. */
    Stream<SpecViolation> unfinished() {
        return waiting.values().stream()
                .filter(enter -> !failures.hasCrashed(enter.node()))
                .map(enter -> SpecViolation.to(
                        enter, "EveryCallReturns", "that call has no outcome", "an outcome, or a crash, after it"));
    }

    private boolean isWaiting(Call call) {
        return waiting.containsKey(call.member()) && call.round() - firstRound == made(call) - 1;
    }

    private long made(Call call) {
        return callsMade.getOrDefault(call.member(), 0L);
    }

    private Optional<SpecViolation> enter(HistoryEvent event, Operation.Enter enter) {
        Call call = enter.call();
        Value data = enter.data();
        HistoryEvent earlier = waiting.get(call.member());
        if (earlier != null) {
            String but = "its call of line " + earlier.place().line() + " has no outcome";
            return Optional.of(SpecViolation.to(event, "EveryCallReturns", but, "an outcome of that call"));
        } else if (call.round() - firstRound != made(call)) {
            String due = "round " + Long.toUnsignedString(firstRound + made(call));
            return Optional.of(
                    SpecViolation.to(event, "Recovery", "it is out of step: each member enters every round once", due));
        }
        Round round = rounds.computeIfAbsent(
                call.round(),
                unused -> new Round(specs.ask(event("open", call, Map.of())).state()));
        round.state = ask(round.state, "enter", call, Map.of("data", data.id())).state();
        round.contributions.put(call.member(), data);
        enter.values().ifPresent(values -> round.arrays.add(values));
        if (event.time().isPresent()) {
            round.timedEnters.put(call.member(), event);
            HistoryEvent latest = round.latestEnter;
            round.latestEnter = latest == null || event.nanosAfter(latest) > 0 ? event : latest;
        }
        callsMade.put(call.member(), made(call) + 1);
        waiting.put(call.member(), event);
        latestRound = Math.max(latestRound, call.round());
        return Optional.empty();
    }

    private SpecViolation withoutCall(HistoryEvent event, Call call) {
        boolean hasEnded = call.round() >= firstRound && call.round() - firstRound < made(call);
        String allowed = waiting.containsKey(call.member())
                ? "an outcome of round " + (firstRound + made(call) - 1)
                : "entering round " + Long.toUnsignedString(firstRound + made(call));
        return SpecViolation.to(
                event,
                !hasEnded && event.operation() instanceof Operation.Completed ? "Barrier" : "OneOutcome",
                hasEnded ? "that call has ended already" : "it has not entered that round",
                allowed);
    }

    private Optional<SpecViolation> end(HistoryEvent event, Operation.OfCall outcome, Round round) {
        Call call = outcome.call();
        Answer answer;
        if (outcome instanceof Operation.Completed completed) {
            List<Long> ids = result(completed).stream().map(Value::id).toList();
            Object later = Terms.of(later(event, round));
            answer = ask(
                    round.state,
                    "completed",
                    call,
                    Map.of("withData", completed.data().isPresent(), "data", ids, "later", later));
        } else if (outcome instanceof Operation.Aborted aborted) {
            answer = ask(overdueIfUnrecorded(round, call), "aborted", call, verdict(aborted));
        } else {
            answer = ask(overdueIfUnrecorded(round, call), "unknown", call, Map.of());
        }
        if (!answer.isAccepted()) {
            return Optional.of(explain(event, outcome, round, answer));
        }
        if (outcome instanceof Operation.Completed completed
                && completed.values().isPresent()) {
            Optional<String> fault = round.reduction.faultOf(completed.values().orElseThrow(), round.arrays);
            if (fault.isPresent()) {
                String allowed = "each member's values counted once, and the same result for all";
                return Optional.of(SpecViolation.to(event, "ExactReduction", fault.orElseThrow(), allowed));
            }
        }
        round.state = answer.state();
        boolean first = round.firstOutcomes.putIfAbsent(outcome.getClass(), event) == null;
        completedRounds += first && outcome instanceof Operation.Completed ? 1 : 0;
        waiting.remove(call.member());
        if (++round.ended == homes.size()) {
            rounds.remove(call.round());
        }
        return Optional.empty();
    }

    /** Returns the members that by the clock entered only after this outcome. TLC's 32 bits cannot hold the times. */
    private Ranks later(HistoryEvent outcome, Round round) {
        HistoryEvent latest = round.latestEnter;
        if (latest == null || !header.isLater(latest, outcome)) {
            return Ranks.of();
        }
        return Ranks.of(IntStream.range(0, homes.size())
                .filter(member -> header.isLater(round.timedEnters.getOrDefault(member, outcome), outcome)));
    }

    /** A history without causes may have left out a timeout anywhere. */
    private State overdueIfUnrecorded(Round round, Call call) {
        return header.causes()
                ? round.state
                : ask(round.state, "timeout", call, Map.of()).state();
    }

    /** The spec leaves empty payloads out, so a result of the wrong length is marked. A barrier's may be empty. */
    private List<Value> result(Operation.Completed completed) {
        List<Value> data = completed.data().orElse(List.of());
        if (data.isEmpty() || data.size() == homes.size()) {
            return data;
        }
        List<Value> marked = new ArrayList<>(data.subList(0, Math.min(data.size(), homes.size())));
        marked.addAll(Collections.nCopies(Math.max(1, homes.size() - data.size()), Value.MISFIT));
        return marked;
    }

    private Map<String, Object> verdict(Operation.Aborted aborted) {
        boolean withBlame = header.causes() && aborted.blamed().isPresent();
        // A verdict can have been forgotten only if a later round may have been decided.
        boolean mayBeMissed =
                latestRound > aborted.call().round() || !failures.nodes().isEmpty();
        Optional<String> given = aborted.cause().filter(cause -> mayBeMissed || !cause.equals("missed"));
        List<String> causes = mayBeMissed
                ? List.of("lost", "cancel", "deadline", "mismatch", "missed")
                : List.of("lost", "cancel", "deadline", "mismatch");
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

    private SpecViolation explain(HistoryEvent event, Operation.OfCall outcome, Round round, Answer answer) {
        Call call = outcome.call();
        String property = answer.broken();
        String allowed = answer.allowedOr(NO_OUTCOME);
        List<Call> absent = IntStream.range(0, homes.size())
                .filter(member -> !round.contributions.containsKey(member))
                .<Call>mapToObj(member -> new Call(group, member, call.round()))
                .toList();
        Ranks absentNodes = Ranks.of(absent.stream().mapToInt(other -> homes.get(other.member())));
        HistoryEvent latest = round.latestEnter;
        if (property.equals("Barrier") && latest != null && header.isLater(latest, event)) {
            String but = String.format(
                    Locale.ROOT,
                    "node %d enters it only %s later%s",
                    latest.node(),
                    duration(latest.nanosAfter(event)),
                    latest.place().cited());
            return SpecViolation.to(event, property, but, allowed);
        } else if (property.equals("Barrier")) {
            String but = nodes(absentNodes) + (absentNodes.size() == 1 ? " has" : " have") + " not entered it";
            return SpecViolation.to(event, property, but, allowed).curedBy(cures -> cures.containsAll(absent));
        } else if (property.equals("OneOutcome")) {
            HistoryEvent other = round.firstOutcomes.getOrDefault(
                    outcome instanceof Operation.Completed ? Operation.Aborted.class : Operation.Completed.class,
                    event);
            return SpecViolation.to(
                    event, property, other.sentence() + other.place().cited(), allowed);
        } else if (property.equals("ExactReduction")) {
            return SpecViolation.to(event, property, disagreement(round), allowed);
        } else if (outcome instanceof Operation.Completed completed) {
            return wrongData(event, completed.data().orElse(List.of()), round);
        }
        SpecViolation violation = outcome instanceof Operation.Aborted aborted && property.equals("Blame")
                ? wrongBlame(event, aborted, round, absentNodes)
                : SpecViolation.to(
                        event,
                        property,
                        "no timeout, cancel or lost member gives it that cause",
                        allowed.replace("aborted", "aborted for another cause"));
        return violation.curedBy(cures -> cures.contains(causeIn(call)) || cures.contains(Failures.CURE));
    }

    private SpecViolation wrongBlame(HistoryEvent event, Operation.Aborted aborted, Round round, Ranks absent) {
        HistoryEvent first = round.firstOutcomes.get(Operation.Aborted.class);
        if (first != null
                && first.operation() instanceof Operation.Aborted other
                && other.blamed().isPresent()
                && other.cause().equals(aborted.cause())
                && failures.nodes().isEmpty()) {
            return SpecViolation.to(
                    event, "Blame", first.sentence() + first.place().cited(), "the same blame");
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
                ? SpecViolation.to(event, "Blame", "nobody is at fault", "no blame")
                : SpecViolation.to(event, "Blame", String.join(" and ", facts), String.join(", or ", allowed));
    }

    private static String duration(long nanos) {
        return nanos < 1_000_000
                ? String.format(Locale.ROOT, "%,d ns", nanos)
                : String.format(Locale.ROOT, "%,.1f ms", nanos / 1e6);
    }

    private static String nodes(Ranks nodes) {
        return (nodes.size() == 1 ? "node " : "nodes ") + nodes;
    }

    private String disagreement(Round round) {
        List<Value> calls = IntStream.range(0, homes.size())
                .<Value>mapToObj(member -> round.contributions.getOrDefault(member, Value.NONE))
                .toList();
        Value array = calls.stream().filter(call -> call.isArray()).findFirst().orElseThrow();
        Value other =
                calls.stream().filter(call -> !call.equals(array)).findFirst().orElseThrow();
        return "node " + homes.get(calls.indexOf(array)) + " called for " + array.text() + ", and node "
                + homes.get(calls.indexOf(other)) + " for " + (other.isArray() ? other.text() : "no reduction");
    }

    private SpecViolation wrongData(HistoryEvent event, List<Value> data, Round round) {
        if (data.size() != homes.size()) {
            String but = "its result has " + data.size() + " entries";
            return SpecViolation.to(event, "ExactData", but, "one entry for each of the " + homes.size() + " members");
        }
        int wrong = IntStream.range(0, homes.size())
                .filter(member -> !data.get(member).equals(round.contributions.getOrDefault(member, Value.NONE)))
                .findFirst()
                .orElseThrow();
        return SpecViolation.to(
                event,
                "ExactData",
                "its result has " + data.get(wrong).text() + " for node " + homes.get(wrong),
                round.contributions.getOrDefault(wrong, Value.NONE).text() + ", which that node contributed");
    }
}
