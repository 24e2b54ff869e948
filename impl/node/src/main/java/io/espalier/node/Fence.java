package io.espalier.node;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Payload;
import io.espalier.core.node.GroupInfo;
import io.espalier.core.node.Request;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/**
 * One node's handle on the fence of a group or job, from {@link Node#open}, {@link Node#launch} or {@link Node#job}.
 *
 * <p>Members are named by their rank in the group. A node calls for each member that it hosts, and each member's n-th
 * call enters round n. Calls end as {@link Node} describes. Fences of different groups run independently. Thread-safe.
 */
public final class Fence {
    private static final int NO_MEMBER = -1;

    private final Calls calls;
    private final GroupInfo group;
    private final int onlyMember;

    Fence(Calls calls, GroupInfo group) {
        Ranks local = group.roster().membersOn(calls.node());
        this.calls = calls;
        this.group = group;
        this.onlyMember = local.size() == 1 ? local.iterator().nextInt() : NO_MEMBER;
    }

    /** Returns the name that it was opened by, or {@code job N}. */
    public String name() {
        return group.name();
    }

    /** Returns the number of members. */
    public int size() {
        return group.roster().size();
    }

    /** Returns the members on this node, which may be several or none. */
    public Ranks localMembers() {
        return group.roster().membersOn(calls.node());
    }

    /**
     * As {@link #barrier(int, Duration)}, for this node's only member.
     *
     * @throws IllegalArgumentException if the timeout is negative
     * @throws IllegalStateException if this node has no member or several, its last call has not ended, the group is
     *     released, or the node is closed
     */
    public CompletableFuture<Void> barrier(Duration timeout) {
        return barrier(onlyMember(), timeout);
    }

    /**
     * Enters the member's next round. The future completes once every member has entered it.
     *
     * @throws IllegalArgumentException if the member is not on this node, or the timeout is negative
     * @throws IllegalStateException if its last call has not ended, the group is released, or the node is closed
     */
    public CompletableFuture<Void> barrier(int member, Duration timeout) {
        return calls.enter(group, member, Payload.EMPTY, timeout, gathered -> null);
    }

    /**
     * As {@link #allgather(int, byte[], Duration)}, for this node's only member.
     *
     * @throws IllegalArgumentException if the payload is over the limit, or the timeout is negative
     * @throws IllegalStateException if this node has no member or several, its last call has not ended, the group is
     *     released, or the node is closed
     */
    public CompletableFuture<Gathered> allgather(byte[] payload, Duration timeout) {
        return allgather(onlyMember(), payload, timeout);
    }

    /**
     * Enters the member's next round with a copy of {@code payload}. The future completes with every member's payload.
     *
     * @throws IllegalArgumentException if the member is not on this node, the payload is over the limit, or the
     *     timeout is negative
     * @throws IllegalStateException if its last call has not ended, the group is released, or the node is closed
     */
    public CompletableFuture<Gathered> allgather(int member, byte[] payload, Duration timeout) {
        return calls.enter(group, member, calls.checked(payload), timeout, gathered -> gathered);
    }

    /**
     * As {@link #allreduce(int, long[], Reduction, Duration)}, for this node's only member.
     *
     * @throws IllegalArgumentException if the values are over the payload limit, or the timeout is negative
     * @throws IllegalStateException if this node has no member or several, its last call has not ended, the group is
     *     released, or the node is closed
     */
    public CompletableFuture<long[]> allreduce(long[] values, Reduction reduction, Duration timeout) {
        return allreduce(onlyMember(), values, reduction, timeout);
    }

    /**
     * Enters the member's next round, as {@link Node#allreduce(long[], Reduction, Duration)} does.
     *
     * @throws IllegalArgumentException if the member is not on this node, the values are over the payload limit, or
     *     the timeout is negative
     * @throws IllegalStateException if its last call has not ended, the group is released, or the node is closed
     */
    public CompletableFuture<long[]> allreduce(int member, long[] values, Reduction reduction, Duration timeout) {
        calls.checkSize((long) Long.BYTES * values.length);
        return calls.enter(group, member, Payload.of(values, reduction.ofLongs), timeout, all -> all.reducedLongs());
    }

    /**
     * As {@link #allreduce(int, double[], Reduction, Duration)}, for this node's only member.
     *
     * @throws IllegalArgumentException if the values are over the payload limit, or the timeout is negative
     * @throws IllegalStateException if this node has no member or several, its last call has not ended, the group is
     *     released, or the node is closed
     */
    public CompletableFuture<double[]> allreduce(double[] values, Reduction reduction, Duration timeout) {
        return allreduce(onlyMember(), values, reduction, timeout);
    }

    /**
     * Enters the member's next round, as {@link Node#allreduce(double[], Reduction, Duration)} does.
     *
     * @throws IllegalArgumentException if the member is not on this node, the values are over the payload limit, or
     *     the timeout is negative
     * @throws IllegalStateException if its last call has not ended, the group is released, or the node is closed
     */
    public CompletableFuture<double[]> allreduce(int member, double[] values, Reduction reduction, Duration timeout) {
        calls.checkSize((long) Double.BYTES * values.length);
        return calls.enter(
                group, member, Payload.of(values, reduction.ofDoubles), timeout, all -> all.reducedDoubles());
    }

    /**
     * Asks again how a round ended, as {@link Node#outcome} does.
     *
     * @throws IllegalArgumentException if no member on this node has entered the round, or the timeout is negative
     * @throws IllegalStateException if the group is released, or the node is closed or at its queue limit
     */
    public CompletableFuture<Gathered> outcome(long round, Duration timeout) {
        return calls.outcome(group, round, timeout);
    }

    /**
     * Returns how far the open round has come.
     *
     * @throws IllegalStateException if the group is released, or has no member at or below this node
     */
    public FenceStatus status() {
        return calls.status(group);
    }

    /**
     * Frees the group or job at every node, after which its name or number can be used anew. One node's call is enough,
     * and more do no harm. Every member still gets the outcome of each round that had ended at the first node to ask.
     * Calls that wait in a later round end as unknown.
     *
     * @throws IllegalArgumentException if the timeout is negative
     * @throws IllegalStateException if the node is closed or at its queue limit
     */
    public CompletableFuture<Void> release(Duration timeout) {
        return calls.confirm(() -> "releasing '" + name() + "'", new Request.Release(group.id()), timeout);
    }

    @Override
    @SuppressWarnings("lock") // It reads only what is immutable.
    public String toString(@GuardSatisfied Fence this) {
        return "fence '" + name() + "' at node " + calls.node() + ": size " + size() + ", local members "
                + localMembers();
    }

    private int onlyMember() {
        if (onlyMember == NO_MEMBER) {
            Ranks local = localMembers();
            throw new IllegalStateException("node " + calls.node() + " has "
                    + (local.isEmpty() ? "no member of '" + name() + "'" : "the members " + local + ": say which"));
        }
        return onlyMember;
    }
}
