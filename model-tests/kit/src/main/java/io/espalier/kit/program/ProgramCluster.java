package io.espalier.kit.program;

import static io.espalier.kit.sim.VirtualClock.NEVER;

import io.espalier.core.node.Output;
import io.espalier.core.node.Timer;
import io.espalier.kit.check.Violation;
import io.espalier.kit.report.Timeline;
import io.espalier.kit.sim.Action;
import io.espalier.kit.sim.Action.Verb;
import io.espalier.kit.sim.Breakdown;
import io.espalier.kit.sim.Caller;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.NodeCluster;
import io.espalier.kit.sim.Recipe;
import io.espalier.kit.sim.SimulatedExecutor;
import io.espalier.kit.sim.SimulatedNode;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.sim.VirtualClock;
import io.espalier.node.Node;
import io.espalier.node.runtime.NodeFuture;
import io.espalier.node.runtime.UserExecutor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.checkerframework.checker.nullness.qual.Nullable;

/** Real nodes that each run a user's program. Each turn of a program, and each callback, is a step of the schedule. */
public final class ProgramCluster extends NodeCluster {
    private static final int MOST_TURNS = 1_000_000;
    private static final int MOST_QUIET_TURNS = 20_000;

    /** A wait that only a later timeout would end counts as a deadlock. */
    static final long HORIZON_MILLIS = Duration.ofDays(366).toMillis();

    private final ProgramSettings settings;
    private final List<Random> randoms;
    private final List<UserThread> programs = new ArrayList<>();
    private final List<UserThread> killed = new ArrayList<>();
    private final List<OpenCalls> openCalls;
    private final UserThread callbacks;
    private final Alarms alarms = new Alarms();
    private final UserFailures failures = new UserFailures();
    private final UserEvents events;
    private final List<SimulatedFuture<?>> unfinished = new ArrayList<>();
    private final ScriptedRun scripted;

    /** Users' code may catch what is thrown through it, so the run's end is kept here too. */
    private volatile @Nullable RuntimeException verdict;

    private int quietTurns;
    private long lastNews;
    private int turns;
    private boolean isOver;

    @SuppressWarnings({"nullness:argument", "nullness:assignment"}) // They only keep the reference until it is started.
    ProgramCluster(Simulator simulator, ProgramSettings settings, int seed) {
        super(simulator, index -> settings.configs().get(index));
        this.settings = settings;
        this.randoms = IntStream.range(0, settings.configs().size())
                .<Random>mapToObj(node -> Recipe.random(seed, node))
                .toList();
        this.openCalls = Stream.<OpenCalls>generate(() -> new OpenCalls())
                .limit(randoms.size())
                .toList();
        this.scripted = new ScriptedRun(this, simulator, settings.stepTimeout());
        this.events = new UserEvents(simulator.observer);
        this.callbacks = new UserThread(this, "espalier-simulated-callbacks", false, settings.stepTimeout());
    }

    @Override
    public void start() {
        try {
            settings.before().run();
        } catch (RuntimeException | AssertionError e) {
            throw UserFailures.of("beforeEachRun", e);
        }
        super.start();
    }

    /** A process of a named tree that is started again runs the program from its start. */
    @Override
    protected void started(SimulatedNode node) {
        UserThread thread = new UserThread(this, "espalier-simulated-" + node.index, true, settings.stepTimeout());
        thread.assign(node.index, () -> {
            try {
                settings.program().run(node.node());
            } catch (Exception e) {
                throw e instanceof RuntimeException unchecked ? unchecked : new CompletionException(e);
            }
        });
        if (node.index == programs.size()) {
            programs.add(thread);
        } else {
            killed.add(programs.set(node.index, thread));
            openCalls.get(node.index).forgetAll();
            alarms.forget(node.index);
        }
    }

    @Override
    public void finish() {
        failures.check(true, node -> true);
        try {
            settings.after().run();
        } catch (RuntimeException | AssertionError e) {
            simulator.observer.say(Timeline.NONE, "all programs have ended");
            throw UserFailures.of("afterEachRun", e);
        }
    }

    /** A join ignores interrupts, so one that waits for several of a node's futures is ended by failing them. */
    @Override
    public void stop() {
        isOver = true;
        scripted.stop();
        programs.addAll(killed);
        for (UserThread program : programs) {
            program.unwind();
            program.awaitEnd();
        }
        callbacks.unwind();
        callbacks.awaitEnd();
        if (programs.stream().anyMatch(program -> program.isAlive() && program.waitsForPlainFuture())) {
            failUnfinished(new CancellationException("the simulated run is over"));
            programs.forEach(program -> program.awaitEnd());
        }
    }

    void failUnfinished(RuntimeException why) {
        List.copyOf(unfinished).forEach(future -> future.fail(why));
    }

    // What users' code comes to

    long now() {
        return simulator.now();
    }

    Random randomOf(int node) {
        return randoms.get(node);
    }

