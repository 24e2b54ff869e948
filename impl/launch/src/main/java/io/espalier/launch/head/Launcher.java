package io.espalier.launch.head;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.launch.Durations;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Program;
import io.espalier.launch.control.Records;
import io.espalier.launch.control.Report;
import io.espalier.launch.control.Status;
import io.espalier.launch.head.JobState.Cause;
import io.espalier.launch.head.JobState.Kind;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.SystemException;
import io.espalier.launch.os.ThisProcess;
import io.espalier.node.Fence;
import io.espalier.node.time.RunningTime;
import io.espalier.placement.PlacementException;
import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Runs one job from start to end. All its decisions are made on the calling thread, to which others post events. */
public final class Launcher {
    private static final Duration TICK = Duration.ofMillis(250);

    /** How long the word of a first cause gets to overtake that of its casualties. */
    private static final Duration SETTLING = Duration.ofMillis(250);

    /** How many times that a rank gets which finalized before the cause came about, to show that it failed. */
    private static final int LEAVING_TURNS = 8;

    /** For the ranks of a failed job to be ended, and their last output to arrive. */
    private static final Duration DRAINING = Duration.ofSeconds(5);

    private final HostTable hostTable;
    private final RunOptions options;
    private final JobStart start;
    private final Console console;
    private final DaemonTree daemons;
    private final SignalRelay signals;
    private final JobState jobState;
    private final FenceWatch watch;
    private final OutputWatch output;
    private final BlockingQueue<Consumer<Launcher>> events;
    private final InputFeed input = new InputFeed();
    private final long startNanos = RunningTime.nanos();
    private final BitSet met = new BitSet();
    private final BitSet ready = new BitSet();

    /** The daemons from which no more output will come. */
    private final BitSet finished = new BitSet();

    private final Set<Report> heardOnce = new HashSet<>();
    private boolean launched;
    private boolean interrupted;

    private Launcher(
            PendingPlacement placement,
            List<Program> programs,
            RunOptions options,
            BlockingQueue<Consumer<Launcher>> events)
            throws IOException {
        Console opened = Console.open(options.output(), e -> events.add(launcher -> launcher.cannotWrite(e)));
        this.hostTable = placement.hostTable;
        this.options = options;
        this.start = new JobStart(placement, programs, options);
        this.console = opened;
        this.signals = SignalRelay.install(() -> events.add(launcher -> {}));
        this.daemons = DaemonTree.start(hostTable, options, report -> events.add(l -> l.hear(Tree.ROOT, report)));
        this.events = events;
        this.jobState = new JobState(hostTable);
        this.watch = new FenceWatch(hostTable, jobState, options, text -> opened.note(text));
        this.output = new OutputWatch(hostTable, options.fenceWarning());
    }

    /** Runs the job and exits the process with its status. {@link ThisProcess#prepare} must have been called. */
    public static void runAndExit(PendingPlacement placement, List<Program> programs, RunOptions options)
            throws InterruptedException {
        BlockingQueue<Consumer<Launcher>> events = new LinkedBlockingQueue<>();
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        // After a signal the JVM exits, with 128 plus its number, when this returns.
        Thread onSignal = new Thread(() -> {
            events.add(launcher -> launcher.interrupt());
            over.join();
        });
        Runtime.getRuntime().addShutdownHook(onSignal);
        Thread.setDefaultUncaughtExceptionHandler((thread, problem) ->
                events.add(launcher -> launcher.jobState.fail(Kind.LAUNCHER, Status.BROKEN, "" + problem)));
        int status = Status.BROKEN;
        try {
            status = new Launcher(placement, programs, options, events).run();
        } catch (IOException | RuntimeException | LinkageError e) {
            System.err.println("espalier: " + (e instanceof IOException ? String.valueOf(e.getMessage()) : e));
        } finally {
            over.complete(true);
        }
        if (onSignal.getState() == Thread.State.NEW) {
            ThisProcess.exit(status);
        }
        Thread.currentThread().join();
    }

