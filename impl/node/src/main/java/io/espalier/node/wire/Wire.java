package io.espalier.node.wire;

import io.espalier.core.ProcessMap;
import io.espalier.core.fence.AbortReason.Cause;
import io.espalier.core.machine.Operation;
import io.espalier.core.machine.Parcel.Purpose;
import java.util.List;

/** The numbers of the wire format, which docs/wire.md describes byte by byte. */
public final class Wire {
    public static final int VERSION = 2;
    public static final int LENGTH_BYTES = 4;

    static final int INTRO = 1;
    static final int REFUSAL = 2;
    static final int LOOKUP = 3;
    static final int LOCATION = 4;
    static final int APPLY = 5;
    static final int REPLY = 6;
    static final int BEAT = 16;
    static final int SUSPICION = 17;
    static final int VIEW = 18;
    static final int NOTICE = 19;
    static final int READY = 20;
    static final int CONTRIBUTION = 32;
    static final int REPORT = 33;
    static final int POLL = 34;
    static final int DECISION = 35;
    static final int MARK = 36;
    static final int ECHO = 37;
    static final int LETTER = 48;
    static final int PROBE = 49;
    static final int RECEIPT = 50;
    static final int NO_ROUTE = 51;
    static final int CAST = 64;
    static final int QUERY = 65;
    static final int ACK = 66;

    static final int PREPARE = 80;
    static final int PROMISE = 81;
    static final int ACCEPT = 82;
    static final int ACCEPTED = 83;
    static final int INSTALL = 84;
    static final int APPLICATION = 85;

    static final int STANDING = 96;
    static final int RESUME = 97;
    static final int MISSED = 98;
    static final int NEWS = 99;
    static final int TABLE = 100;
    static final int STABLE = 101;

    /** The bit in the count of a data's entries by which it says that arrays come first. */
    static final int HAS_ARRAYS = 1 << 31;

    static final int MEMORY_ENDPOINT = 1;
    static final int UNIX_ENDPOINT = 2;
    static final int TCP_ENDPOINT = 3;

    /** A connection's purpose travels as its index here. */
    static final List<Frame.Purpose> DIAL_PURPOSES =
            List.of(Frame.Purpose.JOIN, Frame.Purpose.CHOSEN, Frame.Purpose.WATCH);

    /** A cause travels as its index here. */
    static final List<Cause> CAUSES =
            List.of(Cause.NONE, Cause.DEADLINE, Cause.CANCEL, Cause.LOST, Cause.LIMIT, Cause.MISMATCH);

    /** A reduction's operation travels as its index here. */
    public static final List<Operation> OPERATIONS = List.of(
            Operation.LONG_SUM,
            Operation.LONG_MIN,
            Operation.LONG_MAX,
            Operation.DOUBLE_SUM,
            Operation.DOUBLE_MIN,
            Operation.DOUBLE_MAX);

    /** A parcel's purpose travels as its index here. */
    static final List<Purpose> PURPOSES = List.of(
            Purpose.MESSAGE,
            Purpose.BROADCAST,
            Purpose.GROW,
            Purpose.OPEN,
            Purpose.SEAL,
            Purpose.RELEASE,
            Purpose.DONE,
            Purpose.REFUSED,
            Purpose.REGROUP,
            Purpose.VIEW);

    private Wire() {}

    /**
     * Returns the longest frame that honest nodes can send: a full result with its entries' heads and five rank sets, for
     * the largest group, or else a parcel.
     */
    public static int frameLimit(int resultLimit) {
        return resultLimit + 32 * ProcessMap.MOST_RANKS;
    }
}
