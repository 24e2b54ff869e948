package io.espalier.node;

import io.espalier.core.machine.Operation;

/** How {@link Node#allreduce(long[], Reduction, java.time.Duration) allreduce} combines the members' values. */
public enum Reduction {
    /** As Java's {@code +}, so longs wrap around. Doubles are rounded at each node of the tree. */
    SUM(Operation.LONG_SUM, Operation.DOUBLE_SUM),

    /** As {@link Math#min(double, double)}, so any NaN makes the result NaN. */
    MIN(Operation.LONG_MIN, Operation.DOUBLE_MIN),

    /** As {@link Math#max(double, double)}, so any NaN makes the result NaN. */
    MAX(Operation.LONG_MAX, Operation.DOUBLE_MAX);

    final Operation ofLongs;
    final Operation ofDoubles;

    Reduction(Operation ofLongs, Operation ofDoubles) {
        this.ofLongs = ofLongs;
        this.ofDoubles = ofDoubles;
    }
}
