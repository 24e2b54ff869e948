package io.espalier.kit.sim;

import io.espalier.core.ProcessName;
import io.espalier.core.Tree;
import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.Outcome;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Operation;
import io.espalier.core.machine.Parcel.Purpose;
import io.espalier.core.machine.Payload;
import io.espalier.core.node.CallId;
import io.espalier.core.node.Inbox;
import io.espalier.core.node.Output;
import io.espalier.core.node.Step;
import io.espalier.core.routing.ReliableChannel;
import io.espalier.kit.check.Situation;
import io.espalier.kit.check.Violation;
import io.espalier.node.Delivery;
import io.espalier.node.DeliveryException;
import io.espalier.node.Fence;
import io.espalier.node.FenceAbortedException;
import io.espalier.node.FenceUnknownException;
import io.espalier.node.Gathered;
import io.espalier.node.Node;
import io.espalier.node.Reduction;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Plays the user of one node. It checks that the futures and the receiver get what the node's core has decided, at the
 * right time and within the inbox limit.
 */
final class ScheduledUser extends SimulatedExecutor {
    private static final int TAG = 0;

    /** A message or broadcast of any node's. Its data is its place in the run's list of them. */
    static final class Sent {
        final ProcessName source;
        final @Nullable ProcessName target;
        boolean wasTaken;

        Sent(ProcessName source, @Nullable ProcessName target) {
            this.source = source;
            this.target = target;
        }
    }

    private record PendingRequest(
            String what,
            long deadline,
            CompletableFuture<?> future,
            @Nullable Sent sent) {}

    private final Simulator simulator;
    private final Calls calls;
    private final List<Sent> allSent;
    private final SimulatedNode node;
    private final Map<Caller, CompletableFuture<?>> futures = new LinkedHashMap<>();
    private final Map<Caller, Outcome> decided = new HashMap<>();
    private final List<PendingRequest> requests = new ArrayList<>();

    /** What the protocols have delivered, and the receiver has not had. */
    private final Queue<Payload> inbox = new ArrayDeque<>();

    private long inboxBytes;
    private boolean mustRefuse;

    ScheduledUser(Simulator simulator, Calls calls, List<Sent> allSent, SimulatedNode node) {
        super(node);
        this.allSent = allSent;
        this.simulator = simulator;
        this.calls = calls;
        this.node = node;
    }

    void subscribe() {
        var unused = node.node().receive(TAG, delivery -> receive(delivery));
    }

    // Calls

    /** No other call of any group has this payload, unless it is too short for that. */
    void enter(Caller caller, Fence fence, int bytes, long timeout) {
        calls.enter(caller, simulator.now(), timeout);
        byte[] payload = new byte[bytes];
        if (bytes >= Integer.BYTES) {
            ByteBuffer.wrap(payload).putInt((int) (caller.group.id() << 22 | caller.round << 10 | caller.member));
        }
        futures.put(caller, fence.allgather(caller.member, payload, Duration.ofMillis(timeout)));
    }

    /** The values differ from call to call, and the sum of the doubles depends on the order. */
    void reduce(Caller caller, Fence fence, int length, Operation operation, long timeout) {
        calls.enter(caller, simulator.now(), timeout);
        long seed = caller.group.id() << 22 | caller.round << 10 | caller.member;
        long[] longs = new SplittableRandom(seed).longs(length).toArray();
        Reduction reduction = switch (operation) {
            case LONG_SUM, DOUBLE_SUM -> Reduction.SUM;
            case LONG_MIN, DOUBLE_MIN -> Reduction.MIN;
            case LONG_MAX, DOUBLE_MAX -> Reduction.MAX;
        };
        Duration time = Duration.ofMillis(timeout);
        futures.put(
                caller,
                operation.isOfDoubles()
                        ? fence.allreduce(
                                caller.member,
                                Arrays.stream(longs)
                                        .mapToDouble(value -> value / 3e18)
                                        .toArray(),
                                reduction,
                                time)
                        : fence.allreduce(caller.member, longs, reduction, time));
    }

    void cancel(Caller caller, CallId call) {
        CompletableFuture<?> future = call.round() == caller.round ? futures.remove(caller) : null;
        if (future == null) {
            node.runtime.cancel(call);
        } else {
            future.cancel(false);
            if (decided.remove(caller) == null) {
                throw new Violation("EveryCallReturns", caller.describeWait() + " after a cancel");
            }
            calls.end(caller);
        }
    }

