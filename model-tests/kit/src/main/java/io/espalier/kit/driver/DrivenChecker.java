package io.espalier.kit.driver;

import static io.espalier.kit.sim.VirtualClock.NEVER;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.kit.Fields;
import io.espalier.kit.JsonLines;
import io.espalier.kit.SourceLine;
import io.espalier.kit.check.Violation;
import io.espalier.kit.history.Header;
import io.espalier.kit.history.HistoryEvent;
import io.espalier.kit.history.Operation;
import io.espalier.kit.history.OperationReader;
import io.espalier.kit.history.ServiceSpecs;
import io.espalier.kit.history.SpecChecker;
import io.espalier.kit.history.SpecViolation;
import io.espalier.kit.sim.Caller;
import io.espalier.kit.sim.Calls;
import io.espalier.kit.sim.Cluster.Obligation;
import io.espalier.kit.sim.Simulator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Checks what driven programs do: by the service specs, and by the clock for what those cannot say. */
final class DrivenChecker {
    /** How long a healed network may take to bring about what must happen. */
    private static final long RECOVERY_MILLIS = 60_000;

    private static final long DETECTION_MILLIS = 10_000;

    private static final class Round {
        final Map<Integer, Long> entries = new HashMap<>();
        final Map<Integer, String> payloads = new HashMap<>();
        Ranks cancelled = Ranks.of();
        long lastEntry;
        boolean hasCause;
        int completions;
        long decided = NEVER;
    }

    private final Simulator simulator;
    private final Calls calls;
    private final SpecChecker spec;
    private final OperationReader reader;
    private final BlameChecker blame;
    private final Needs needs;
    private final Set<String> tested;
    private final Map<List<Long>, Round> rounds = new HashMap<>();
    private Ranks crashed = Ranks.of();
    private Ranks declared = Ranks.of();

    /** When the nodes last went on after all were frozen for a jump of the clock. */
    private long thawed = Long.MIN_VALUE;

    /** Since when the network has been sound, and every loss known everywhere. */
    private long healed = NEVER;

    /** Adds to {@code tested} each guarantee that the run puts to the test. */
    DrivenChecker(
            Simulator simulator,
            Calls calls,
            ServiceSpecs specs,
            List<List<Integer>> groups,
            Needs needs,
            Set<String> tested) {
        Map<String, List<Integer>> named = new HashMap<>();
        groups.forEach(group -> named.put("" + named.size(), group));
        Header header = new Header(named, true, groups.get(0).size());
        this.simulator = simulator;
        this.calls = calls;
        this.spec = new SpecChecker(specs, header);
        this.reader = new OperationReader(header, groups.get(0).size() - 1);
        this.blame = new BlameChecker(simulator);
        this.needs = needs;
        this.tested = tested;
    }

    Ranks declared() {
        return declared;
    }

    Ranks failed() {
        return crashed.union(declared);
    }

    /** Returns whether the member is promised more than safety, and that its calls return. */
    private boolean isServed(Caller caller) {
        return !failed().contains(caller.node) && !needs.isUnmet(caller.group, failed());
    }

    private Round round(Caller caller, long number) {
        return rounds.computeIfAbsent(List.of(caller.group.id(), number), unused -> new Round());
    }

    // What the driver does

    Operation read(int node, String type, Fields fields) {
        return reader.read(node, type, fields);
    }

    void submit(int node, Operation operation) {
        spec.take(new HistoryEvent(SourceLine.NOWHERE, node, operation)).ifPresent(refusal -> {
            throw new Violation(refusal.property(), explain(refusal));
        });
    }

    private static String explain(SpecViolation refusal) {
        return refusal.reason() + ". Allowed there: " + refusal.allowed();
    }

    /** Comes between steps, and before timers fire. */
    void noteIfQuiet() {
        blame.noteIfQuiet();
    }

    void entered(Caller caller, String data) {
        blame.entered(caller);
        Round round = round(caller, caller.round());
        round.payloads.put(caller.member, data);
        round.entries.put(caller.node, simulator.now());
        round.lastEntry = simulator.now();
    }

