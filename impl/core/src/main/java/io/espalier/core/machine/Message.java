package io.espalier.core.machine;

/** What one node sends another. Any message may be lost, repeated, delayed or reordered. */
public interface Message extends Tagged {
    /** Returns the message's place in its protocol's sequence, or 0 if it has none. */
    default long round() {
        return 0;
    }
}
