package io.espalier.node;

import org.checkerframework.checker.lock.qual.GuardedBy;

final class UnlockedAccess {
    private final Object lock = new Object();
    private final @GuardedBy("lock") Counter counter = new Counter();

    private static final class Counter {
        int value;
    }

    int read() {
        return counter.value;
    }
}
