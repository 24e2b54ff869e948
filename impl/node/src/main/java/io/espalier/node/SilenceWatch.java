package io.espalier.node;

import io.espalier.core.Ranks;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Counts how long each watched peer has been silent. It counts this node's own ticks, not time, so that a node which
 * was frozen does not wake up to suspect everyone.
 */
final class SilenceWatch {
    private final Map<Integer, Long> silentTicks = new HashMap<>();

    /** First neighbours that have never been heard. They may simply start late, so only deadlines judge them. */
    private final Set<Integer> unmet = new HashSet<>();

    SilenceWatch(Ranks firstNeighbours) {
        firstNeighbours.forEach(unmet::add);
    }

    void heard(int peer) {
        unmet.remove(peer);
        silentTicks.replace(peer, 0L);
    }

    /** Counts one tick, and returns for how many each of the peers has now been silent. */
    Map<Integer, Long> tick(Ranks watched) {
        silentTicks.keySet().removeIf(peer -> !watched.contains(peer));
        for (int peer : watched) {
            if (!unmet.contains(peer)) {
                silentTicks.merge(peer, 1L, Long::sum);
            }
        }
        return Map.copyOf(silentTicks);
    }
}