    private int run() throws IOException, InterruptedException {
        listen();
        if (awaitDaemons(met, "no daemon has joined from ")) {
            daemons.broadcast(start.prepare());
            if (awaitDaemons(ready, "no daemon has become ready on ")) {
                launch();
            }
        }
        while (!await(TICK, () -> hasFailed() || isDrained())) {
            look();
        }
        if (hasFailed() && launched) {
            await(SETTLING, () -> interrupted || isDrained());
            for (int turn = 0; turn < LEAVING_TURNS && jobState.mayBeOvertaken(); turn++) {
                await(SETTLING, () -> interrupted);
            }
        }
        Optional<Cause> cause = jobState.cause();
        if (cause.isPresent()) {
            stop(cause.orElseThrow());
        }
        daemons.dismiss(options.trace(), text -> console.note(text));
        flush();
        // The last output may yet have failed to be written.
        Optional<Cause> unwritten = jobState.cause().filter(late -> cause.isEmpty() && late.kind() == Kind.LAUNCHER);
        unwritten.ifPresent(late -> say(late));
        flush();
        return cause.or(() -> unwritten).map(Cause::status).orElse(0);
    }

    private void listen() {
        var unusedReports = daemons.root.receive(
                Jobs.REPORTS,
                delivery -> events.add(
                        self -> self.hear(delivery.source().rank(), Records.decode(Report.class, delivery.view()))));
        // The launcher's own broadcasts come to it too.
        var unusedOrders = daemons.root.receive(Jobs.ORDERS, own -> {});
        var unusedLosses = daemons.root.onLoss(lost -> events.add(self -> {
            for (int daemon : lost.minus(Ranks.of(Tree.ROOT))) {
                self.lose(daemon, "left, or was silent for " + Durations.seconds(options.lossTimeout()), "");
            }
        }));
    }

    /** Returns whether all have answered, and nothing has failed. */
    private boolean awaitDaemons(BitSet answered, String otherwise) throws InterruptedException {
        while (!await(
                TICK,
                () -> hasFailed() || answered.cardinality() == hostTable.hosts().size())) {
            if (hasPassed(options.startTimeout())) {
                jobState.fail(
                        Kind.LAUNCHER,
                        Status.BROKEN,
                        otherwise + hostTable.nameHosts(hostTable.daemons().filter(daemon -> !answered.get(daemon)))
                                + " within " + Durations.seconds(options.startTimeout()) + "; see --start-timeout");
            }
            enforceTimeout();
        }
        return !hasFailed();
    }

    private void launch() throws IOException {
        Order order;
        try {
            order = start.start(text -> console.note(text));
            console.expect(hostTable.map().size());
        } catch (PlacementException | IOException e) {
            int status = e instanceof IOException ? Status.BROKEN : Status.NO_ROOM;
            jobState.fail(Kind.LAUNCHER, status, String.valueOf(e.getMessage()));
            return;
        }
        launched = true;
        // All nodes deliver the three broadcasts in this order (B2).
        var unused = daemons.root.grow(hostTable.nodeMap(ThisProcess.hostName()), Jobs.FOREVER);
        watch(daemons.root.launch(Jobs.JOB, hostTable.map(), Jobs.FOREVER), hostTable.ranks());
        daemons.broadcast(order);
        Background.start("input", () -> input.run(piece -> daemons.send(hostTable.daemonOf(0), piece)));
    }

    /** Looks at all that depends on the time. */
    private void look() {
        long now = RunningTime.nanos();
        watch.look(now);
        if (jobState.haveAllExited()) {
            output.look(now).ifPresent(text -> console.note(text));
        }
        enforceTimeout();
    }

    private void enforceTimeout() {
        options.timeout()
                .filter(limit -> hasPassed(limit))
                .ifPresent(limit -> jobState.fail(
                        Kind.TIMEOUT,
                        Status.TIMED_OUT,
                        "the job ran for " + Durations.seconds(limit) + ", which is its --timeout"));
    }

    private boolean hasPassed(Duration time) {
        return Duration.ofNanos(RunningTime.nanos() - startNanos).compareTo(time) >= 0;
    }

    private void watch(CompletableFuture<Fence> opening, Ranks ranks) {
        var unused = opening.thenAccept(fence -> events.add(self -> self.watch.add(fence, ranks)));
    }

