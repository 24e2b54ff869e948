package io.espalier.proof;

import java.util.Set;
import java.util.TreeSet;

/** Makes sure that a proof stops short of a loop only if it also takes that loop's passes as steps. */
final class Loops {
    private final Set<String> stoppedAt = new TreeSet<>();
    private final Set<String> unfolded = new TreeSet<>();

    void stoppedAt(String loop) {
        stoppedAt.add(loop);
    }

    void unfolded(String loop) {
        unfolded.add(loop);
    }

    void requireAllUnfolded() {
        for (String loop : stoppedAt) {
            if (!unfolded.contains(loop)) {
                throw new Unsupported("the proof stops short of " + loop + ", but no theorem is about OnePass of it");
            }
        }
    }
}
