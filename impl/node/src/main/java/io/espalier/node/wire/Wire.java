package io.espalier.node.wire;

import io.espalier.core.fence.Verdict.Cause;
import java.util.List;

/** The numbers of the wire format, which docs/wire.md describes byte by byte. */
public final class Wire {
    public static final int VERSION = 1;
    public static final int LENGTH_BYTES = 4;

    static final int INTRO = 1;
    static final int REFUSAL = 2;
    static final int LOOKUP = 3;
    static final int LOCATION = 4;
    static final int BEAT = 16;
    static final int SUSPICION = 17;
    static final int VIEW = 18;
    static final int CONTRIBUTION = 32;
    static final int REPORT = 33;
    static final int POLL = 34;
    static final int DECISION = 35;

    /** A cause travels as its index here. */
    static final List<Cause> CAUSES = List.of(Cause.NONE, Cause.DEADLINE, Cause.CANCEL, Cause.LOST, Cause.LIMIT);

    private Wire() {}

    /** Returns the longest frame that honest nodes can send: a full result, its entries' heads and five rank sets. */
    public static int frameLimit(int size, int resultLimit) {
        return (int) Math.min(Integer.MAX_VALUE, resultLimit + 32L * size + (1 << 17));
    }
}
