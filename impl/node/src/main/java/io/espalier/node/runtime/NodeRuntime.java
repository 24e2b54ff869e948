package io.espalier.node.runtime;

import static java.lang.System.Logger.Level.ERROR;

import io.espalier.core.Member;
import io.espalier.core.NodeMap;
import io.espalier.core.Ranks;
import io.espalier.core.fence.Outcome;
import io.espalier.core.machine.Payload;
import io.espalier.core.node.CallId;
import io.espalier.core.node.GroupInfo;
import io.espalier.core.node.NamedCore;
import io.espalier.core.node.NodeConfig;
import io.espalier.core.node.NodeCore;
import io.espalier.core.node.NumberedCore;
import io.espalier.core.node.Output;
import io.espalier.core.node.ProtocolEvent;
import io.espalier.core.node.Request;
import io.espalier.core.node.Step;
import io.espalier.core.node.Timer;
import io.espalier.core.term.Reply;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import jdk.jfr.FlightRecorder;
import org.checkerframework.checker.nullness.qual.NonNull;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Carries out what a {@link NodeCore} outputs, on a {@link Platform}, and remembers whom to call back. It decides
 * nothing and never blocks. It is not thread-safe: its node guards it with a lock.
 */
public final class NodeRuntime {
    /** A node that ends by itself has nobody waiting on it, so its last messages may take as long as they need. */
    private static final Duration LINGER = Duration.ofHours(1);

    /** Without a close timeout, this is how long peers get to read a closed node's last messages. */
    private static final Duration LAST_MESSAGES = Duration.ofSeconds(5);

