package io.espalier.kit.named;

import io.espalier.core.Ranks;
import io.espalier.kit.check.Violation;
import io.espalier.node.View;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What the survivors of a named tree do once it has healed. They regroup, and complete a round of the view and of each group
 * that is whole. Then all must have every message and broadcast.
 */
final class LastWork {
    private static final Duration PATIENT = Duration.ofDays(1);

    private static final int MOST_CALLS = 20;

    private final Consumer<View> onView;
    private final Map<Worker, Integer> regrouped = new HashMap<>();

    /** The fences whose latest call is one that must complete. */
    private final Set<Worker.Handle> decisive = new HashSet<>();

    private long lastRegroup = -1;

    LastWork(Consumer<View> onView) {
        this.onView = onView;
    }

    /** Returns whether it has made a call. */
    boolean advance(List<Worker> survivors, long now) {
        boolean any = false;
        // An earlier call with a low max counts until the one that replaces it arrives, which may take a heartbeat.
        boolean mayRepeat = now > lastRegroup;
        for (Worker worker : survivors) {
            if (!regrouped.containsKey(worker)
                    || (mayRepeat && worker.regrouping == 0 && !hasFullView(worker, survivors))) {
                lastRegroup = now;
                if (Worker.countUp(regrouped, worker) > MOST_CALLS) {
                    throw stuck("OneView", worker, "gets view after view, and none lasts")
                            .orElseThrow();
                }
                worker.regroup(1, Integer.MAX_VALUE, PATIENT, onView);
                any = true;
            }
        }
        if (any
                || !survivors.stream()
                        .allMatch(worker ->
                                worker.regrouping == 0 && worker.unanswered == 0 && hasFullView(worker, survivors))) {
            return any;
        }
        for (Worker worker : survivors) {
            for (int group : List.copyOf(worker.fences.keySet())) {
                any |= finish(group, worker, survivors);
            }
        }
        return any;
    }

    private static boolean hasFullView(Worker worker, List<Worker> survivors) {
        View view = worker.view;
        return view != null
                && view.size() == survivors.size()
                && worker.process
                        .protocols()
                        .groups()
                        .lastView()
                        .filter(last -> last.name().equals(view.fence().name()))
                        .flatMap(last -> worker.process.protocols().groups().group(last.id()))
                        .isPresent();
    }

    /** Members that are behind catch up first. */
    private boolean finish(int group, Worker worker, List<Worker> survivors) {
        Worker.Handle own = worker.fences.get(group);
        if (own == null || decisive.contains(own)) {
            return false;
        }
        List<Worker> hosts = survivors.stream()
                .filter(other -> handleOf(other, group)
                        .filter(theirs -> theirs.hosts.equals(own.hosts))
                        .isPresent())
                .toList();
        List<Worker.Handle> handles =
                hosts.stream().map(host -> handleOf(host, group).orElseThrow()).toList();
        if (hosts.size() < own.hosts.size()) {
            return false;
        } else if (handles.stream().anyMatch(handle -> handle.round > own.round)) {
            return worker.enter(group, PATIENT);
        } else if (handles.stream().anyMatch(handle -> handle.round < own.round || !handle.call.isDone())) {
            return false;
        }
        decisive.addAll(handles);
        hosts.forEach(host -> host.enter(group, PATIENT));
        return true;
    }

    private static Optional<Worker.Handle> handleOf(Worker worker, int group) {
        return Optional.ofNullable(worker.fences.get(group)).filter(handle -> !Worker.isReleased(handle));
    }

    /** Returns what is still to happen. */
    Optional<Violation> owed(List<Worker> survivors) {
        Ranks ids = Ranks.of(survivors.stream().mapToInt(worker -> worker.node.id()));
        for (Worker worker : survivors) {
            if (!worker.members().equals(ids)) {
                return stuck("OneView", worker, "has heard of the members " + worker.members() + ", not " + ids);
            } else if (worker.regrouping > 0 || !regrouped.containsKey(worker) || !hasFullView(worker, survivors)) {
                return stuck("OneView", worker, "gets no view");
            } else if (worker.unanswered > 0) {
                return stuck("AllOrLost", worker, "gets no answer to a request");
            }
            for (Map.Entry<Integer, Worker.Handle> fence : worker.fences.entrySet()) {
                Worker.Handle handle = fence.getValue();
                boolean isWhole = survivors.stream()
                                .filter(other -> handleOf(other, fence.getKey())
                                        .filter(theirs -> theirs.hosts.equals(handle.hosts))
                                        .isPresent())
                                .count()
                        == handle.hosts.size();
                boolean mustEnd = isWhole || !handle.hosts.minus(ids).isEmpty();
                if ((mustEnd && !handle.call.isDone()) || (isWhole && handle.call.isCompletedExceptionally())) {
                    return stuck("Recovery", worker, "does not get through '" + handle.fence.name() + "'");
                }
            }
            for (Worker other : survivors) {
                Optional<Violation> missing = missingAt(other, worker);
                if (missing.isPresent()) {
                    return missing;
                }
            }
        }
        return Optional.empty();
    }

    private static Optional<Violation> missingAt(Worker target, Worker source) {
        int from = source.node.id();
        int to = target.node.id();
        if (!source.sent.getOrDefault(to, 0).equals(target.received.getOrDefault(from, 0))) {
            return stuck("OnceInOrder", target, "lacks a message of id " + from);
        }
        int previous = 0;
        for (Worker.Cast cast : target.heard) {
            if (cast.origin() == from && previous > 0 && cast.number() != previous + 1) {
                return stuck("OneOrder", target, "has the broadcasts of id " + from + " out of their order");
            }
            previous = cast.origin() == from ? cast.number() : previous;
        }
        for (int number = 1; number <= source.audiences.size(); number++) {
            if (source.audiences.get(number - 1).contains(to)
                    && !target.heard.contains(new Worker.Cast(from, number))) {
                return stuck("AllOrLost", target, "lacks broadcast " + number + " of id " + from);
            }
        }
        // A later node has the end of what an earlier one has.
        int skipped = source.heard.size() - target.heard.size();
        if (from < to
                && (skipped < 0
                        || !source.heard.subList(skipped, source.heard.size()).equals(target.heard))) {
            return stuck("OneOrder", target, "has other broadcasts than id " + from);
        }
        return source.process
                        .protocols()
                        .groups()
                        .names()
                        .equals(target.process.protocols().groups().names())
                ? Optional.empty()
                : stuck("OneMeaning", target, "has other groups than id " + from);
    }

    private static Optional<Violation> stuck(String property, Worker worker, String what) {
        return Optional.of(Violation.stuck(property, "id " + worker.node.id() + " " + what));
    }
}
