package io.espalier.kit.check;

import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.Data;
import io.espalier.core.fence.EarlyMessageBuffer;
import io.espalier.core.fence.FenceEffect;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.GroupMembers;
import io.espalier.core.fence.Outcome;
import io.espalier.core.fence.PausedFence;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Payload;
import io.espalier.core.node.Output;
import io.espalier.core.node.Step;
import io.espalier.core.routing.ReliableChannel;
import io.espalier.core.term.HandoverMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.stream.IntStream;

/** Checks the safety of a named tree on all that its nodes output: terms, and the fences and letters across them. */
public final class NamedChecker {
    public final TermChecker terms;

    /** A root that is cut off may give an id to another group than its successor does, so the members are part of the key. */
    private record Group(long id, List<Integer> homes) {}

    private record Seat(int node, long group) {}

    private static final class Round {
        final Map<Integer, Payload> brought = new HashMap<>();
        final Set<AbortReason.Cause> causes = EnumSet.noneOf(AbortReason.Cause.class);
        final ReductionChecker reduction = new ReductionChecker();
        int firstRoot = Integer.MAX_VALUE;
        boolean isCompleted;
        boolean isAborted;
    }

    private final Set<Situation> reached;
    private final Map<Seat, Group> groups = new HashMap<>();
    private final Set<Seat> ended = new HashSet<>();
    private final Map<List<Object>, Long> calls = new HashMap<>();
    private final Map<List<Object>, Round> rounds = new HashMap<>();
    private final Map<List<Integer>, Queue<Parcel>> letters = new HashMap<>();

    public NamedChecker(int standbys, Set<Situation> reached) {
        this.terms = new TermChecker(standbys, reached);
        this.reached = reached;
    }

    public void check(List<Output> outputs) {
        for (Output output : outputs) {
            if (output instanceof Step step) {
                switch (step.protocol()) {
                    case GATE -> onGate(step);
                    case FENCE -> onFence(step);
                    case COURIER -> onCourier(step);
                    default -> terms.check(step);
                }
            }
        }
    }

    private void onCourier(Step step) {
        if (step.input() instanceof ReliableChannel.Post post) {
            stream(step.node(), post.target().node()).add(post.parcel());
        }
        for (Effect effect : step.effects()) {
            if (effect instanceof ReliableChannel.Deliver deliver
                    && !Objects.equals(
                            deliver.parcel(),
                            stream(deliver.source().node(), step.node()).poll())) {
                throw new Violation("OnceInOrder", "id " + step.node() + " takes a message out of turn");
            }
        }
    }

    private Queue<Parcel> stream(int source, int target) {
        return letters.computeIfAbsent(List.of(source, target), unused -> new ArrayDeque<>());
    }

    private void onGate(Step step) {
        if (step.input() instanceof EarlyMessageBuffer.Open open) {
            GroupMembers roster = open.roster();
            List<Integer> homes = IntStream.range(0, roster.size())
                    .mapToObj(member -> roster.home(member))
                    .toList();
            groups.put(new Seat(step.node(), open.group()), new Group(open.group(), homes));
        }
    }

    private void onFence(Step step) {
        Seat seat = new Seat(step.node(), step.group());
        Group group = groups.get(seat);
        if (group == null) {
            return;
        }
        Input input = step.input();
        if (input instanceof FenceInput.Enter enter) {
            long number = calls.getOrDefault(List.of(group, enter.member()), 0L) + 1;
            calls.put(List.of(group, enter.member()), number);
            Round round = round(group, number);
            round.brought.put(enter.member(), enter.payload());
            round.firstRoot = Math.min(round.firstRoot, terms.lastRootOf(step.node()));
        } else if (input instanceof FenceInput.Deadline deadline) {
            round(group, deadline.round()).causes.add(AbortReason.Cause.DEADLINE);
        } else if (input instanceof FenceInput.Cancel cancel) {
            round(group, cancel.round()).causes.add(AbortReason.Cause.CANCEL);
        } else if (input instanceof Input.End) {
            ended.add(seat);
        }
        for (Effect effect : step.effects()) {
            if (effect instanceof FenceEffect.Tell tell) {
                onTold(step, group, tell);
            }
        }
    }

    private Round round(Group group, long number) {
        return rounds.computeIfAbsent(List.of(group, number), unused -> new Round());
    }

    private void onTold(Step step, Group group, FenceEffect.Tell tell) {
        Round round = round(group, tell.round());
        boolean hasLost = group.homes().stream().anyMatch(home -> terms.isLost(home));
        String fault = "";
        String property = "NoNeedlessAbort";
        if (tell.outcome() instanceof Outcome.Completed completed) {
            onCompleted(step, group, round, completed.data());
        } else if (tell.outcome() instanceof Outcome.Aborted aborted) {
            round.isAborted = true;
            fault = hasCause(round, aborted.verdict().cause(), hasLost) ? "" : "is told of an abort without a cause";
        } else if (step.input() instanceof PausedFence.Lose
                || (step.input() instanceof Input.Receive receive
                        && receive.message() instanceof HandoverMessage.News)) {
            reached.add(Situation.DOUBTED_ROUND);
            fault = hasLost && terms.isLost(round.firstRoot)
                    ? ""
                    : "doubts a round, though its root and members survive";
        } else if (round.causes.isEmpty() && !ended.contains(new Seat(step.node(), group.id()))) {
            fault = "gives up without a cause";
        }
        if (round.isCompleted && round.isAborted) {
            property = "OneOutcome";
            fault = "is told another outcome than another member";
        }
        if (!fault.isEmpty()) {
            throw new Violation(property, "id " + step.node() + " " + fault + ", in round " + tell.round());
        }
    }

    private static boolean hasCause(Round round, AbortReason.Cause cause, boolean hasLost) {
        return switch (cause) {
            case LOST -> hasLost;
            case DEADLINE, CANCEL -> round.causes.contains(cause);
            case LIMIT, MISMATCH, MISSED -> true; // These rest on the fence within one term, which has its own checker.
            case NONE -> false;
        };
    }

    private void onCompleted(Step step, Group group, Round round, Data data) {
        round.isCompleted = true;
        if (round.brought.size() < group.homes().size()) {
            throw new Violation("Barrier", "id " + step.node() + " completes a round that not all have entered");
        }
        List<Payload> brought = new ArrayList<>();
        List<Data.Entry> entries = new ArrayList<>();
        for (int member = 0; member < group.homes().size(); member++) {
            Payload payload = round.brought.getOrDefault(member, Payload.EMPTY);
            brought.add(payload);
            if (payload.size() > 0) {
                entries.add(new Data.Entry(member, payload));
            }
        }
        if (brought.get(0).operation() != null) {
            round.reduction.faultOf(data.arrays().get(0).payload(), brought).ifPresent(fault -> {
                throw new Violation("ExactReduction", "id " + step.node() + " completes, but " + fault);
            });
        } else if (!data.entries().equals(entries)) {
            throw new Violation("ExactData", "id " + step.node() + " gets other data than the members brought");
        }
        if (round.firstRoot != terms.lastRootOf(step.node())) {
            reached.add(Situation.ROUND_ACROSS_TAKEOVER);
        }
    }
}
