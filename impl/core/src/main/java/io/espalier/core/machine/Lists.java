package io.espalier.core.machine;

import java.util.ArrayList;
import java.util.List;
import org.checkerframework.checker.nullness.qual.NonNull;

/** What a step returns. Most return little, and in a young process each new page of memory costs more than a step. */
public final class Lists {
    private Lists() {}

    /** Empties the list, and returns what it held. */
    public static <T extends @NonNull Object> List<T> drain(List<T> list) {
        int size = list.size();
        List<T> held = size == 0
                ? List.of()
                : size == 1
                        ? List.of(list.get(0))
                        : size == 2 ? List.of(list.get(0), list.get(1)) : new ArrayList<>(list);
        list.clear();
        return held;
    }
}