    /** With no target it is a broadcast. */
    void send(@Nullable ProcessName target) {
        Sent sent = new Sent(node.node().name(), target);
        byte[] data = ByteBuffer.allocate(Integer.BYTES).putInt(allSent.size()).array();
        allSent.add(sent);
        Duration timeout = Duration.ofMillis(simulator.timeout());
        if (target == null) {
            track("broadcast", node.node().broadcast(TAG, data, timeout), sent);
        } else {
            track("message", node.node().send(target, TAG, data, timeout), sent);
        }
    }

    void request(String what, BiFunction<Node, Duration, CompletableFuture<?>> call) {
        track(what, call.apply(node.node(), Duration.ofMillis(simulator.timeout())), null);
    }

    private void track(String what, CompletableFuture<?> future, @Nullable Sent sent) {
        requests.add(new PendingRequest(what, simulator.now() + simulator.timeout(), future, sent));
    }

    void close() {
        if (!futures.isEmpty() || !requests.isEmpty()) {
            simulator.reached.add(Situation.CLOSED_WHILE_WAITING);
        }
        node.node().close();
        if (!node.transport.isClosed()) {
            simulator.reached.add(Situation.ROOT_WAITS_AT_CLOSE);
        }
    }

    // What the core outputs

    void beforeMessage() {
        mustRefuse = inboxBytes >= simulator.topology.inboxLimit();
        if (mustRefuse) {
            simulator.reached.add(Situation.FULL_INBOX);
        }
    }

    void observe(Output output) {
        if (output instanceof Step step && step.protocol() == Step.Protocol.FENCE) {
            checkTimer(step);
        } else if (output instanceof Step step && step.protocol() != Step.Protocol.MEMBERSHIP) {
            for (Effect effect : step.effects()) {
                noteDelivery(effect);
            }
        } else if (output instanceof Output.CallEnded ended) {
            decided.put(callerOf(ended.call().group(), ended.call().member()), ended.outcome());
        }
    }

    private Caller callerOf(long group, int member) {
        return calls.members(group).get(member);
    }

    private void checkTimer(Step step) {
        if (step.input() instanceof FenceInput.Deadline deadline) {
            Caller caller = callerOf(step.group(), deadline.member());
            requireDue(caller, deadline.round(), caller.deadline, "deadline");
        } else if (step.input() instanceof FenceInput.Expire expire) {
            Caller caller = callerOf(step.group(), expire.member());
            long grace = VirtualClock.millis(node.runtime.config().graceNanos());
            requireDue(caller, expire.round(), caller.deadline + grace, "grace period");
            if (caller.waiting && caller.round == expire.round() && simulator.now() >= grace) {
                simulator.reached.add(Situation.GRACE_EXPIRED);
            }
        }
    }

    private void requireDue(Caller caller, long round, long due, String what) {
        if (caller.waiting && caller.round == round && simulator.now() < due) {
            throw new Violation(
                    "NoNeedlessAbort",
                    "node " + node.index + " ended the " + what + " of round " + round + " " + (due - simulator.now())
                            + " ms early");
        }
    }

    private void noteDelivery(Effect effect) {
        if (effect instanceof ReliableChannel.Deliver deliver
                && deliver.parcel().purpose() == Purpose.MESSAGE) {
            accept(deliver.parcel().data());
        } else if (effect instanceof Broadcast.Deliver deliver
                && deliver.entry().parcel().purpose() == Purpose.BROADCAST) {
            accept(deliver.entry().parcel().data());
        }
    }

    private void accept(Payload data) {
        if (mustRefuse) {
            throw new Violation(
                    "InboxLimit",
                    "node " + node.index + " took a message while " + inboxBytes
                            + " bytes waited for its receiver, and its limit is " + simulator.topology.inboxLimit());
        }
        allSent.get(data.view().getInt()).wasTaken = true;
        inbox.add(data);
        inboxBytes += Inbox.OVERHEAD_BYTES + data.size();
    }

    // What the user sees

    private void receive(Delivery delivery) {
        Payload due = inbox.poll();
        if (due == null || !due.view().equals(delivery.view())) {
            throw new Violation(
                    delivery.isBroadcast() ? "OneOrder" : "OnceInOrder",
                    "node " + node.index + "'s receiver got what was not next to arrive");
        }
        inboxBytes -= Inbox.OVERHEAD_BYTES + due.size();
        Sent sent = allSent.get(due.view().getInt());
        ProcessName self = node.node().name();
        if (!delivery.source().equals(sent.source)
                || !delivery.target().equals(self)
                || !(delivery.isBroadcast() ? sent.target == null : self.equals(sent.target))) {
            throw new Violation(
                    "OnceInOrder",
                    "node " + node.index
                            + "'s receiver was told of another source, target or kind than the sender gave");
        }
    }

