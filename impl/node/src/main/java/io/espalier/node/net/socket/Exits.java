package io.espalier.node.net.socket;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells a process that has exited from one that is cut off. It takes two signs, in this order: a stream that came
 * straight from the peer has come to an orderly end, which a firewall's resets do not cause, and then a dial has found
 * the peer gone. It is told only in the loop, and any thread may ask.
 */
final class Exits {
    /** What a process wrote before it died may be read this long after the end of another of its streams. */
    private static final Duration LAST_WORDS = Duration.ofSeconds(2);

    private final Map<Integer, Long> endedAtNanos = new HashMap<>();
    private final Set<Integer> exited = ConcurrentHashMap.newKeySet();

    void onEndOfStream(int peer) {
        endedAtNanos.put(peer, System.nanoTime());
    }

    /** Nothing listens at the peer's address, or another process does. */
    void onFoundGone(int peer) {
        if (endedAtNanos.containsKey(peer)) {
            exited.add(peer);
        }
    }

    void onIntroduced(int peer) {
        forget(peer);
    }

    void onHeard(int peer) {
        Long ended = endedAtNanos.isEmpty() ? null : endedAtNanos.get(peer);
        if (ended != null) {
            exited.remove(peer);
            if (System.nanoTime() - ended > LAST_WORDS.toNanos()) {
                endedAtNanos.remove(peer);
            }
        }
    }

    void forget(int peer) {
        endedAtNanos.remove(peer);
        exited.remove(peer);
    }

    boolean hasExited(int peer) {
        return exited.contains(peer);
    }
}