    void giveUp(Caller caller, boolean cancels) {
        Round round = round(caller, caller.round());
        round.hasCause = true;
        blame.gaveUp(caller, cancels);
        if (cancels) {
            round.cancelled = round.cancelled.union(Ranks.of(caller.node));
            return;
        }
        tested.add("EveryCallReturns");
        Operation deadline = new Operation.GiveUp(callOf(caller), false);
        simulator.observer.say(
                caller.node, "at " + simulator.now() + " ms node " + caller.node + " " + deadline.phrase());
        submit(caller.node, deadline);
    }

    private static Operation.Call callOf(Caller caller) {
        return new Operation.Call(caller.group.name(), caller.member, caller.round());
    }

    void freezeUntil(long time) {
        thawed = time;
    }

    void crash(int node) {
        crashed = crashed.union(Ranks.of(node));
        submit(node, new Operation.Crash());
    }

    void declare(Ranks nodes) {
        declared = declared.union(nodes);
        blame.declared(declared, calls.groups());
        simulator.observer.lose(declared);
        submit(Tree.ROOT, new Operation.Lost(declared));
    }

    // What programs do

    void observe(int node, Operation operation, Fields effect) {
        if (operation instanceof Operation.Lost lost) {
            requireSilence(node, lost);
            declare(lost.nodes());
            return;
        }
        if (operation instanceof Operation.Aborted aborted && aborted.cause().equals(Optional.of("limit"))) {
            throw new Violation(
                    "NoNeedlessAbort", "node " + node + " " + operation.phrase() + ", but no result is near a limit");
        }
        if (operation instanceof Operation.Outcome outcome) {
            Caller caller = calls.members(Long.parseLong(outcome.call().group()))
                    .get(outcome.call().member());
            try {
                submit(node, operation);
            } catch (Violation refusal) {
                throw refusal.property().equals("ExactData") ? withDifference(refusal, caller, effect) : refusal;
            }
            end(caller, outcome);
        } else {
            submit(node, operation);
            tested.addAll(
                    operation instanceof Operation.Delivered
                            ? List.of("AllOrLost", "OneOrder")
                            : List.of("OnceInOrder"));
        }
    }

    /** Only the start of a payload is quoted, where a long one that was cut short looks right. */
    private Violation withDifference(Violation refusal, Caller caller, Fields effect) {
        List<JsonNode> result = effect.array("data");
        Map<Integer, String> payloads = round(caller, caller.round()).payloads;
        for (int member = 0; member < result.size(); member++) {
            String right = payloads.getOrDefault(member, "");
            String given = result.get(member).asText();
            int same = Arrays.mismatch(right.toCharArray(), given.toCharArray());
            if (same >= 0 && !JsonLines.shortened(right).equals(right)) {
                return new Violation(
                        refusal.property(),
                        refusal.reason() + ". That has " + right.length() + " bytes and the result " + given.length()
                                + ", of which the first " + same + " are right");
            } else if (same >= 0) {
                break;
            }
        }
        return refusal;
    }

    /** Or a program could get out of any promise by declaring those lost to whom it is owed. */
    private void requireSilence(int node, Operation.Lost lost) {
        Ranks living = lost.nodes().minus(failed());
        boolean wereSilent = simulator.now() <= Math.max(thawed, simulator.silencedUntil()) + DETECTION_MILLIS;
        if (living.contains(Tree.ROOT) || (!living.isEmpty() && !wereSilent)) {
            String why = wereSilent ? "only a crash loses the root" : "nothing has silenced them lately";
            throw new Violation("NoNeedlessAbort", "node " + node + " " + lost.phrase() + ", but " + why);
        }
    }

