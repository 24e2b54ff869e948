package io.espalier.node;

import io.espalier.core.fence.Outcome;
import io.espalier.core.machine.Payload;
import io.espalier.core.node.GroupInfo;
import io.espalier.core.node.NodeConfig;
import io.espalier.core.node.Output;
import io.espalier.core.node.Request;
import io.espalier.node.runtime.Caller;
import io.espalier.node.runtime.NodeFuture;
import io.espalier.node.runtime.NodeRuntime;
import io.espalier.node.runtime.UserExecutor;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Turns the calls of a {@link Node} and its {@link Fence}s into inputs of the runtime, and their ends into futures. */
final class Calls {
    final LockedRuntime locked;
    final UserExecutor executor;

    private final NodeConfig config;
    private final Aborts aborts = new Aborts();

    /** {@code onAnswer} completes the future. */
    private record Asker<T>(NodeFuture<T> future, BiConsumer<NodeFuture<T>, Output.Answer> onAnswer)
            implements Caller<Output.Answer> {
        @Override
        public void complete(Output.Answer answer) {
            onAnswer.accept(future, answer);
        }
    }

    Calls(NodeRuntime runtime) {
        this.locked = new LockedRuntime(runtime);
        this.executor = runtime.platform().executor();
        this.config = runtime.config();
    }

    int node() {
        return config.id();
    }

    // Fences

    <T> CompletableFuture<T> enter(
            GroupInfo group, int member, Payload payload, Duration timeout, Function<Gathered, T> result) {
        return locked.change(new FenceCall<>(this, group, member, payload, checked(timeout), result));
    }

    CompletableFuture<Gathered> outcome(GroupInfo group, long round, Duration timeout) {
        long nanos = checked(timeout);
        Asker<Gathered> asker = new Asker<Gathered>(executor.<Gathered>newFuture(null), (future, answer) -> {
            if (answer instanceof Output.Recalled recalled) {
                this.<Gathered>end(future, group, round, recalled.outcome(), recalled.whyUnknown(), all -> all);
            } else if (answer instanceof Output.NotConfirmed failure) {
                future.fail(withFailure(new FenceUnknownException(group, round, failure.why())));
            }
        });
        return locked.change(runtime -> {
            open(runtime).core().requireEntered(group, round);
            runtime.request(new Request.Recall(group.id(), round), nanos, asker);
            return asker.future();
        });
    }

    <T> void end(
            NodeFuture<T> future,
            GroupInfo group,
            long round,
            Outcome outcome,
            String whyUnknown,
            Function<Gathered, T> result) {
        if (outcome instanceof Outcome.Completed completed) {
            future.succeed(result.apply(new Gathered(round, group.roster().size(), completed.data())));
        } else if (outcome instanceof Outcome.Aborted aborted) {
            future.fail(aborts.exceptionFor(group, round, aborted.verdict()));
        } else {
            future.fail(withFailure(new FenceUnknownException(group, round, whyUnknown)));
        }
    }

    FenceStatus status(GroupInfo group) {
        return locked.ask(runtime -> new FenceStatus(runtime.core().fence(group).progress()));
    }

    // Requests. Each has words that name it in an error.

    CompletableFuture<Void> confirm(Supplier<String> what, Request request, Duration timeout) {
        return this.<Void>request(request, timeout, (future, answer) -> {
            if (answer instanceof Output.NotConfirmed failure) {
                future.fail(withFailure(new DeliveryException(what.get(), failure)));
            } else {
                future.succeed(null);
            }
        });
    }

    CompletableFuture<Fence> opening(String what, Request request, Duration timeout) {
        return this.<Fence>opening(what, request, timeout, group -> new Fence(this, group));
    }

    CompletableFuture<View> regroup(Request.Regroup request, Duration timeout) {
        return this.<View>opening(
                "regrouping",
                request,
                timeout,
                group -> new View(this, group, Optional.ofNullable(group.view()).orElseThrow()));
    }

    private <T> CompletableFuture<T> opening(
            String what, Request request, Duration timeout, Function<GroupInfo, T> result) {
        return this.<T>request(request, timeout, (future, answer) -> {
            if (answer instanceof Output.NotConfirmed failure) {
                future.fail(withFailure(new DeliveryException(what, failure)));
            } else if (answer instanceof Output.Confirmed confirmed
                    && confirmed.group().isPresent()) {
                future.succeed(result.apply(confirmed.group().get()));
            } else {
                future.fail(
                        new DeliveryException(what, DeliveryException.RELEASED, "another node has released it since"));
            }
        });
    }

    private <T> CompletableFuture<T> request(
            Request request, Duration timeout, BiConsumer<NodeFuture<T>, Output.Answer> onAnswer) {
        long nanos = checked(timeout);
        Asker<T> asker = new Asker<T>(executor.<T>newFuture(null), onAnswer);
        return locked.change(runtime -> {
            open(runtime).request(request, nanos, asker);
            return asker.future();
        });
    }

    /** Gives the exception the error that has ended this node, if one has. */
    private RuntimeException withFailure(RuntimeException problem) {
        locked.failure().ifPresent(cause -> problem.initCause(cause));
        return problem;
    }

    // What is checked at the call

    NodeRuntime open(NodeRuntime runtime) {
        if (runtime.isClosed()) {
            throw new IllegalStateException("node " + node() + " is closed");
        }
        return runtime;
    }

    Payload checked(byte[] data) {
        checkSize(data.length);
        return Payload.copyOf(data);
    }

    void checkSize(long bytes) {
        if (bytes > config.payloadLimit()) {
            throw new IllegalArgumentException(
                    "a payload of " + bytes + " bytes is over the payload limit of " + config.payloadLimit());
        }
    }

    private static long checked(Duration timeout) {
        if (timeout.isNegative()) {
            throw new IllegalArgumentException("the timeout is negative: " + timeout);
        }
        // This conversion saturates, so "for ever" is a fine timeout.
        return TimeUnit.NANOSECONDS.convert(timeout);
    }
}
