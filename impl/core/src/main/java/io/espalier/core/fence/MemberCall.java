package io.espalier.core.fence;

import io.espalier.core.machine.Payload;
import java.util.Set;
import java.util.TreeSet;

/**
 * A member's latest call. The payload and the cancelled rounds are kept only until their round opens, which after an
 * unknown outcome can be later than the call.
 */
final class MemberCall {
    enum Phase {
        IDLE,
        WAITING,
        OVERDUE
    }

    final transient int member;

    long round;
    Phase phase = Phase.IDLE;
    Payload payload = Payload.EMPTY;
    final Set<Long> cancelled = new TreeSet<>();

    /** The waiting call's payload, which a new term gathers again. */
    transient Payload brought = Payload.EMPTY;

    /** Likewise, the cancelled rounds that may be undecided. */
    private final transient Set<Long> everCancelled = new TreeSet<>();

    MemberCall(int member) {
        this.member = member;
    }

    void cancel(long cancelledRound, long decided) {
        cancelled.add(cancelledRound);
        everCancelled.removeIf(earlier -> earlier <= decided);
        everCancelled.add(cancelledRound);
    }

    /** Takes back what a tally was given. */
    void restore() {
        payload = brought;
        cancelled.addAll(everCancelled);
    }

    boolean isWaiting() {
        return phase != Phase.IDLE;
    }
}
