package io.espalier.node;

import io.espalier.core.machine.Operation;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/** How {@link Node#allreduce(long[], Reduction, java.time.Duration) allreduce} combines values. More may be added. */
public final class Reduction {
    /** As Java's {@code +}, so longs wrap around. Doubles are rounded at each node of the tree. */
    public static final Reduction SUM = new Reduction("sum", Operation.LONG_SUM, Operation.DOUBLE_SUM);

    /** As {@link Math#min(double, double)}, so any NaN makes the result NaN. */
    public static final Reduction MIN = new Reduction("min", Operation.LONG_MIN, Operation.DOUBLE_MIN);

    /** As {@link Math#max(double, double)}, so any NaN makes the result NaN. */
    public static final Reduction MAX = new Reduction("max", Operation.LONG_MAX, Operation.DOUBLE_MAX);

    final Operation ofLongs;
    final Operation ofDoubles;

    private final String name;

    private Reduction(String name, Operation ofLongs, Operation ofDoubles) {
        this.name = name;
        this.ofLongs = ofLongs;
        this.ofDoubles = ofDoubles;
    }

    @Override
    public String toString(@GuardSatisfied Reduction this) {
        return name;
    }
}
