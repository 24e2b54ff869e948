package io.espalier.kit.sim;

import io.espalier.kit.check.Violation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;

/** The fence calls that a schedule makes, with their times. The specs have no clock, so F4 is checked here. */
public final class Calls {
    private final long graceMillis;
    private final Map<Long, Caller.Group> groups = new LinkedHashMap<>();
    private final List<Caller> all = new ArrayList<>();
    private final Set<Caller> waiting = new LinkedHashSet<>();

    public Calls(long graceMillis) {
        this.graceMillis = graceMillis;
    }

    public void addGroup(long id, int number, String name, List<Integer> homes) {
        Caller.Group group = new Caller.Group(id, number, name, new ArrayList<>());
        for (int home : homes) {
            group.members().add(new Caller(group, group.members().size(), home));
        }
        groups.put(id, group);
        all.addAll(group.members());
    }

    /** Returns the members of a group, or none if there is no such group. */
    public List<Caller> members(long group) {
        Caller.Group known = groups.get(group);
        return known == null ? List.of() : known.members();
    }

    long graceMillis() {
        return graceMillis;
    }

    public List<Caller.Group> groups() {
        return List.copyOf(groups.values());
    }

    List<Caller> all() {
        return all;
    }

    public List<Caller> waiting() {
        return waiting.isEmpty() ? List.of() : new ArrayList<>(waiting);
    }

    public void enter(Caller caller, long now, long timeout) {
        caller.round++;
        caller.waiting = true;
        caller.overdue = false;
        setDeadline(caller, now + timeout);
        waiting.add(caller);
    }

    void setDeadline(Caller caller, long time) {
        caller.deadline = time;
        caller.mustEnd = time + graceMillis;
    }

    public void end(Caller caller) {
        caller.waiting = false;
        waiting.remove(caller);
    }

    void crash(int node) {
        waiting().stream().filter(caller -> caller.node == node).forEach(caller -> end(caller));
    }

    /** A node that was frozen at a deadline begins the grace period only now. */
    void thaw(int node, long now) {
        for (Caller caller : waiting) {
            if (caller.node == node && caller.deadline <= now) {
                caller.mustEnd = now + graceMillis;
            }
        }
    }

    /** Returns the time of the next deadline, or by which a call at a responsive node must have ended. */
    long next(IntPredicate isResponsive) {
        long next = VirtualClock.NEVER;
        for (Caller caller : waiting) {
            if (!caller.overdue || isResponsive.test(caller.node)) {
                next = Math.min(next, caller.overdue ? caller.mustEnd : caller.deadline);
            }
        }
        return next;
    }

    void requireEnded(long now, IntPredicate isResponsive) {
        for (Caller caller : waiting) {
            if (now >= caller.mustEnd && isResponsive.test(caller.node)) {
                throw Violation.stuck(
                        "EveryCallReturns",
                        caller.describeWait() + ", though its deadline and " + graceMillis + " ms of grace are over");
            }
        }
    }
}
