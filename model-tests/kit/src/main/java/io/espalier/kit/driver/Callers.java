package io.espalier.kit.driver;

import io.espalier.core.Ranks;
import io.espalier.kit.history.Deed;
import io.espalier.kit.sim.Violation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The members' calls in one run, with their times. The service specs have no clock, so what needs one is judged here. */
final class Callers {
    /** How long a healed network may take to bring about what must happen. */
    static final long RECOVERY_MILLIS = 60_000;

    /** One member of one group, and its latest call. */
    static final class Seat {
        final int group;
        final int member;
        final int node;
        long round;
        boolean waiting;
        boolean overdue;
        boolean cancelled;
        long entered;
        long deadline;
        long mustEnd;

        Seat(int group, int member, int node) {
            this.group = group;
            this.member = member;
            this.node = node;
        }

        Deed.Call call() {
            return new Deed.Call("" + group, member, round);
        }

        private String describe() {
            return "node " + node + " still waits in round " + round + " of group '" + group + "'";
        }
    }

    private static final class Round {
        Ranks entered = Ranks.of();
        Optional<Ranks> punctual = Optional.empty();
        long lastEntry;
        boolean hasCause;
        int completions;
        long decided = Arena.NEVER;
    }

    final List<List<Integer>> groups;
    final List<Seat> seats = new ArrayList<>();

    private final long grace;
    private final Map<List<Long>, Round> rounds = new HashMap<>();

    Callers(List<List<Integer>> groups, long grace) {
        this.groups = groups;
        this.grace = grace;
        for (int group = 0; group < groups.size(); group++) {
            for (int member = 0; member < groups.get(group).size(); member++) {
                seats.add(new Seat(group, member, groups.get(group).get(member)));
            }
        }
    }

    Optional<Seat> seat(int group, int node) {
        return seats.stream()
                .filter(seat -> seat.group == group && seat.node == node)
                .findFirst();
    }

    List<Seat> waiting() {
        return seats.stream().filter(seat -> seat.waiting).toList();
    }

    long lastRound(int group) {
        return seats.stream()
                .filter(seat -> seat.group == group)
                .mapToLong(seat -> seat.round)
                .max()
                .orElse(0);
    }

    boolean isIntact(int group, Ranks failed) {
        return groups.get(group).stream().noneMatch(node -> failed.contains(node));
    }

    private Round round(int group, long number) {
        return rounds.computeIfAbsent(List.of((long) group, number), unused -> new Round());
    }

    void enter(Seat seat, long now, long timeout) {
        seat.round++;
        seat.waiting = true;
        seat.overdue = false;
        seat.cancelled = false;
        seat.entered = now;
        seat.deadline = now + timeout;
        seat.mustEnd = seat.deadline + grace;
        Round round = round(seat.group, seat.round);
        round.entered = round.entered.union(Ranks.of(seat.node));
        round.lastEntry = now;
    }

    void giveUp(Seat seat, boolean cancels) {
        Round round = round(seat.group, seat.round);
        round.hasCause = true;
        seat.overdue |= !cancels;
        seat.cancelled |= cancels;
        if (!cancels && round.punctual.isEmpty()) {
            round.punctual = Optional.of(round.entered);
        }
    }

    /** If {@code prompt}, every message has arrived at once, so nobody can have seemed silent. */
    void end(Seat seat, Deed.Outcome outcome, boolean prompt, long now) {
        Round round = round(seat.group, seat.round);
        round.decided = Math.min(round.decided, outcome instanceof Deed.Unknown ? Arena.NEVER : now);
        seat.waiting = false;
        round.completions += outcome instanceof Deed.Completed ? 1 : 0;
        if (prompt && outcome instanceof Deed.Aborted aborted && round.punctual.isPresent()) {
            Ranks late = Ranks.of(groups.get(seat.group).stream().mapToInt(node -> node))
                    .minus(round.punctual.orElseThrow());
            Ranks innocent = aborted.blamed().orElse(Ranks.of()).minus(late);
            if (!innocent.isEmpty()) {
                throw new Violation(
                        "Blame",
                        "node " + seat.node + " " + outcome.phrase() + ", but " + innocent
                                + " held nothing up. Allowed there: blame for " + late);
            }
        }
    }

    /** A survivor may be left in the dark only if it has given up, and the decision has had no time to reach it. */
    void requireExcuse(Seat seat, long healed, long now) {
        String unknown = "node " + seat.node + " " + new Deed.Unknown(seat.call()).phrase() + ", but ";
        long decided = round(seat.group, seat.round).decided;
        if (!seat.overdue && !seat.cancelled) {
            throw new Violation("Recovery", unknown + "it can still reach the root. Allowed there: aborted");
        } else if (!seat.cancelled && now - RECOVERY_MILLIS >= Math.max(Math.max(healed, decided), seat.entered)) {
            throw new Violation(
                    "Recovery",
                    unknown + "the round was decided " + (now - decided) / 1000
                            + " s before, and the network is sound. Allowed there: that decision");
        }
    }

    void crash(int node) {
        seats.forEach(seat -> seat.waiting &= seat.node != node);
    }

    void thaw(int node, long now) {
        for (Seat seat : seats) {
            if (seat.node == node && seat.deadline <= now) {
                seat.mustEnd = now + grace;
            }
        }
    }

    void requireEnded(Seat seat, long now) {
        if (now >= seat.mustEnd) {
            throw Violation.stuck(
                    "EveryCallReturns",
                    seat.describe() + ", though its deadline and " + grace + " ms of grace are over");
        }
    }

    /** Returns when a survivor's call must have ended on a network that is sound from {@code healed} on, if ever. */
    long mustProgress(Seat seat, long healed, Ranks failed) {
        Round round = round(seat.group, seat.round);
        if (!isIntact(seat.group, failed)) {
            return Math.max(healed, seat.entered) + RECOVERY_MILLIS;
        }
        boolean canComplete = !round.hasCause
                && round.entered.size() == groups.get(seat.group).size();
        return canComplete ? Math.max(healed, round.lastEntry) + RECOVERY_MILLIS : Long.MAX_VALUE;
    }

    Violation stuck(Seat seat, Ranks failed) {
        String waits = seat.describe() + " after " + RECOVERY_MILLIS / 1000 + " s of a sound network, though ";
        if (!isIntact(seat.group, failed)) {
            return Violation.stuck("Recovery", waits + "it was told that a member is lost");
        }
        boolean followsFailure = seat.round > 1
                && round(seat.group, seat.round - 1).completions
                        < groups.get(seat.group).size();
        return Violation.stuck(
                followsFailure ? "Recovery" : "NoNeedlessAbort",
                waits + "all have entered and none has given up"
                        + (followsFailure ? "; the round before did not complete" : ""));
    }

    Violation needsTimer(Seat seat) {
        return Violation.stuck(
                "NoNeedlessAbort",
                seat.describe() + ", though all have entered and every message has arrived, with no fault");
    }
}
