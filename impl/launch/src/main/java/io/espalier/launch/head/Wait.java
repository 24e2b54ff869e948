package io.espalier.launch.head;

import io.espalier.launch.Durations;
import java.time.Duration;
import java.util.Optional;

/** A wait that is reported after some time, and again at each tripling. */
final class Wait {
    private static final long NONE = -1;

    private final Duration firstWarning;
    private long round = NONE;
    private long sinceNanos;
    private Duration nextWarning = Duration.ZERO;

    Wait(Duration firstWarning) {
        this.firstWarning = firstWarning;
    }

    /** Returns how long this round has waited. Another round's wait starts anew. */
    Duration lasted(long current, long nowNanos) {
        if (round != current) {
            round = current;
            sinceNanos = nowNanos;
            nextWarning = firstWarning;
        }
        return Duration.ofNanos(nowNanos - sinceNanos);
    }

    /** Returns the time to report, once, if a warning is due. */
    Optional<String> warning(Duration waited) {
        if (waited.compareTo(nextWarning) < 0) {
            return Optional.empty();
        }
        String time = Durations.seconds(nextWarning);
        nextWarning = nextWarning.multipliedBy(3);
        return Optional.of(time);
    }

    void end() {
        round = NONE;
    }
}
