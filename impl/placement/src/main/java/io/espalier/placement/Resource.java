package io.espalier.placement;

import io.espalier.core.Ranks;
import java.util.Collections;
import java.util.List;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/** One item of a {@link Topology}, such as a socket or a core. Immutable. */
public final class Resource {
    /** Its place in the topology's preorder. */
    final int position;

    private final Level level;
    private final int index;
    private final Ranks cpus;
    private final List<Resource> children;

    Resource(int position, Level level, int index, Ranks cpus, List<Resource> children) {
        this.position = position;
        this.level = level;
        this.index = index;
        this.cpus = cpus;
        this.children = Collections.unmodifiableList(children);
    }

    /** Returns what kind of item it is. */
    public Level level() {
        return level;
    }

    /** Returns its number among the host's items of its level, in preorder. */
    public int index() {
        return index;
    }

    /** Returns the operating system's numbers for its usable CPUs, of which it has at least one. */
    public Ranks cpus() {
        return cpus;
    }

    /** Returns the items directly within it, in order. */
    public List<Resource> children() {
        return children;
    }

    @Override
    public String toString(@GuardSatisfied Resource this) {
        return level + " " + index + " (" + cpus + ")";
    }
}
