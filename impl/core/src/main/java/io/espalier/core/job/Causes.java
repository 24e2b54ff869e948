package io.espalier.core.job;

import io.espalier.core.job.Cause.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Which of a job's failures is its cause. Each method is the operator of that name in the spec's {@code Causes}. */
final class Causes {
    private long clock;
    private boolean anyJoined;
    private final Map<Integer, Long> departures = new HashMap<>();
    private int leftEarly = -1;
    private final Map<Integer, Cause> blamed = new HashMap<>();
    private final List<Cause> failures = new ArrayList<>();

    boolean isEmpty() {
        return blamed.isEmpty() && failures.isEmpty();
    }

    Cause first() {
        return Stream.concat(failures.stream(), blamed.values().stream())
                .min(Comparator.<Cause>comparingInt(cause -> cause.level()).thenComparingLong(cause -> cause.order()))
                .orElseThrow();
    }

    boolean mayBeOvertaken() {
        Cause first = first();
        return first.level() == Cause.DEATH && departures.values().stream().anyMatch(when -> when < first.order());
    }

    void onRank(JobInput.OfRank input) {
        int rank = input.rank();
        switch (input.event()) {
            case JOIN -> {
                anyJoined = true;
                departures.remove(rank);
                blameEarlyLeaver();
            }
            case FINALIZE -> departures.put(rank, ++clock);
            case ABORT -> {
                blamed.remove(rank);
                blame(Reason.ABORT, rank, input.code(), input.text());
            }
            case MISS -> blame(Reason.MISSED, rank, 0, "");
            case EXIT -> onExit(rank, input.code(), Reason.EXIT);
            case SIGNAL -> onExit(rank, input.code(), Reason.SIGNAL);
        }
    }

    private void onExit(int rank, int code, Reason reason) {
        if (code != 0) {
            blame(reason, rank, code, "");
        } else if (!departures.containsKey(rank) && leftEarly < 0) {
            leftEarly = rank;
            blameEarlyLeaver();
        }
        departures.remove(rank);
    }

    private void blameEarlyLeaver() {
        if (leftEarly >= 0 && anyJoined) {
            blame(Reason.EARLY, leftEarly, 0, "");
        }
    }

    private void blame(Reason reason, int rank, int code, String text) {
        if (!blamed.containsKey(rank)) {
            blamed.put(rank, new Cause(reason, rank, code, text, departures.getOrDefault(rank, ++clock)));
        }
    }

    void onFail(Reason reason, int status, String text) {
        failures.add(new Cause(reason, -1, status, text, ++clock));
    }

    void onLoss(int host, String text) {
        if (failures.stream().noneMatch(cause -> cause.reason() == Reason.LOST && cause.subject() == host)) {
            failures.add(new Cause(Reason.LOST, host, 0, text, host));
        }
    }
}
