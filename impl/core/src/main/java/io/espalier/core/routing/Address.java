package io.espalier.core.routing;

import io.espalier.core.ProcessName;
import io.espalier.core.Tree;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import org.checkerframework.checker.nullness.qual.Nullable;

/** A daemon of any family. */
public record Address(int family, int node) {
    /** Returns the number by which a daemon of that family knows this one, which is of its family or a head. */
    public int asPeerOf(int ownFamily) {
        return family == ownFamily ? node : -1 - family;
    }

    /** The reverse of {@link #asPeerOf}. */
    public static Address ofPeer(int peer, int ownFamily) {
        return peer >= 0 ? new Address(ownFamily, peer) : new Address(-1 - peer, Tree.ROOT);
    }

    /** Returns what a message calls this daemon, in that family. */
    public String describeTo(int ownFamily) {
        return "node " + node + (family == ownFamily ? "" : " of family " + family);
    }

    public ProcessName name() {
        return ProcessName.daemon(family, node);
    }

    // Written out for the same reason as CallId's.

    @Override
    @SuppressWarnings("lock:instanceof.pattern.unsafe") // Immutable, so no lock guards it.
    public boolean equals(@GuardSatisfied Address this, @GuardSatisfied @Nullable Object other) {
        return other instanceof Address address && family == address.family && node == address.node;
    }

    @Override
    public int hashCode(@GuardSatisfied Address this) {
        return 31 * family + node;
    }
}
