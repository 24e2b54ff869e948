package io.espalier.kit.driver;

import io.espalier.kit.BadInputException;
import io.espalier.kit.JsonLines;
import java.util.Arrays;
import java.util.Locale;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/** What a program may declare that it tolerates. */
public enum Fault {
    REORDER,
    DUPLICATE,
    DROP,
    DELAY,
    PARTITION,
    FREEZE,
    CRASH,
    SUSPECT,
    TIMEOUT,
    CANCEL;

    public static Fault parse(String name) {
        return Arrays.stream(values())
                .filter(fault -> fault.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> new BadInputException("there is no fault '" + JsonLines.shortened(name)
                        + "'; there are " + Arrays.toString(values())));
    }

    /** Returns whether a program's own failure detector could take this fault for a dead node. */
    boolean silences() {
        return this != REORDER && this != DUPLICATE && this != TIMEOUT && this != CANCEL;
    }

    @Override
    public String toString(@GuardSatisfied Fault this) {
        return name().toLowerCase(Locale.ROOT);
    }
}
