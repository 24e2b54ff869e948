package io.espalier.kit.named;

import io.espalier.core.Group;
import io.espalier.core.Ranks;
import io.espalier.kit.check.Violation;
import io.espalier.kit.sim.SimulatedNode;
import io.espalier.node.Delivery;
import io.espalier.node.DeliveryException;
import io.espalier.node.Fence;
import io.espalier.node.Node;
import io.espalier.node.Reduction;
import io.espalier.node.View;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.checkerframework.checker.nullness.qual.NonNull;
import org.checkerframework.checker.nullness.qual.Nullable;

/** The user of one process in a named tree: it makes a schedule's calls, and keeps what it is told. */
@SuppressWarnings("FutureReturnValueIgnored") // callBack hands what a callback throws to the simulator.
final class Worker {
    /** The number by which a schedule names the latest view's fence. */
    static final int VIEW = 0;

    private static final int TAG = 1;

    /** A fence with this worker's calls of it. */
    static final class Handle {
        final Fence fence;
        final Ranks hosts;
        long round;
        CompletableFuture<?> call = CompletableFuture.completedFuture(true);

        Handle(Fence fence, Ranks hosts) {
            this.fence = fence;
            this.hosts = hosts;
        }
    }

    /** A broadcast, by its sender and that sender's count. */
    record Cast(int origin, int number) {}

    final SimulatedNode process;
    final Node node;
    final Map<Integer, Handle> fences = new TreeMap<>();
    final List<Cast> heard = new ArrayList<>();

    /** For each of its broadcasts, the members when it was made. */
    final List<Ranks> audiences = new ArrayList<>();

    final Map<Integer, Integer> sent = new HashMap<>();
    final Map<Integer, Integer> received = new HashMap<>();

    /** Its messages, broadcasts, openings and releases that have no answer. */
    int unanswered;

    int regrouping;

    @Nullable
    View view;

    private final Consumer<String> story;
    private Ranks members = Ranks.of();

    @SuppressWarnings("nullness:method.invocation") // Callbacks run only after this has returned.
    Worker(SimulatedNode process, Consumer<String> story) {
        this.process = process;
        this.node = process.node();
        this.story = story;
        node.receive(TAG, delivery -> onDelivery(delivery));
        node.onJoin(member -> members = members.union(Ranks.of(member.id())));
        node.onLoss(lost -> members = members.minus(lost));
    }

    /** Returns the members as the listeners have told them. */
    Ranks members() {
        return members;
    }

    private void onDelivery(Delivery delivery) {
        int source = delivery.source().rank();
        int number = delivery.view().getInt();
        story.accept("gets " + (delivery.isBroadcast() ? "broadcast " : "message ") + number + " of id " + source);
        if (delivery.isBroadcast()) {
            heard.add(new Cast(source, number));
        } else if (countUp(received, source) != number) {
            throw new Violation("OnceInOrder", "id " + node.id() + " gets a message of id " + source + " out of turn");
        }
    }

    void send(int target, Duration timeout) {
        if (target < node.size()) {
            story.accept("sends to id " + target);
            request(node.send(target, TAG, bytes(countUp(sent, target)), timeout), done -> {});
        }
    }

    void broadcast(Duration timeout) {
        story.accept("broadcasts");
        audiences.add(Ranks.of(node.members().stream().mapToInt(member -> member.id())));
        request(node.broadcast(TAG, bytes(audiences.size()), timeout), done -> {});
    }

    void open(int group, Ranks hosts, Duration timeout) {
        if (hosts.contains(node.id()) && hosts.stream().allMatch(host -> host < node.size())) {
            story.accept("opens group " + group + " of the ids " + hosts);
            request(node.open("group " + group + " of " + hosts, Group.ofNodes(0, hosts), timeout), fence -> {
                Handle known = fences.get(group);
                if (known == null || !known.hosts.equals(hosts) || isReleased(known)) {
                    fences.put(group, new Handle(fence, hosts));
                }
            });
        }
    }

    void release(int group, Duration timeout) {
        Handle handle = fences.get(group);
        if (handle != null) {
            story.accept("releases group " + group);
            request(handle.fence.release(timeout), done -> {});
        }
    }

    void regroup(int min, int max, Duration timeout, Consumer<View> onView) {
        story.accept("calls regroup for " + min + " to " + max);
        regrouping++;
        node.regroup(min, max, timeout)
                .whenComplete((given, problem) -> callBack(() -> {
                    regrouping--;
                    if (given != null) {
                        story.accept("gets " + given);
                        view = given;
                        fences.put(
                                VIEW,
                                new Handle(
                                        given.fence(),
                                        Ranks.of(given.members().stream().mapToInt(each -> each.id()))));
                        if (given.size() < min
                                || given.size() > max
                                || given.members().get(given.rank()).id() != node.id()) {
                            throw new Violation(
                                    "OneView", "id " + node.id() + " gets a view that it has not asked for");
                        }
                        onView.accept(given);
                    }
                }));
    }

    /** Returns whether it has entered. A group's even rounds are reductions. */
    boolean enter(int group, Duration timeout) {
        Handle handle = fences.get(group);
        if (handle == null || !handle.call.isDone() || isReleased(handle)) {
            return false;
        }
        long round = ++handle.round;
        String what = "round " + round + " of '" + handle.fence.name() + "'";
        story.accept("enters " + what);
        handle.call = round % 2 == 0
                ? handle.fence.allreduce(new long[] {1000 * round + node.id()}, Reduction.SUM, timeout)
                : handle.fence.allgather(bytes((int) (1000 * round) + node.id()), timeout);
        handle.call.whenComplete((result, problem) ->
                story.accept(problem == null ? "completes " + what : "is told: " + problem.getMessage()));
        return true;
    }

    void cancel(int group) {
        Optional.ofNullable(fences.get(group)).ifPresent(handle -> handle.call.cancel(false));
    }

    static boolean isReleased(Handle handle) {
        try {
            var unused = handle.fence.status();
            return false;
        } catch (IllegalStateException released) {
            return true;
        }
    }

    private <T> void request(CompletableFuture<T> future, Consumer<T> onDone) {
        unanswered++;
        future.whenComplete((result, problem) -> callBack(() -> {
            unanswered--;
            if (problem == null) {
                onDone.accept(result);
            } else if (problem instanceof DeliveryException failure
                    && failure.reason().equals(DeliveryException.REFUSED)) {
                throw new Violation("OneMeaning", "id " + node.id() + " is refused: " + failure.getMessage());
            }
        }));
    }

    /** A future would swallow what its action throws. */
    private void callBack(Runnable action) {
        process.callbacks.add(action);
    }

    static <K extends @NonNull Object> int countUp(Map<K, Integer> counts, K key) {
        int count = counts.getOrDefault(key, 0) + 1;
        counts.put(key, count);
        return count;
    }

    private static byte[] bytes(int number) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
    }
}
