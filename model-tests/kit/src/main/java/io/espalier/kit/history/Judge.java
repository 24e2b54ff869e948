package io.espalier.kit.history;

import io.espalier.core.Ranks;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Judges events by the service specs, in the order in which it is given them. One that is refused changes nothing. */
public final class Judge {
    private final ServiceSpecs specs;
    private final Header header;
    private final Map<String, Long> firstRounds;
    private final Failures failures;
    private final Map<String, FenceJudge> fences = new LinkedHashMap<>();
    private final Map<List<Integer>, StreamJudge> streams = new LinkedHashMap<>();
    private final BroadcastJudge broadcasts;

    /** Each group starts at round 1. */
    public Judge(ServiceSpecs specs, Header header) {
        this(specs, header, Map.of());
    }

    Judge(ServiceSpecs specs, Header header, Map<String, Long> firstRounds) {
        this.specs = specs;
        this.header = header;
        this.firstRounds = new HashMap<>(firstRounds);
        this.failures = new Failures();
        this.broadcasts = new BroadcastJudge(specs, failures, header.nodes());
    }

    public Optional<Objection> take(Happening event) {
        Deed deed = event.deed();
        int node = event.node();
        if (deed instanceof Deed.OfCall step) {
            return fence(step.call().group()).take(event, step);
        } else if (deed instanceof Deed.Received received) {
            return stream(received.from(), node).receive(event, received.data());
        } else if (deed instanceof Deed.Settled settled) {
            return stream(node, settled.to()).settle(event, settled.outcome());
        } else if (deed instanceof Deed.Delivered delivered) {
            return broadcasts.deliver(event, delivered);
        } else if (deed instanceof Deed.Post post) {
            stream(node, post.to()).post(event, post.data());
        } else if (deed instanceof Deed.Broadcast broadcast) {
            broadcasts.request(event, broadcast.data());
        } else if (deed instanceof Deed.Lost lost) {
            failures.lose(lost.nodes());
        } else {
            failures.crash(node);
            fences.values().forEach(fence -> fence.crash(node));
        }
        return Optional.empty();
    }

    /** Returns an objection for each call with no outcome, at a node that has not crashed. */
    Stream<Objection> unendedCalls() {
        return fences.values().stream().flatMap(FenceJudge::unfinished);
    }

    /** Returns objections for what survivors are still owed. If {@code settles}, that includes word of each post. */
    public Stream<Objection> undelivered(boolean settles) {
        return Stream.concat(
                streams.values().stream().flatMap(stream -> stream.unfinished(settles)), broadcasts.unfinished());
    }

    /** Returns how many rounds have completed at some member. */
    public long completedRounds() {
        return fences.values().stream().mapToLong(FenceJudge::completedRounds).sum();
    }

    Ranks failed() {
        return failures.nodes();
    }

    /** Returns the mark by which an {@link Objection} knows an event that might make its own allowed. */
    static Object cureOf(Happening event) {
        Deed deed = event.deed();
        if (deed instanceof Deed.Outcome || deed instanceof Deed.Settled) {
            return "";
        } else if (deed instanceof Deed.OfCall step) {
            return FenceJudge.cureOf(step);
        } else if (deed instanceof Deed.Post post) {
            return StreamJudge.cureByPost(event.node(), post.to(), post.data());
        } else if (deed instanceof Deed.Received received) {
            return StreamJudge.cureByArrival(received.from(), event.node());
        } else if (deed instanceof Deed.Broadcast broadcast) {
            return BroadcastJudge.cureByRequest(event.node(), broadcast.data());
        }
        return deed instanceof Deed.Delivered ? BroadcastJudge.CURE : Failures.CURE;
    }

    private FenceJudge fence(String group) {
        return fences.computeIfAbsent(
                group, unused -> new FenceJudge(specs, header, failures, group, firstRounds.getOrDefault(group, 1L)));
    }

    private StreamJudge stream(int source, int target) {
        return streams.computeIfAbsent(
                List.of(source, target), unused -> new StreamJudge(specs, failures, source, target));
    }
}
