package io.espalier.launch.probe;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The news for the probe's one thread, and how long that has waited. */
final class Inbox {
    private static final long SLICE_NANOS = 10_000_000;

    /** A slice that takes longer means that the probe was suspended or starved, which is not the launcher's fault. */
    private static final long LONGEST_SLICE_NANOS = 250_000_000;

    private final BlockingQueue<News> queue = new LinkedBlockingQueue<>();
    private long waitedNanos;

    void add(News news) {
        queue.add(news);
    }

    /** Waits for a few milliseconds at most. */
    Optional<News> poll() throws InterruptedException {
        long start = System.nanoTime();
        News news = queue.poll(SLICE_NANOS, TimeUnit.NANOSECONDS);
        waitedNanos += Math.min(System.nanoTime() - start, LONGEST_SLICE_NANOS);
        return Optional.ofNullable(news);
    }

    boolean isEmpty() {
        return queue.isEmpty();
    }

    /** Returns the time spent in {@link #poll} so far. */
    Duration waited() {
        return Duration.ofNanos(waitedNanos);
    }
}
