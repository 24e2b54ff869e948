package io.espalier.kit.history;

import io.espalier.kit.history.Operation.Call;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which guarantees a valid history could have broken. Its verdict says nothing about the others. */
public final class Coverage {
    private static final List<String> CHECKED_CAUSES = List.of("deadline", "cancel", "lost");

    private static final class Round {
        final Map<Integer, HistoryEvent> enters = new HashMap<>();
        final Map<Integer, Operation.Completed> completions = new HashMap<>();
        final Set<Integer> timedExits = new HashSet<>();

        /** By member, the data that its node has not contributed before. Older data may be left from an earlier round. */
        final Map<Integer, Value> freshData = new HashMap<>();

        boolean givenUp;
    }

    private final Header header;
    private final boolean inOrder;
    private final Map<List<Object>, Round> rounds = new HashMap<>();
    private final Set<List<Object>> contributions = new HashSet<>();
    private final Set<List<Object>> failedMembers = new HashSet<>();
    private final Set<String> groups = new HashSet<>();
    private final Set<Class<?>> kinds = new HashSet<>();
    private final Set<List<Object>> deliveries = new HashSet<>();
    private final Set<Integer> deliverers = new HashSet<>();
    private final Map<String, String> unchecked = new LinkedHashMap<>();
    private boolean retried;
    private boolean blamed;
    private boolean hasResultData;
    private boolean hasReduction;
    private boolean hasResultValues;
    private boolean hasSharedRound;
    private boolean limitsAborts;
    private long barrierRounds;

    private Coverage(Header header, boolean inOrder) {
        this.header = header;
        this.inOrder = inOrder;
    }

    /** {@code inOrder} says that the events are in the order of their causes, as those of a trace are. */
    public static Coverage of(History history, boolean inOrder) {
        Coverage coverage = new Coverage(history.header(), inOrder);
        for (HistoryEvent event : history.events()) {
            coverage.take(event);
        }
        for (Round round : coverage.rounds.values()) {
            coverage.weigh(round);
        }
        coverage.listResults();
        coverage.listFailures();
        coverage.listMessages();
        return coverage;
    }

    /** Returns the guarantees on which the history has no bearing, each with the reason. */
    public Map<String, String> unchecked() {
        return unchecked;
    }

    /** Returns in how many of the completed rounds a member that left too early would have been noticed. */
    public long barrierRounds() {
        return barrierRounds;
    }

    private void take(HistoryEvent event) {
        Operation operation = event.operation();
        kinds.add(operation.getClass());
        if (operation instanceof Operation.OfCall step) {
            take(event, step.call());
        } else if (operation instanceof Operation.Delivered delivered) {
            deliveries.add(List.of(delivered.from(), delivered.data()));
            deliverers.add(event.node());
        }
    }

    private void take(HistoryEvent event, Call call) {
        Operation step = event.operation();
        List<Object> caller = List.of(call.group(), call.member());
        Round round = rounds.computeIfAbsent(List.of(call.group(), call.round()), unused -> new Round());
        if (step instanceof Operation.Enter enter) {
            groups.add(call.group());
            round.enters.put(call.member(), event);
            hasReduction |= enter.data().isArray();
            retried |= failedMembers.contains(caller);
            if (!enter.data().equals(Value.NONE)
                    && contributions.add(List.of(event.node(), enter.data().id()))) {
                round.freshData.put(call.member(), enter.data());
            }
        } else if (step instanceof Operation.Completed completed) {
            round.completions.put(call.member(), completed);
            if (event.time().isPresent()) {
                round.timedExits.add(call.member());
            }
            hasResultValues |= completed.values().isPresent();
            hasSharedRound |= header.homes(call.group()).size() > 1;
        } else if (step instanceof Operation.GiveUp) {
            round.givenUp = true;
        } else {
            failedMembers.add(caller);
        }
        if (step instanceof Operation.Aborted abort) {
            String cause = abort.cause().orElse("");
            limitsAborts |= CHECKED_CAUSES.contains(cause);
            // The cause "limit" is believed, and so is its blame.
            blamed |= abort.namesCulprits() && !cause.equals("limit");
        }
    }