    /** Time for the peers of a node that has failed to read the end of its streams, by which they learn of it. */
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);

    /** A runtime image may lack the module. */
    private static final boolean HAS_FLIGHT_RECORDER =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private final NodeConfig config;
    private final Platform platform;
    private final NodeCore core;
    private final Map<CallId, Caller<Output.CallEnded>> callers = new HashMap<>();
    private final Map<Long, Caller<Output.Answer>> requesters = new HashMap<>();
    private final Listeners listeners;
    private final Completions completions;
    private final CompletableFuture<Void> allClosed = new CompletableFuture<>();
    private long lastTicket;

    /** The user has called close. */
    private boolean closed;

    /** The node is out of the tree. */
    private boolean ended;

    private boolean stopped;
    private volatile @Nullable Throwable failure;

    /** For a node of a numbered tree. */
    public NodeRuntime(NodeConfig config, Platform platform) {
        this(config, platform, new NumberedCore(config, platform.life(), platform.transport()));
    }

    /** For a node of a named tree. The configuration has the id that the welcome gives. */
    public NodeRuntime(NodeConfig config, Platform platform, Reply.Welcome welcome) {
        this(config, platform, new NamedCore(config, welcome, platform.transport()));
    }

    private NodeRuntime(NodeConfig config, Platform platform, NodeCore core) {
        this.config = config;
        this.platform = platform;
        this.core = core;
        this.listeners = new Listeners(platform.executor());
        this.completions = new Completions(platform.clock(), platform.executor());
    }

    public NodeConfig config() {
        return config;
    }

    public Platform platform() {
        return platform;
    }

    /** What an input to it returns must go to {@link #perform}. */
    public NodeCore core() {
        return core;
    }

    public boolean isClosed() {
        return closed;
    }

    /** Returns whether the core takes inputs. A root that is closing still does. */
    public boolean isRunning() {
        return !stopped && failure == null;
    }

    /** Returns the error that has ended the node, if one has. Any thread may ask. */
    public Optional<Throwable> failure() {
        return Optional.ofNullable(failure);
    }

    /** Returns the losses that the user has been told of. */
    public Ranks lost() {
        return failure == null ? core.lost() : core.lost().union(Ranks.of(config.id()));
    }

    /** As {@link NodeCore#nextCall}. The core of a node that has failed does not know that its calls have ended. */
    public CallId nextCall(GroupInfo group, int member) {
        return failure == null
                ? core.nextCall(group, member)
                : new CallId(group.id(), member, core.fence(group).roundOf(member) + 1);
    }

    // The inputs that have someone to call back

    public void enter(CallId call, Payload payload, long timeoutNanos, Caller<Output.CallEnded> caller) {
        callers.put(call, caller);
        if (isRunning()) {
            perform(core.enter(call, payload, timeoutNanos));
        } else {
            failAll();
        }
    }

    /** The user completes the future. */
    public void cancel(CallId call) {
        callers.remove(call);
        perform(core.cancel(call));
    }

    public void request(Request request, long timeoutNanos, Caller<Output.Answer> caller) {
        lastTicket++;
        List<Output> outputs = isRunning() ? core.request(lastTicket, request, timeoutNanos) : List.of();
        requesters.put(lastTicket, caller);
        perform(outputs);
        failAll();
    }

    public void fire(Timer timer) {
        if (timer.kind() != Timer.Kind.HEARTBEAT && completions.fire(timer)) {
            return;
        } else if (isRunning()) {
            perform(core.fire(timer));
        } else {
            failAll();
        }
        if (timer.kind() == Timer.Kind.CLOSE) {
            var unused = platform.transport().close(Duration.ZERO);
        }
    }

    /** Like the others that add, it returns what undoes it. */
    public Runnable addReceiver(int tag, Consumer<ProtocolEvent.Arrived> receiver) {
        List<Output> kept = isRunning() ? core.subscribe(tag) : List.of();
        listeners.addReceiver(tag, receiver);
        perform(kept);
        return () -> {
            if (listeners.removeReceiver(tag, receiver)) {
                core.unsubscribe(tag);
            }
        };
    }

    public Runnable addLossListener(Consumer<Ranks> listener) {
        return listeners.addLossListener(listener, lost());
    }

    public Runnable addJoinListener(Consumer<Member> listener) {
        return listeners.addJoinListener(listener, core.members());
    }

    public Runnable addGrowthListener(Consumer<NodeMap> listener) {
        return listeners.addGrowthListener(listener);
    }

    // Ending

    /** Returns what completes when the node has ended and its transport has closed. */
    public CompletableFuture<Void> close() {
        if (!closed) {
            closed = true;
            if (isRunning()) {
                perform(core.close());
            }
        }
        failAll();
        stopIfEnded();
        return allClosed;
    }

    /**
     * Ends the node after an error. The core may have been half way through a step, so it is given no more inputs. To its
     * peers the node has exited.
     */
    public void fail(Throwable problem) {
        if (isRunning()) {
            failure = problem;
        }
        failAll();
    }

    /** Tells everyone of the failure, if there is one. If it runs out of memory, it can be called again. */
    private void failAll() {
        Throwable problem = failure;
        if (problem == null) {
            return;
        }
        String why = "node " + config.id() + " has failed: " + problem;
        for (CallId call : List.copyOf(callers.keySet())) {
            perform(new Output.CallEnded(call, new Outcome.Unknown(), why, null));
        }
        for (long ticket : List.copyOf(requesters.keySet())) {
            complete(requesters, ticket, new Output.NotConfirmed(ticket, Output.Reason.ENDED, why), null);
        }
        if (!ended) {
            var unused = platform.transport().close(AFTER_FAILURE);
            platform.executor().log(ERROR, why);
            listeners.lose(Ranks.of(config.id()));
            ended = true;
        }
        stopIfEnded();
    }

    private void stopIfEnded() {
        if (closed && ended && !stopped) {
            long timeout = config.closeTimeoutNanos();
            var unused = platform.transport()
                    .close(timeout == NodeConfig.NO_CLOSE_TIMEOUT ? LAST_MESSAGES : Duration.ofNanos(timeout))
                    .whenComplete((done, problem) -> {
                        completions.finish();
                        allClosed.complete(null);
                    });
            stopped = true;
            platform.executor().shutDown();
            platform.recorder().close();
        }
    }

    // Outputs

    public void perform(List<Output> outputs) {
        platform.recorder().record(outputs);
        for (int index = 0, count = outputs.size(); index < count; index++) {
            Output output = outputs.get(index);
            if (!(output instanceof Step)) {
                perform(output);
            }
        }
        stopIfEnded();
    }

    private void perform(Output output) {
        if (output instanceof Output.Send send) {
            platform.transport().send(send.peers(), send.envelope());
        } else if (output instanceof Output.SetTimer set) {
            platform.clock().set(set.timer(), set.nanos());
        } else if (output instanceof Output.CancelTimer cancel) {
            platform.clock().cancel(cancel.timer());
        } else if (output instanceof Output.CallEnded end) {
            complete(callers, end.call(), end, end.timer());
        } else if (output instanceof Output.RoundEnded round) {
            if (HAS_FLIGHT_RECORDER && FlightRecorder.isInitialized()) {
                RoundEvent.record(config.id(), round);
            }
        } else if (output instanceof Output.Answer answer) {
            complete(requesters, answer.ticket(), answer, answer.timer());
        } else if (output instanceof ProtocolEvent.Arrived arrived) {
            listeners.deliver(arrived);
        } else if (output instanceof Output.Lost lost) {
            listeners.lose(lost.nodes());
        } else if (output instanceof Output.Joined joined) {
            listeners.join(joined.members());
        } else if (output instanceof Output.Peers peers) {
            platform.transport().setPeers(peers.contacts(), peers.kept());
        } else if (output instanceof ProtocolEvent.Grew grew) {
            listeners.grow(grew.map());
        } else if (output instanceof ProtocolEvent.Contacts contacts) {
            platform.transport().learn(contacts.addresses());
        } else if (output instanceof Output.ResetLink reset) {
            platform.transport().reset(reset.peer());
        } else if (output instanceof Output.Log log) {
            platform.executor().log(System.Logger.Level.valueOf(log.level().name()), log.message());
        } else if (output instanceof Output.CloseNetwork) {
            ended = true;
            if (!closed) {
                var unused = platform.transport().close(LINGER);
            }
        }
    }

    /** The waiter is forgotten last, so that no error in between can leave its future hanging. */
    private <K extends @NonNull Object, T> void complete(
            Map<K, Caller<T>> waiters, K key, T result, @Nullable Timer timer) {
        Caller<T> waiter = waiters.get(key);
        if (waiter != null) {
            completions.add(timer, waiter, result);
            waiters.remove(key);
        } else if (timer != null) {
            platform.clock().cancel(timer);
        }
    }
}
