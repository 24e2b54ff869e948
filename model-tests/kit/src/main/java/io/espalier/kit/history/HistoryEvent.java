package io.espalier.kit.history;

import io.espalier.kit.SourceLine;
import java.util.OptionalLong;

/**
 * One event of a history.
 *
 * @param time in nanoseconds, taken before the call for an enter, and after it for an outcome
 */
public record HistoryEvent(SourceLine place, int node, Operation operation, OptionalLong time) {
    public HistoryEvent(SourceLine place, int node, Operation operation) {
        this(place, node, operation, OptionalLong.empty());
    }

    public String sentence() {
        return "node " + node + " " + operation.phrase();
    }

    /** Returns by how many nanoseconds this is stamped later than the other, which is 0 unless both have a time. */
    long nanosAfter(HistoryEvent other) {
        return time.isPresent() && other.time.isPresent() ? time.getAsLong() - other.time.getAsLong() : 0;
    }
}