    private void weigh(Round round) {
        boolean showsBarrier = false;
        for (Operation.Completed completed : round.completions.values()) {
            limitsAborts |= !round.givenUp;
            hasResultData =
                    hasResultData || completed.data().orElse(List.of()).stream().anyMatch(data -> data.id() != 0);
            showsBarrier = showsBarrier || wouldShowEarlyExit(round, completed);
        }
        barrierRounds += showsBarrier ? 1 : 0;
    }

    /** Returns whether the history would have been rejected, had this call returned as soon as it was made. */
    private boolean wouldShowEarlyExit(Round round, Operation.Completed completed) {
        int member = completed.call().member();
        HistoryEvent own = round.enters.get(member);
        if (own == null || round.enters.size() < 2) {
            return false;
        }
        boolean isOnOneNode = true;
        List<Value> result = completed.data().orElse(List.of());
        Value ownData = member < result.size() ? result.get(member) : Value.NONE;
        for (Map.Entry<Integer, HistoryEvent> other : round.enters.entrySet()) {
            boolean bringsNews = !result.isEmpty()
                    && !round.freshData.getOrDefault(other.getKey(), ownData).equals(ownData);
            if (bringsNews || (round.timedExits.contains(member) && header.isLater(other.getValue(), own))) {
                return true;
            }
            isOnOneNode &= other.getValue().node() == own.node();
        }
        return inOrder || isOnOneNode;
    }

    private void listResults() {
        if (!kinds.contains(Operation.Completed.class)) {
            skip("no round completes", "Barrier", "ExactData", "OneOutcome");
        } else if (!hasSharedRound) {
            skip("no round of two or more members completes", "Barrier", "OneOutcome");
        }
        if (barrierRounds == 0) {
            skip(
                    header.skew().isEmpty()
                            ? "there is no \"clock\", and no result has new \"data\" from another member"
                            : "no \"time\" has a member waiting for another by more than the skew",
                    "Barrier");
        }
        if (!hasResultData) {
            skip("no result has \"data\"", "ExactData");
        }
        if (hasReduction && !hasResultValues) {
            skip("no result of a reduction has its \"values\"", "ExactReduction");
        }
    }

    private void listFailures() {
        String[] needCauses = {"Recovery", "NoNeedlessAbort", "Blame", "Independence"};
        if (!kinds.contains(Operation.Completed.class) && failedMembers.isEmpty()) {
            String reason = groups.isEmpty() ? "nobody enters a fence" : "every caller crashes before its call ends";
            skip(reason, "EveryCallReturns");
            skip(reason, needCauses);
        } else if (!header.causes()) {
            skip("the header does not say \"causes\":true", needCauses);
        }
        if (!retried) {
            skip("nobody calls again after a call that failed", "Recovery");
        }
        if (!limitsAborts) {
            skip("no round completes without a timeout or cancel, and no abort names one or a loss", "NoNeedlessAbort");
        }
        if (!blamed) {
            skip("no abort blames anyone", "Blame");
        }
        if (groups.size() < 2) {
            skip("only one group is used", "Independence");
        }
    }

    private void listMessages() {
        if (!kinds.contains(Operation.Received.class)) {
            skip(kinds.contains(Operation.Post.class) ? "no post arrives" : "nothing is posted", "OnceInOrder");
        }
        if (deliveries.isEmpty()) {
            boolean asked = kinds.contains(Operation.Broadcast.class);
            skip(asked ? "no broadcast is delivered" : "nothing is broadcast", "AllOrLost", "OneOrder");
        } else if (deliveries.size() < 2 || deliverers.size() < 2) {
            skip("it takes two different broadcasts and two nodes to disagree on an order", "OneOrder");
        }
    }

    /** The first reason for a guarantee is the plainest. */
    private void skip(String reason, String... guarantees) {
        for (String guarantee : guarantees) {
            unchecked.putIfAbsent(guarantee, reason);
        }
    }
}
