package io.espalier.kit.history;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What the callers of one run did and were told. Each node's events are in its own order. */
public record History(Header header, Map<String, Long> firstRounds, List<HistoryEvent> events) {
    /**
     * What the service specs make of a history.
     *
     * @param accepted the events that they allow, in an order in which they do
     */
    public record Finding(Optional<SpecViolation> violation, List<HistoryEvent> accepted, long completedRounds) {}

    /** Judges a complete history whose nodes' events may have come in any order. */
    public Finding judge(ServiceSpecs specs) {
        SpecChecker judge = new SpecChecker(specs, header, firstRounds);
        Interleaving interleaving = new Interleaving(judge, events);
        Optional<SpecViolation> violation = interleaving
                .run()
                .or(() -> earliest(Stream.concat(
                        judge.unendedCalls(),
                        judge.undelivered(has(operation -> operation instanceof Operation.Settled)))));
        List<HistoryEvent> accepted = interleaving.taken();
        if (violation.isPresent() && violation.get().property().equals("Barrier")) {
            accepted = notAfter(violation.get().at(), accepted);
        }
        return new Finding(violation, accepted, judge.completedRounds());
    }

    /** The search takes calls first, so a story would else show the missing member entering before the early exit. */
    private List<HistoryEvent> notAfter(HistoryEvent end, List<HistoryEvent> taken) {
        List<HistoryEvent> before = new ArrayList<>();
        Set<Integer> past = new HashSet<>();
        for (HistoryEvent event : taken) {
            if (header.isLater(event, end)) {
                past.add(event.node());
            } else if (!past.contains(event.node())) {
                before.add(event);
            }
        }
        return before;
    }

    /** Judges the start of a run, whose events are in an order in which they may have happened. */
    public Finding judgeInOrder(ServiceSpecs specs) {
        SpecChecker judge = new SpecChecker(specs, header, firstRounds);
        List<HistoryEvent> accepted = new ArrayList<>();
        for (HistoryEvent event : events) {
            Optional<SpecViolation> violation = judge.take(event);
            if (violation.isPresent()) {
                return new Finding(violation, accepted, judge.completedRounds());
            }
            accepted.add(event);
        }
        return new Finding(Optional.empty(), accepted, judge.completedRounds());
    }

    private Optional<SpecViolation> earliest(Stream<SpecViolation> objections) {
        IdentityHashMap<HistoryEvent, SpecViolation> byEvent = new IdentityHashMap<>();
        objections.forEach(violation -> byEvent.put(violation.at(), violation));
        return events.stream()
                .<SpecViolation>flatMap(event -> Stream.<SpecViolation>ofNullable(byEvent.get(event)))
                .findFirst();
    }

    private boolean has(Predicate<Operation> test) {
        return events.stream().anyMatch(event -> test.test(event.operation()));
    }
}