    private void hear(int daemon, Report report) {
        if (report instanceof Report.Output piece) {
            console.print(piece, () -> daemons.send(daemon, new Order.Credit(piece.weight())));
        } else if (report instanceof Report.OutputHeld held) {
            output.hear(held);
        } else if (report instanceof Report.Hello) {
            met.set(daemon);
        } else if (report instanceof Report.Ready answer) {
            ready.set(daemon);
            start.hear(daemon, answer);
        } else if (report instanceof Report.Joined joined) {
            jobState.joined(joined.rank());
        } else if (report instanceof Report.Finalized finalized) {
            jobState.finalized(finalized.rank());
        } else if (report instanceof Report.Gathering gathering) {
            watch.gathering(daemon, gathering.ranks());
        } else if (report instanceof Report.Aborted aborted) {
            jobState.aborted(aborted);
        } else if (report instanceof Report.Exited exited) {
            jobState.exited(exited);
        } else if (report instanceof Report.Lost lost) {
            lose(lost.daemon(), met.get(lost.daemon()) ? "died" : "did not start", lost.why());
        } else if (report instanceof Report.Failed failed) {
            jobState.fail(Kind.HOST, failed.status(), "on " + hostTable.host(daemon) + ", " + failed.why());
        } else if (report instanceof Report.TimedOut timeout && heardOnce.add(timeout)) {
            watch.timedOut(timeout.blamed(), timeout.fatal());
        } else if (report instanceof Report.Opened opened && heardOnce.add(opened) && !hasFailed()) {
            watch(Jobs.open(daemons.root, opened.ranks()), opened.ranks());
        } else if (report instanceof Report.Note note && heardOnce.add(note)) {
            console.note(note.text());
        } else if (report instanceof Report.InputTaken) {
            input.taken();
        } else if (report instanceof Report.Drained) {
            finished.set(daemon);
        }
    }

    private void lose(int daemon, String what, String why) {
        finished.set(daemon);
        jobState.lost(daemon, what, why);
    }

    private void cannotWrite(IOException problem) {
        boolean noReader = problem instanceof SystemException refusal && refusal.isBrokenPipe();
        // Like any program in a pipeline, it ends without a word when its reader has had enough.
        jobState.fail(
                Kind.LAUNCHER,
                noReader ? Status.NO_READER : Status.BROKEN,
                noReader ? "" : "cannot write the job's output: " + problem.getMessage());
    }

    private void interrupt() {
        interrupted = true;
        jobState.fail(Kind.LAUNCHER, Status.INTERRUPTED, "the launcher was interrupted, and has ended the job");
    }

    /** Ends the ranks, and says why after their last output, or before it if that is held up. */
    private void stop(Cause cause) throws InterruptedException {
        if (launched) {
            daemons.root.useDirectBroadcasts();
            daemons.broadcast(new Order.Stop());
        }
        boolean drained = !launched || await(DRAINING, () -> isDrained());
        say(cause);
        while (!drained && console.isBusy() && !interrupted) {
            flush();
            drained = await(DRAINING, () -> isDrained());
        }
    }

    private void say(Cause cause) {
        String message = cause.message().get();
        if (!message.isEmpty()) {
            console.note(message);
        }
    }

    /** Waits for the reader, for as long as it takes unless the launcher is interrupted. */
    private void flush() throws InterruptedException {
        for (int patience = 100; console.isBusy() && patience > 0; patience -= interrupted ? 1 : 0) {
            await(Duration.ofMillis(5), () -> false);
        }
        await(DRAINING, () -> events.isEmpty());
    }

    private boolean hasFailed() {
        return jobState.cause().isPresent();
    }

    private boolean isDrained() {
        return finished.cardinality() == hostTable.hosts().size();
    }

    /** Handles events until the condition holds or the time is up, and returns whether it holds. */
    private boolean await(Duration time, BooleanSupplier condition) throws InterruptedException {
        long deadline = RunningTime.nanos() + time.toNanos();
        while (!condition.getAsBoolean()) {
            long left = deadline - RunningTime.nanos();
            Consumer<Launcher> event = events.poll(left / 1_000_000 + 1, MILLISECONDS);
            if (event != null) {
                event.accept(this);
            }
            if (launched) {
                signals.passOn(daemons);
            }
            if (left <= 0) {
                return condition.getAsBoolean();
            }
        }
        return true;
    }
}
