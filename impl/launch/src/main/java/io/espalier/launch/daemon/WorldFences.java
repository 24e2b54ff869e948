package io.espalier.launch.daemon;

import io.espalier.core.Ranks;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Report;
import io.espalier.launch.control.Status;
import io.espalier.launch.control.Subset;
import io.espalier.node.Fence;
import io.espalier.node.FenceAbortedException;
import io.espalier.node.Gathered;
import io.espalier.node.Node;
import io.espalier.node.time.RunningTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Puts the fences of a world's ranks on the tree's, and tells the launcher of those that fail. */
final class WorldFences {
    private static final byte[] NOTHING = new byte[0];

    private final Node node;
    private final int world;
    private final Fence whole;
    private final Subset everyone;
    private final Duration limit;
    private final Consumer<Report> reports;
    private final Map<Subset, CompletableFuture<Fence>> subsets = new ConcurrentHashMap<>();

    /** How many rounds each labelled subset has had. Each has a fence of its own, so that none is held for long. */
    private final Map<Subset, Integer> uses = new ConcurrentHashMap<>();

    private final Map<Long, CompletableFuture<?>> waiting = new ConcurrentHashMap<>();
    private final AtomicLong lastCall = new AtomicLong();
    private final AtomicBoolean hasEndedJob = new AtomicBoolean();
    private volatile boolean closed;

    WorldFences(Node node, int world, Fence whole, Duration limit, Consumer<Report> reports) {
        this.node = node;
        this.world = world;
        this.whole = whole;
        this.everyone = Subset.of(world, Ranks.range(0, whole.size()));
        this.limit = limit;
        this.reports = reports;
    }

    /** A thread that waits reads the node's sockets itself, so the result needs no other. */
    Optional<Gathered> await(int rank, byte[] data) {
        long start = RunningTime.nanos();
        try {
            return Optional.of(whole.allgather(rank, data, limit).join());
        } catch (CompletionException | IllegalArgumentException | IllegalStateException e) {
            report(e, everyone, start, Jobs.FOREVER);
            return Optional.empty();
        }
    }

    CompletableFuture<Optional<Gathered>> enterAll(Subset members, byte[] data, Duration timeout) {
        Subset subset = members.label().isEmpty()
                ? members
                : new Subset(members.label() + " " + uses.merge(members, 1, (a, b) -> a + b), members.parts());
        CompletableFuture<Optional<Gathered>> ended = new CompletableFuture<>();
        long start = RunningTime.nanos();
        failAtTheEnd(ended);
        var unused = fenceOf(subset)
                .thenCompose(fence -> enterAll(fence, data, timeout.compareTo(limit) < 0 ? timeout : limit))
                .whenComplete((result, problem) -> {
                    if (!subset.label().isEmpty()) {
                        subsets.remove(subset);
                        reports.accept(new Report.Closed(subset));
                    }
                    if (problem == null) {
                        ended.complete(Optional.of(result));
                    } else if (subset.parts().size() > 1 && isOfEndedWorld(problem)) {
                        // That world may be another job's, whose end does not end this one.
                        ended.completeExceptionally(problem);
                    } else if (report(problem, subset, start, timeout)) {
                        ended.complete(Optional.empty());
                    }
                });
        return ended;
    }

    private static CompletableFuture<Gathered> enterAll(Fence fence, byte[] data, Duration timeout) {
        List<CompletableFuture<Gathered>> calls = new ArrayList<>();
        for (int member : fence.localMembers()) {
            calls.add(fence.allgather(member, calls.isEmpty() ? data : NOTHING, timeout));
        }
        // All calls must have ended before any member enters the next round.
        return calls.size() == 1
                ? calls.get(0)
                : CompletableFuture.allOf(calls.toArray(new CompletableFuture<?>[0]))
                        .thenCompose(unused -> calls.get(0));
    }

    private CompletableFuture<Fence> fenceOf(Subset members) {
        return members.equals(everyone)
                ? CompletableFuture.completedFuture(whole)
                : subsets.computeIfAbsent(members, fresh -> {
                    // First, so that the launcher knows of every fence that it has to release.
                    reports.accept(new Report.Opened(fresh));
                    return fresh.open(node);
                });
    }

    /** libpmix keeps a call until it is answered. */
    private void failAtTheEnd(CompletableFuture<?> call) {
        long number = lastCall.incrementAndGet();
        waiting.put(number, call);
        var unused = call.whenComplete((result, problem) -> waiting.remove(number));
        if (closed) {
            call.cancel(false);
        }
    }

    void forget(int otherWorld) {
        subsets.keySet().removeIf(subset -> subset.has(otherWorld));
        uses.keySet().removeIf(subset -> subset.has(otherWorld));
    }

    void close() {
        closed = true;
        waiting.values().forEach(call -> call.cancel(false));
    }

    private static boolean isOfEndedWorld(Throwable failure) {
        return !(causeOf(failure) instanceof FenceAbortedException aborted)
                || aborted.reason().equals(FenceAbortedException.LOST);
    }

    private static Throwable causeOf(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? cause : failure;
    }

    /** Returns whether the callers should hear of a timeout. Otherwise the job ends, and their errors would only distract. */
    private boolean report(Throwable failure, Subset members, long startNanos, Duration timeout) {
        Throwable problem = causeOf(failure);
        if (problem instanceof FenceAbortedException aborted
                && !aborted.reason().equals(FenceAbortedException.LIMIT)) {
            if (aborted.reason().equals(FenceAbortedException.LOST)) {
                // The launcher hears of the loss itself.
                return false;
            }
            Duration waited = Duration.ofNanos(RunningTime.nanos() - startNanos);
            boolean fatal = limit.compareTo(timeout) <= 0 && waited.compareTo(limit) >= 0;
            if (!fatal || !hasEndedJob.getAndSet(true)) {
                reports.accept(new Report.TimedOut(members.ranksOf(world, aborted.blamedMembers()), fatal));
            }
            return !fatal;
        }
        reports.accept(new Report.Failed(Status.BROKEN, "a fence failed: " + problem.getMessage()));
        return false;
    }
}
