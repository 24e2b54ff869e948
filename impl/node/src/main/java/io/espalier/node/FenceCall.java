package io.espalier.node;

import io.espalier.core.machine.Payload;
import io.espalier.core.node.CallId;
import io.espalier.core.node.GroupInfo;
import io.espalier.core.node.Output;
import io.espalier.node.runtime.Caller;
import io.espalier.node.runtime.NodeFuture;
import io.espalier.node.runtime.NodeRuntime;
import java.util.function.Function;
import org.checkerframework.checker.nullness.qual.Nullable;

/** One member's call of one round. It is a class, because each lambda in its place would cost cold code eight calls. */
final class FenceCall<T> implements Function<NodeRuntime, NodeFuture<T>>, Caller<Output.CallEnded>, Runnable {
    private final Calls calls;
    private final GroupInfo group;
    private final int member;

    /** It is dropped on entry, because a user may keep the future for long. */
    private Payload payload;

    private final long timeoutNanos;
    private final Function<Gathered, T> result;
    private final NodeFuture<T> future;
    private @Nullable CallId id;

    @SuppressWarnings({"nullness:argument", "nullness:assignment"}) // Nobody has the future before the call is made.
    FenceCall(
            Calls calls,
            GroupInfo group,
            int member,
            Payload payload,
            long timeoutNanos,
            Function<Gathered, T> result) {
        this.calls = calls;
        this.group = group;
        this.member = member;
        this.payload = payload;
        this.timeoutNanos = timeoutNanos;
        this.result = result;
        this.future = calls.executor.<T>newFuture(this);
    }

    /** Enters the round, under the node's lock. */
    @Override
    public NodeFuture<T> apply(NodeRuntime runtime) {
        CallId call = calls.open(runtime).nextCall(group, member);
        id = call;
        Payload brought = payload;
        payload = Payload.EMPTY;
        runtime.enter(call, brought, timeoutNanos, this);
        return future;
    }

    /** The user has ended the future. */
    @Override
    public void run() {
        calls.locked.inBackground(runtime -> {
            if (id != null) {
                runtime.cancel(id);
            }
        });
    }

    @Override
    public NodeFuture<?> future() {
        return future;
    }

    @Override
    public void complete(Output.CallEnded end) {
        calls.end(future, group, end.call().round(), end.outcome(), end.whyUnknown(), result);
    }
}