    void note(int node, String text) {
        simulator.observer.say(node, "node " + node + " notes: " + text);
    }

    void callBack(int node, Runnable callback) {
        nodes.get(node).callbacks.add(callback);
    }

    <T> SimulatedFuture<T> newDependent(int node) {
        SimulatedFuture<T> future = new SimulatedFuture<>(this, node, () -> {});
        failures.watch(future);
        return future;
    }

    void setAlarm(SimulatedFuture<?> future, long nanos, Runnable action) {
        beforeCall();
        alarms.set(now() + VirtualClock.millis(Math.max(0, nanos)), future, action);
    }

    void beforeCall() {
        Thread thread = Thread.currentThread();
        if (thread instanceof UserThread user) {
            user.yieldTurn();
        } else if (!scripted.isOwner(thread) && !isOver) {
            String what = "a simulated node was called from the thread '" + thread.getName()
                    + "', which the simulator does not run";
            verdict = new Breakdown(what);
            throw new IllegalStateException(what);
        }
    }

    /** Returns whether the future is done, after at most that much virtual time. */
    boolean await(CompletableFuture<?> future, long nanos) {
        if (!(Thread.currentThread() instanceof UserThread user)) {
            beforeCall();
            return scripted.await(future, nanos);
        } else if (!user.isProgram && !future.isDone()) {
            throw new IllegalStateException("a node's callback must not wait for a node's future: use thenCompose");
        }
        return user.await(() -> future.isDone(), nanos);
    }

    @Override
    protected UserExecutor executorOf(SimulatedNode node) {
        return new SimulatedExecutor(node) {
            @Override
            public void execute(Runnable callback) {
                super.execute(events.narrated(callback));
            }

            @Override
            public void overtake(Runnable completion) {
                super.overtake(events.narratedEarly(completion));
            }

            @Override
            public void log(System.Logger.Level level, String message) {
                if (level.compareTo(System.Logger.Level.WARNING) >= 0) {
                    simulator.observer.say(node.index, message);
                }
            }

            @Override
            public <T> NodeFuture<T> newFuture(@Nullable Runnable onAbandon) {
                SimulatedFuture<T> future = new SimulatedFuture<>(ProgramCluster.this, node.index, onAbandon);
                unfinished.removeIf(earlier -> earlier.isDone());
                unfinished.add(future);
                openCalls.get(node.index).made(future);
                return future;
            }

            @Override
            public void beforeCall() {
                ProgramCluster.this.beforeCall();
            }
        };
    }

    @Override
    protected void record(SimulatedNode node, List<Output> outputs) {
        try {
            super.record(node, outputs);
        } catch (Violation e) {
            verdict = e;
            throw e;
        }
    }

    @Override
    protected void observe(SimulatedNode node, List<Output> outputs) {
        for (Output output : outputs) {
            if (output instanceof Output.SetTimer set) {
                openCalls.get(node.index).timerSet(set, now());
            }
            if (output instanceof Output.Lost
                    || output instanceof Output.CloseNetwork
                    || (output instanceof Output.SetTimer set && !set.timer().equals(Timer.HEARTBEAT))) {
                lastNews = now();
                quietTurns = 0;
            }
        }
        events.tell(node, outputs);
    }

    // Steps

    @Override
    public boolean hasPrograms() {
        return true;
    }

    @Override
    public List<Action> readySteps() {
        List<Action> ready = new ArrayList<>();
        for (SimulatedNode node : nodes) {
            if (simulator.isRunning(node.index) && node.hasCallbackToRun()) {
                ready.add(Action.of(Verb.CALLBACK, node.index));
            }
            if (simulator.isRunning(node.index) && programs.get(node.index).isReady()) {
                ready.add(Action.of(Verb.STEP, node.index));
            }
        }
        return ready;
    }

    @Override
    protected void take(Action action, SimulatedNode node) {
        switch (action.verb()) {
            case STEP -> {
                if (programs.get(node.index).isReady() && simulator.begin(action)) {
                    giveTurn(programs.get(node.index));
                }
            }
            case CALLBACK -> {
                if (node.hasCallbackToRun() && simulator.begin(action)) {
                    callbacks.assign(node.index, node.nextCallback());
                    giveTurn(callbacks);
                }
            }
            case FIRE -> {
                if (node.clock.nextTimeout() != NEVER && simulator.begin(action, Fault.TIMEOUT)) {
                    simulator.observer.say(node.index, "node " + node.index + "'s next timeout passes early");
                    node.clock.fireNextTimeout();
                }
            }
            default -> super.take(action, node);
        }
    }

    private void giveTurn(UserThread thread) {
        if (++turns > MOST_TURNS) {
            throw thread.blocked("has not ended after " + MOST_TURNS + " steps of the run");
        } else if (thread.isProgram && ++quietTurns > MOST_QUIET_TURNS) {
            throw thread.blocked(
                    "seems to poll for ever: " + MOST_QUIET_TURNS + " steps have passed with no message or fence call");
        }
        thread.takeTurn();
        afterTurn(thread);
        wakeOthers();
        failures.check(false, node -> programs.get(node).isFinished());
    }

