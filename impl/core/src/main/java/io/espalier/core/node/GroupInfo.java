package io.espalier.core.node;

import io.espalier.core.ProcessMap;
import io.espalier.core.ProcessName;
import io.espalier.core.fence.GroupMembers;
import java.util.List;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * A group that has a fence: the world, a job, a view, or one that was opened by name.
 *
 * @param id the number of the broadcast that opened it, so that none is used twice
 * @param job the job's number, or 0 if it is no job
 */
public record GroupInfo(
        long id,
        String name,
        int job,
        GroupMembers roster,
        @Nullable ProcessMap map,
        @Nullable View view) {
    /** What a view has besides its fence. The names are in the members' order. */
    public record View(long number, List<String> names) {}

    public GroupInfo(long id, String name, int job, GroupMembers roster, @Nullable ProcessMap map) {
        this(id, name, job, roster, map, null);
    }

    /** Returns the group of the nodes that a tree of this size starts with. */
    static GroupInfo world(int size) {
        return new GroupInfo(Protocols.WORLD, "world", ProcessName.DAEMONS, GroupMembers.onePerNode(size), null);
    }
}
