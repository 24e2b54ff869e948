package io.espalier.node;

import io.espalier.core.membership.Identity;
import io.espalier.core.node.Envelope;
import io.espalier.core.node.NamedCore;
import io.espalier.core.node.NodeCore;
import io.espalier.core.node.Output;
import io.espalier.core.node.Timer;
import io.espalier.core.term.Card;
import io.espalier.core.term.Reply;
import io.espalier.node.net.Transport;
import io.espalier.node.runtime.NodeRuntime;
import io.espalier.node.runtime.Platform;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.checkerframework.checker.lock.qual.GuardedBy;

/**
 * A node's one lock, and every way to its runtime: for the user, the clock and the transport. An error may strike half
 * way through a step, so it ends the node before the lock lets anyone else in.
 */
final class LockedRuntime implements Transport.Listener {
    private final Platform platform;
    private final Object lock = new Object();
    private final @GuardedBy("lock") State state;

    /** The Lock Checker guards the reading of a field, so every way to the runtime is checked. */
    private static final class State {
        final NodeRuntime runtime;

        State(NodeRuntime runtime) {
            this.runtime = runtime;
        }
    }

    LockedRuntime(NodeRuntime runtime) {
        this.platform = runtime.platform();
        this.state = new State(runtime);
    }

    void start() {
        platform.clock().reportErrorsTo(problem -> onError(problem));
        platform.clock().start(timer -> fire(timer));
        platform.transport().start(this);
        fire(Timer.HEARTBEAT);
    }

    // For the user

    <T> T ask(Function<NodeRuntime, T> question) {
        platform.executor().beforeCall();
        synchronized (lock) {
            return question.apply(state.runtime);
        }
    }

    <T> T change(Function<NodeRuntime, T> call) {
        platform.executor().beforeCall();
        synchronized (lock) {
            NodeRuntime runtime = state.runtime;
            try {
                return call.apply(runtime);
            } catch (Error e) {
                runtime.fail(e);
                throw e;
            }
        }
    }

    /** Returns the error that has ended the node, if one has. */
    Optional<Throwable> failure() {
        synchronized (lock) {
            return state.runtime.failure();
        }
    }

    // For the node's own threads

    void input(Function<NodeCore, List<Output>> input) {
        inBackground(runtime -> runtime.perform(input.apply(runtime.core())));
    }

    /** Messages and cancels that come after the end are of no interest. */
    void inBackground(Consumer<NodeRuntime> task) {
        synchronized (lock) {
            NodeRuntime runtime = state.runtime;
            try {
                if (runtime.isRunning()) {
                    task.accept(runtime);
                }
            } catch (Error e) {
                runtime.fail(e);
            }
        }
    }

    private void fire(Timer timer) {
        synchronized (lock) {
            NodeRuntime runtime = state.runtime;
            try {
                runtime.fire(timer);
            } catch (Error e) {
                runtime.fail(e);
            }
        }
    }

    @Override
    public Identity identity(int peer) {
        synchronized (lock) {
            return state.runtime.core().identity(peer);
        }
    }

    /** A node that has closed still admits its peers, or its last messages could not reach them. */
    @Override
    public Optional<String> admit(int peer, Identity theirs, boolean isAnswer) {
        synchronized (lock) {
            NodeCore.Verdict verdict = state.runtime.core().admit(peer, theirs, isAnswer);
            input(core -> verdict.outputs());
            return verdict.refusal();
        }
    }

    @Override
    public Reply apply(Card card) {
        synchronized (lock) {
            if (!state.runtime.isRunning() || !(state.runtime.core() instanceof NamedCore core)) {
                return new Reply.Wait();
            }
            NamedCore.Answer answer = core.apply(card);
            input(unused -> answer.outputs());
            return answer.reply();
        }
    }

    @Override
    public void onRefused(int peer, String reason) {
        input(core -> core.refused(peer, reason));
    }

    @Override
    public void onRefusal(String text) {
        input(core -> core.noteRefusal(text));
    }

    @Override
    public void onWarning(String text) {
        platform.executor().log(System.Logger.Level.WARNING, text);
    }

    @Override
    public void onDetail(String text) {
        platform.executor().log(System.Logger.Level.DEBUG, text);
    }

    @Override
    public void onError(Throwable problem) {
        synchronized (lock) {
            state.runtime.fail(problem);
        }
    }

    /** As {@link #input}, without the two lambdas that cold code would pay for at each message. */
    @Override
    public void onMessage(int from, Envelope envelope) {
        synchronized (lock) {
            NodeRuntime runtime = state.runtime;
            try {
                if (runtime.isRunning()) {
                    runtime.perform(runtime.core().receive(from, envelope));
                }
            } catch (Error e) {
                runtime.fail(e);
            }
        }
    }

    @Override
    public void onBytes(int from) {
        inBackground(runtime -> runtime.core().heard(from));
    }
}
