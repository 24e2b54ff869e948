package io.espalier.node.select;

import org.checkerframework.checker.lock.qual.GuardSatisfied;

/** A stretch of a message, and the rail that is to carry it. Immutable. */
public final class Fragment {
    private final Rail rail;
    private final long offset;
    private final long length;

    Fragment(Rail rail, long offset, long length) {
        this.rail = rail;
        this.offset = offset;
        this.length = length;
    }

    /** Returns the rail. */
    public Rail rail() {
        return rail;
    }

    /** Returns where in the message the fragment starts. */
    public long offset() {
        return offset;
    }

    /** Returns the number of bytes, which is at least 1. */
    public long length() {
        return length;
    }

    @Override
    public String toString(@GuardSatisfied Fragment this) {
        return length + " bytes from " + offset + " on " + rail;
    }
}
