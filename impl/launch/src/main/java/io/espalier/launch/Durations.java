package io.espalier.launch;

import java.math.BigDecimal;
import java.time.Duration;

/** Durations in messages. */
public final class Durations {
    private Durations() {}

    public static String seconds(Duration time) {
        return BigDecimal.valueOf(time.toMillis(), 3).stripTrailingZeros().toPlainString() + " s";
    }
}
