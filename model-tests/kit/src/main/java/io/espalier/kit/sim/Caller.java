package io.espalier.kit.sim;

import io.espalier.core.Ranks;
import java.util.List;

/** One member of one group, and its latest call, as the one who made the call sees it. */
public final class Caller {
    /** The callers of one fence. {@code number} is what a schedule calls it, which a later group may be called too. */
    public record Group(long id, int number, String name, List<Caller> members) {
        long lastRound() {
            long last = 0;
            for (Caller member : members) {
                last = Math.max(last, member.round);
            }
            return last;
        }

        public Ranks nodes() {
            return Ranks.of(members.stream().mapToInt(member -> member.node));
        }

        public boolean hasMemberOn(Ranks nodes) {
            return !nodes.isEmpty() && members.stream().anyMatch(member -> nodes.contains(member.node));
        }
    }

    public final Group group;
    public final int member;
    public final int node;

    long round;
    boolean waiting;
    boolean overdue;
    long deadline;
    long mustEnd;

    Caller(Group group, int member, int node) {
        this.group = group;
        this.member = member;
        this.node = node;
    }

    public long round() {
        return round;
    }

    public boolean isWaiting() {
        return waiting;
    }

    public boolean isOverdue() {
        return overdue;
    }

    public long deadline() {
        return deadline;
    }

    public String describeWait() {
        return "node " + node + " still waits in round " + round + " of group '" + group.name() + "'";
    }
}
