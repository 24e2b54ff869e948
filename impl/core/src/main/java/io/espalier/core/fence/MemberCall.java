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

    MemberCall(int member) {
        this.member = member;
    }

    boolean isWaiting() {
        return phase != Phase.IDLE;
    }
}