    void runCallbacks() {
        mustRefuse = false;
        if (node.hasCallbackToRun()) {
            while (node.hasCallbackToRun()) {
                node.nextCallback().run();
            }
            futures.entrySet().removeIf(call -> call.getValue().isDone() && ends(call.getKey(), call.getValue()));
            requests.removeIf(request -> request.future().isDone() && ends(request));
        }
        if (node.isPaused) {
            return;
        } else if (!inbox.isEmpty()) {
            throw new Violation("OnceInOrder", "node " + node.index + " took a message, and its receiver never got it");
        } else if ((node.transport.isClosed() || (node.runtime.isClosed() && node.transport.self.node() != Tree.ROOT))
                && !(futures.isEmpty() && requests.isEmpty())) {
            throw Violation.stuck(
                    "EveryCallReturns",
                    "node " + node.index + " has ended, and its "
                            + (futures.isEmpty() ? requests.get(0).what() : "fence call") + " still waits");
        }
    }

    private boolean ends(Caller caller, CompletableFuture<?> future) {
        requireTurn(caller.deadline, "fence call");
        Outcome outcome = decided.remove(caller);
        boolean agrees;
        if (outcome instanceof Outcome.Completed completed) {
            agrees = !future.isCompletedExceptionally() && isResult(future.join(), caller, completed);
        } else {
            Throwable problem = problemOf(future);
            agrees = outcome instanceof Outcome.Aborted
                    ? problem instanceof FenceAbortedException
                    : outcome != null && problem instanceof FenceUnknownException;
        }
        if (!agrees) {
            throw new Violation(
                    "OneOutcome",
                    "node " + node.index + "'s future of round " + caller.round + " ended otherwise than the round");
        }
        calls.end(caller);
        return true;
    }

    private static boolean isResult(@Nullable Object value, Caller caller, Outcome.Completed completed) {
        if (!(value instanceof Gathered result)) {
            Payload array = completed.data().arrays().get(0).payload();
            return Objects.deepEquals(value, value instanceof long[] ? array.toLongs() : array.toDoubles());
        }
        int other = (caller.member + 1) % caller.group.members().size();
        return result.round() == caller.round
                && result.size() == caller.group.members().size()
                && result.view(other).equals(completed.data().get(other).view());
    }

    private boolean ends(PendingRequest request) {
        requireTurn(request.deadline(), request.what());
        Throwable problem = problemOf(request.future());
        Sent sent = request.sent();
        if (problem == null && sent != null && !sent.wasTaken) {
            throw new Violation(
                    node.checker == null ? "OneLife" : sent.target == null ? "AllOrLost" : "OnceInOrder",
                    "node " + node.index + "'s " + request.what() + " was confirmed, and has arrived nowhere");
        } else if (problem instanceof DeliveryException failure
                && failure.reason().equals(DeliveryException.TIMEOUT)
                && simulator.now() < request.deadline()) {
            throw new Violation("NoNeedlessAbort", "node " + node.index + "'s " + request.what() + " timed out early");
        }
        return true;
    }

    /** A completion keeps its place among the callbacks for as long as its deadline allows. */
    private void requireTurn(long deadline, String what) {
        if (node.isPaused && simulator.now() < deadline) {
            throw new Violation(
                    "OnceInOrder", "node " + node.index + "'s " + what + " overtook its callbacks before its deadline");
        }
    }

    private static @Nullable Throwable problemOf(CompletableFuture<?> done) {
        return done.isCompletedExceptionally()
                ? done.<@Nullable Throwable>handle((value, problem) -> problem).join()
                : null;
    }

    /** A message for another family may wait as long as its timeout, if the heads have lost each other. */
    Optional<Violation> owed() {
        for (PendingRequest request : requests) {
            Sent sent = request.sent();
            ProcessName target = sent == null ? null : sent.target;
            if (target == null || target.family() == node.node().name().family()) {
                return Optional.of(Violation.stuck(
                        target == null ? "AllOrLost" : "OnceInOrder",
                        "node " + node.index + "'s " + request.what() + " is never answered"));
            }
        }
        return Optional.empty();
    }

    /** Every request ends by its timeout. */
    void requireAnswers() {
        for (PendingRequest request : requests) {
            if (simulator.now() >= request.deadline() && simulator.isRunning(node.index)) {
                throw Violation.stuck(
                        "EveryCallReturns",
                        "node " + node.index + "'s " + request.what() + " still waits after its timeout");
            }
        }
    }

    // As the node's executor

    @Override
    public void overtake(Runnable completion) {
        super.overtake(completion);
        if (node.isPaused) {
            simulator.reached.add(Situation.OVERTAKING_COMPLETION);
        }
    }
}