    /** A program that one turn has woken may wake another. */
    void wakeOthers() {
        for (boolean any = true; any; ) {
            any = false;
            for (UserThread program : programs) {
                if (program.catchUp()) {
                    any = true;
                    afterTurn(program);
                }
            }
        }
    }

    private void afterTurn(UserThread thread) {
        RuntimeException kept = verdict;
        if (kept != null) {
            throw kept;
        }
        String who = "node " + thread.node + "'s " + (thread.isProgram ? "program" : "callback");
        if (thread.problem().isPresent() && !simulator.isCrashed(thread.node)) {
            simulator.observer.say(thread.node, who + " throws");
            throw UserFailures.of(who, thread.problem().orElseThrow());
        }
    }

    @Override
    public void crash(int index) {
        super.crash(index);
        failures.forget(index);
    }

    /** A program cannot be expected to outlast its tree. */
    @Override
    public boolean mayStop(int index) {
        return !isNamed || scripted.isInUse() || canSpare(index);
    }

    @Override
    public boolean mayEnter(Caller caller) {
        return false;
    }

    @Override
    public void enter(Caller caller, int bytes, long timeout) {
        throw new IllegalStateException("the programs make their own calls");
    }

    // Time

    /** Once the tree has come to rest, its heartbeats change nothing, so the time until the next event is skipped. */
    @Override
    public long nextTimer() {
        long next = nextEvent();
        if (isAtRest()) {
            return next - now() > HORIZON_MILLIS ? NEVER : next;
        }
        return Math.min(next, super.nextTimer());
    }

    private boolean isAtRest() {
        boolean mayLoseMore = simulator.struck.stream().anyMatch(fault -> fault.silences());
        return !scripted.wantsEveryHeartbeat() && now() > restsAfter(mayLoseMore ? 1 : 0);
    }

    private long restsAfter(int lossesToCome) {
        return Math.max(lastNews, simulator.lastStep())
                + recoveryMillis(0, isNamed ? 2 * nodes.size() * lossesToCome : lossesToCome);
    }

    private long nextEvent() {
        long next = alarms.next(node -> simulator.isCrashed(node));
        for (SimulatedNode node : nodes) {
            if (simulator.isRunning(node.index)) {
                next = Math.min(
                        next,
                        Math.min(
                                node.clock.nextTimeout(),
                                programs.get(node.index).wakeTime()));
            }
        }
        return next;
    }

    @Override
    public void fireTimers() {
        // Or the beats on a slow link would keep each other going.
        if (!isAtRest() || nextEvent() <= now()) {
            super.fireTimers();
        }
        alarms.ring(now(), (node, action) -> callBack(node, action));
    }

    @Override
    public void timePassed() {
        for (SimulatedNode node : nodes) {
            if (simulator.isRunning(node.index) && !node.hasCallbackToRun()) {
                openCalls.get(node.index).requireEnded(node.index, now());
            }
        }
    }

    // For a test that scripts its own steps

    public ScriptedRun scripted() {
        return scripted;
    }

    Node node(int id) {
        return nodes.get(id).node();
    }

    // Healing

    @Override
    public boolean progress() {
        List<Action> ready = readySteps();
        ready.forEach(action -> take(action));
        return !ready.isEmpty();
    }

    @Override
    public Optional<Obligation> owed() {
        Optional<Violation> membership = isNamed ? unsettled() : checker.membershipOwed(daemon -> isGone(daemon));
        if (membership.isPresent()) {
            return Optional.of(new Obligation(restsAfter(1), () -> membership.orElseThrow()));
        }
        boolean callbacksWait =
                nodes.stream().anyMatch(node -> !simulator.isCrashed(node.index) && node.hasCallbacks());
        return waiting().isEmpty() && !callbacksWait && nextEvent() - now() > HORIZON_MILLIS
                ? Optional.empty()
                : Optional.of(new Obligation(NEVER, () -> deadlock()));
    }

    private Optional<Violation> unsettled() {
        return isSettled() || !failed().isEmpty()
                ? Optional.empty()
                : Optional.of(Violation.stuck("OneView", "the tree neither comes to rest nor ends"));
    }

    private List<UserThread> waiting() {
        return programs.stream()
                .filter(program -> !program.isFinished() && !simulator.isCrashed(program.node))
                .toList();
    }

    private Violation deadlock() {
        failures.check(true, node -> true);
        return Violation.stuck(
                "Deadlock",
                "the programs deadlock, with no message or timeout to come, and threads outside the simulation are not waited for: "
                        + waiting().stream()
                                .map(program -> "node " + program.node + " waits at " + program.place())
                                .collect(Collectors.joining("; ")));
    }

    @Override
    public boolean mustNeedNoTimer(boolean isLastRound) {
        return false;
    }
}
