package io.espalier.core.term;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.StoredName;
import io.espalier.core.term.HandoverMessage.Resume;
import io.espalier.core.term.HandoverMessage.Standing;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Brings a new term's members level before anything new is decided, so that nothing which one of them has seen is undone
 * (M4). Each method is the operator of that name in the spec's {@code HandoverNode}.
 */
public final class Handover extends Machine {
    /** The input by which a term begins. */
    @StoredName("pause")
    public record Pause(Ranks members, Standing own) implements Input {}

    /** The input that says how far this node is now. It comes before a peer's standing, and after {@link Conclude}. */
    @StoredName("stand")
    public record Stand(Standing own) implements Input {}

    /** The input for a message of a protocol that only runs once the root has resumed. */
    @StoredName("overtaken")
    public record Overtaken() implements Input {}

    /** The effect that sends a peer some of what it lacks. It comes before the standing that goes there. */
    @StoredName("supply")
    public record Supply(int to, Standing theirs) implements Effect, Input {}

    /** The effect by which the root, which now knows all that any member does, ends the fences with a lost member. */
    @StoredName("conclusion")
    public record Conclude() implements Effect {}

    /** The effect by which the protocols go on. */
    @StoredName("level")
    public record Level() implements Effect {}

    private static final Standing NOTHING = new Standing(Standing.NEWCOMER, List.of());

    private final int self;
    private Ranks members;
    private boolean isPaused;
    private Standing own = NOTHING;

    /** What a member last told the root. */
    private Standing told = NOTHING;

    private final Map<Integer, Standing> reports = new TreeMap<>();

    /** The members whose answer the root awaits. */
    private final Set<Integer> asked = new HashSet<>();

    private boolean hasConcluded;

    public Handover(int self) {
        this.self = self;
        this.members = Ranks.of(self);
    }

    /** Returns how far a member has said that it is. Only the root knows, from its conclusion until it resumes. */
    public Standing standingOf(int member) {
        return member == self ? own : reports.getOrDefault(member, NOTHING);
    }

    @Override
    protected void handle(Input input) {
        if (input instanceof Pause pause) {
            onPause(pause);
        } else if (!isPaused) {
            if (self == root() && input instanceof Input.Receive receive) {
                send(receive.from(), new Resume());
            }
        } else if (input instanceof Stand stand) {
            own = stand.own();
            advance();
        } else if (input instanceof Input.Receive receive && receive.message() instanceof Standing theirs) {
            onStanding(receive.from(), theirs);
        } else if (input instanceof Input.Receive || input instanceof Overtaken) {
            resume();
        } else if (input instanceof Input.Tick) {
            report();
        } else {
            throw foreign(input);
        }
    }

    private int root() {
        return Voters.rootOf(members);
    }

    private void onPause(Pause pause) {
        members = pause.members();
        isPaused = true;
        own = pause.own();
        reports.clear();
        asked.clear();
        hasConcluded = false;
        report();
        advance();
    }

    private void report() {
        if (self != root()) {
            told = own;
            send(root(), own);
        }
    }

    private void onStanding(int from, Standing theirs) {
        if (self == root()) {
            reports.put(from, theirs);
            asked.remove(from);
            advance();
        } else if (own.isAheadOf(theirs)) {
            emit(new Supply(from, theirs));
            report();
        } else if (!own.equals(told)) {
            report();
        }
    }

    private Ranks reporting(Predicate<Standing> test) {
        return Ranks.of(reports.entrySet().stream()
                .filter(report -> test.test(report.getValue()))
                .mapToInt(report -> report.getKey()));
    }

    private void advance() {
        if (self != root() || reports.size() < members.size() - 1) {
            return;
        }
        Ranks ahead = reporting(theirs -> theirs.isAheadOf(own));
        if (!ahead.isEmpty()) {
            // One at a time, as most have the same to give.
            ask(ahead.iterator().nextInt(), false);
        } else if (!hasConcluded) {
            hasConcluded = true;
            emit(new Conclude());
        } else {
            spread();
        }
    }

    /** A newcomer keeps no broadcast from before its table. So it gets that only when no member still needs one. */
    private void spread() {
        Ranks behind = reporting(theirs -> own.isAheadOf(theirs));
        Ranks newcomers = reporting(theirs -> theirs.delivered() == Standing.NEWCOMER);
        Ranks older = behind.minus(newcomers);
        for (int member : older.isEmpty() ? behind : older) {
            ask(member, true);
        }
        if (behind.isEmpty()) {
            send(members.minus(Ranks.of(self)), new Resume());
            resume();
        }
    }

    private void ask(int member, boolean supplies) {
        if (asked.add(member)) {
            Standing theirs = standingOf(member);
            if (supplies) {
                emit(new Supply(member, theirs));
            }
            send(
                    member,
                    new Standing(
                            own.delivered(),
                            own.fences().stream()
                                    .filter(position -> theirs.has(position.group()))
                                    .toList()));
        }
    }

    private void resume() {
        isPaused = false;
        reports.clear();
        emit(new Level());
    }
}
