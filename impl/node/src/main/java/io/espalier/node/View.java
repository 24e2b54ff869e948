package io.espalier.node;

import io.espalier.core.Member;
import io.espalier.core.node.GroupInfo;
import java.util.List;
import java.util.stream.IntStream;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/**
 * The members that {@link Node#regroup} has brought together. Everyone who gets a view of this number gets the same
 * members in the same order (M3). Immutable.
 */
public final class View {
    private final long number;
    private final List<Member> members;
    private final int rank;
    private final Fence fence;

    View(Calls calls, GroupInfo group, GroupInfo.View view) {
        this.number = view.number();
        this.members = IntStream.range(0, view.names().size())
                .<Member>mapToObj(member ->
                        Member.of(group.roster().home(member), view.names().get(member)))
                .toList();
        this.rank = group.roster().membersOn(calls.node()).iterator().nextInt();
        this.fence = new Fence(calls, group);
    }

    /** Returns its place among the tree's views, which count from 1. */
    public long number() {
        return number;
    }

    /** Returns the members by rank. Those that joined the tree first come first. */
    public List<Member> members() {
        return members;
    }

    /** Returns the members' names by rank. */
    public List<String> names() {
        return members.stream().map(member -> member.name()).toList();
    }

    /** Returns the number of members. */
    public int size() {
        return members.size();
    }

    /** Returns this node's rank, from 0 to {@code size() - 1}. */
    public int rank() {
        return rank;
    }

    /**
     * Returns the members' fence. Its calls fail with a {@link FenceException} once a member is lost, or some node's call
     * of {@code regroup} needs a new view. It is freed without a {@code release}.
     */
    public Fence fence() {
        return fence;
    }

    @Override
    @SuppressWarnings("lock") // Immutable, so no lock guards it.
    public String toString(@GuardSatisfied View this) {
        return "view " + number + " of " + names() + ", at rank " + rank;
    }
}