    private void end(Caller caller, Operation.Outcome outcome) {
        Round round = round(caller, caller.round());
        if (!(outcome instanceof Operation.Unknown)) {
            round.decided = Math.min(round.decided, simulator.now());
        } else if (isServed(caller)) {
            requireExcuse(caller, round, outcome);
        }
        calls.end(caller);
        if (outcome instanceof Operation.Completed) {
            round.completions++;
            blame.completed(caller);
            tested.addAll(
                    caller.group.id() > 0
                            ? List.of("Independence")
                            : List.of("Barrier", "ExactData", "NoNeedlessAbort"));
            return;
        }
        tested.addAll(List.of("OneOutcome", "Recovery"));
        if (outcome instanceof Operation.Aborted aborted && !needs.isUnmet(caller.group, failed())) {
            tested.addAll(aborted.namesCulprits() ? List.of("Blame") : List.of());
            blame.aborted(caller, aborted, failed());
        }
    }

    /** A survivor may be left in the dark only if it has given up, and the decision has had no time to reach it. */
    private void requireExcuse(Caller caller, Round round, Operation unknown) {
        String what = "node " + caller.node + " " + unknown.phrase() + ", but ";
        long now = simulator.now();
        if (round.cancelled.contains(caller.node)) {
            return;
        } else if (!caller.isOverdue()) {
            throw new Violation("Recovery", what + "it can still reach the root. Allowed there: aborted" + hint());
        } else if (now - RECOVERY_MILLIS >= Math.max(Math.max(healed, round.decided), entryOf(caller))) {
            throw new Violation(
                    "Recovery",
                    what + "the round was decided " + (now - round.decided) / 1000
                            + " s before, and the network is sound. Allowed there: that decision");
        }
    }

    private String hint() {
        return failed().isEmpty() || needs != Needs.ROOT_ONLY
                ? ""
                : ". A design that cannot do without " + failed() + " declares \"needs\"";
    }

    private long entryOf(Caller caller) {
        return round(caller, caller.round()).entries.getOrDefault(caller.node, 0L);
    }

    // What is owed

    void restartRecovery() {
        healed = simulator.now();
    }

    Optional<Obligation> owed() {
        List<Obligation> owed = new ArrayList<>();
        spec.undelivered(true)
                .findFirst()
                .filter(missing -> needs != Needs.EVERY_NODE || failed().isEmpty())
                .ifPresent(missing -> owed.add(new Obligation(
                        healed + RECOVERY_MILLIS, () -> Violation.stuck(missing.property(), explain(missing)))));
        for (Caller caller : calls.waiting()) {
            long due = mustEndBy(caller);
            // Waiting for a deadline that is hours away would take millions of ticks.
            if (due != NEVER || caller.deadline() <= simulator.now() + DrivenCluster.PATIENT_MILLIS) {
                owed.add(new Obligation(due, () -> stuck(caller)));
            }
        }
        if (owed.isEmpty()) {
            restartRecovery(); // The last work gets its own time.
        }
        return owed.stream().min(Comparator.comparingLong(obligation -> obligation.due()));
    }

    /** Returns when a call must have ended on a sound network, if it must before its own deadline. */
    private long mustEndBy(Caller caller) {
        Round round = round(caller, caller.round());
        if (!isServed(caller)) {
            return NEVER;
        } else if (caller.group.hasMemberOn(failed())) {
            return Math.max(healed, entryOf(caller)) + RECOVERY_MILLIS;
        }
        boolean canComplete = !round.hasCause
                && round.entries.size() == caller.group.members().size();
        return canComplete ? Math.max(healed, round.lastEntry) + RECOVERY_MILLIS : NEVER;
    }

    private Violation stuck(Caller caller) {
        String waits = caller.describeWait() + " after " + RECOVERY_MILLIS / 1000 + " s of a sound network, though ";
        if (caller.group.hasMemberOn(failed())) {
            return Violation.stuck("Recovery", waits + "it was told that a member is lost" + hint());
        }
        boolean followsFailure = caller.round() > 1
                && round(caller, caller.round() - 1).completions
                        < caller.group.members().size();
        return Violation.stuck(
                followsFailure ? "Recovery" : "NoNeedlessAbort",
                waits + "all have entered and none has given up"
                        + (followsFailure ? "; the round before did not complete" : "") + hint());
    }
}
