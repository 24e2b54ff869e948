package io.espalier.kit.history;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What the callers of one run did and were told. Each node's events are in its own order. */
public record History(Header header, Map<String, Long> firstRounds, List<Happening> events) {
    /**
     * What the service specs make of a history.
     *
     * @param accepted the events that they allow, in an order in which they do
     */
    public record Finding(Optional<Objection> objection, List<Happening> accepted, long completedRounds) {}

    /** Judges a complete history whose nodes' events may have come in any order. */
    public Finding judge(ServiceSpecs specs) {
        Judge judge = new Judge(specs, header, firstRounds);
        Interleaving interleaving = new Interleaving(judge, events);
        Optional<Objection> objection = interleaving
                .run()
                .or(() -> earliest(Stream.concat(
                        judge.unendedCalls(), judge.undelivered(has(deed -> deed instanceof Deed.Settled)))));
        return new Finding(objection, interleaving.taken(), judge.completedRounds());
    }

    /** Judges the start of a run, whose events are in an order in which they may have happened. */
    public Finding judgeInOrder(ServiceSpecs specs) {
        Judge judge = new Judge(specs, header, firstRounds);
        List<Happening> accepted = new ArrayList<>();
        for (Happening event : events) {
            Optional<Objection> objection = judge.take(event);
            if (objection.isPresent()) {
                return new Finding(objection, accepted, judge.completedRounds());
            }
            accepted.add(event);
        }
        return new Finding(Optional.empty(), accepted, judge.completedRounds());
    }

    private Optional<Objection> earliest(Stream<Objection> objections) {
        IdentityHashMap<Happening, Objection> byEvent = new IdentityHashMap<>();
        objections.forEach(objection -> byEvent.put(objection.at(), objection));
        return events.stream()
                .<Objection>flatMap(event -> Stream.<Objection>ofNullable(byEvent.get(event)))
                .findFirst();
    }

    /** Returns the guarantees on which this history has no bearing, each with the reason. */
    public Map<String, String> unchecked() {
        Map<String, String> unchecked = new LinkedHashMap<>();
        if (!has(deed -> deed instanceof Deed.Completed)) {
            List.of("Barrier", "ExactData", "OneOutcome").forEach(name -> unchecked.put(name, "no round completes"));
        } else if (!has(
                deed -> deed instanceof Deed.Completed done && done.data().isPresent())) {
            unchecked.put("ExactData", "no result has \"data\"");
        }
        if (!has(deed -> deed instanceof Deed.Enter)) {
            List.of("EveryCallReturns", "Recovery", "NoNeedlessAbort", "Blame", "Independence")
                    .forEach(name -> unchecked.put(name, "nobody enters a fence"));
        } else if (!header.causes()) {
            List.of("Recovery", "NoNeedlessAbort", "Blame", "Independence")
                    .forEach(name -> unchecked.put(name, "the header does not say \"causes\":true"));
        } else {
            if (!has(deed -> deed instanceof Deed.Aborted abort && abort.namesCulprits())) {
                unchecked.put("Blame", "no abort blames anyone");
            }
            if (firstRounds.size() < 2) {
                unchecked.put("Independence", "only one group is used");
            }
        }
        if (!has(deed -> deed instanceof Deed.Post)) {
            unchecked.put("OnceInOrder", "nothing is posted");
        }
        if (!has(deed -> deed instanceof Deed.Broadcast)) {
            List.of("AllOrLost", "OneOrder").forEach(name -> unchecked.put(name, "nothing is broadcast"));
        }
        return unchecked;
    }

    private boolean has(Predicate<Deed> test) {
        return events.stream().anyMatch(event -> test.test(event.deed()));
    }
}
