package io.espalier.launch.head;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Records;
import io.espalier.launch.control.Report;
import io.espalier.launch.control.Status;
import io.espalier.launch.head.Ledger.Cause;
import io.espalier.launch.head.Ledger.Kind;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.Descriptor;
import io.espalier.launch.os.Signals;
import io.espalier.launch.os.SystemException;
import io.espalier.launch.os.ThisProcess;
import io.espalier.node.Fence;
import io.espalier.placement.Placement;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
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

    private final Roll roll;
    private final Settings settings;
    private final Console console;
    private final Daemons daemons;
    private final Ledger ledger;
    private final FenceWatch watch;
    private final PmixCensus census;
    private final BlockingQueue<Consumer<Launcher>> events;
    private final InputFeed input = new InputFeed();
    private final BitSet met = new BitSet();

    /** The daemons from which no more output will come. */
    private final BitSet finished = new BitSet();

    private final Set<Report> heardOnce = new HashSet<>();
    private boolean launched;
    private boolean interrupted;

    private Launcher(
            Roll roll, Settings settings, Console console, Daemons daemons, BlockingQueue<Consumer<Launcher>> events) {
        this.roll = roll;
        this.settings = settings;
        this.console = console;
        this.daemons = daemons;
        this.events = events;
        this.ledger = new Ledger(roll);
        this.watch = new FenceWatch(roll, ledger, settings, text -> console.note(text));
        this.census = new PmixCensus(roll);
    }

    /**
     * Runs the job and exits the process with its status.
     *
     * @param words how many of this process's last arguments are the job's command
     */
    public static void runAndExit(Placement placement, int words, Settings settings) throws InterruptedException {
        ThisProcess.prepare();
        BlockingQueue<Consumer<Launcher>> events = new LinkedBlockingQueue<>();
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        // After a signal the JVM exits, with 128 plus its number, when this returns.
        Thread onSignal = new Thread(() -> {
            events.add(launcher -> launcher.interrupt());
            over.join();
        });
        Runtime.getRuntime().addShutdownHook(onSignal);
        Thread.setDefaultUncaughtExceptionHandler((thread, problem) ->
                events.add(launcher -> launcher.ledger.fail(Kind.LAUNCHER, Status.BROKEN, "" + problem)));
        int status = Status.BROKEN;
        try {
            Roll roll = Roll.of(placement);
            Console console = Console.open(settings.tagOutput(), e -> events.add(launcher -> launcher.cannotWrite(e)));
            Daemons daemons = Daemons.start(roll, settings, report -> events.add(l -> l.hear(Tree.ROOT, report)));
            status = new Launcher(roll, settings, console, daemons, events).run(placement, words);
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

    private int run(Placement placement, int words) throws IOException, InterruptedException {
        listen();
        if (!await(
                settings.startTimeout(),
                () -> hasFailed() || met.cardinality() == roll.hosts().size())) {
            ledger.fail(
                    Kind.LAUNCHER,
                    Status.BROKEN,
                    "no daemon has joined from " + roll.nameHosts(roll.daemons().filter(daemon -> !met.get(daemon)))
                            + " within " + FenceWatch.seconds(settings.startTimeout()) + "; see --start-timeout");
        }
        if (!hasFailed()) {
            launch(placement, words);
        }
        while (!await(TICK, () -> hasFailed() || isDrained())) {
            watch.look(System.nanoTime());
        }
        if (hasFailed() && launched) {
            await(SETTLING, () -> interrupted || isDrained());
            for (int turn = 0; turn < LEAVING_TURNS && ledger.mayBeOvertaken(); turn++) {
                await(SETTLING, () -> interrupted);
            }
        }
        Optional<Cause> cause = ledger.cause();
        if (cause.isPresent()) {
            stop(cause.orElseThrow());
        }
        daemons.dismiss(settings.trace(), text -> console.note(text));
        flush();
        // The last output may yet have failed to be written.
        Optional<Cause> unwritten = ledger.cause().filter(late -> cause.isEmpty() && late.kind() == Kind.LAUNCHER);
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
                self.lose(daemon, "left, or was silent for " + FenceWatch.seconds(settings.lossTimeout()), "");
            }
        }));
    }

    private void launch(Placement placement, int words) throws IOException {
        Optional<String> lack = census.whyOff();
        List<String> environment = new ArrayList<>();
        ThisProcess.environment().forEach((name, value) -> environment.add(name + "=" + value));
        List<Ranks> cpus = new ArrayList<>();
        roll.ranks().forEach(rank -> cpus.add(placement.cpus(rank).orElse(Ranks.of())));
        Order start = new Order.Start(
                ThisProcess.lastArguments(words),
                environment,
                ThisProcess.directory(),
                cpus,
                settings.fenceTimeout().map(Duration::toMillis).orElse(0L),
                lack.isEmpty(),
                Descriptor.INPUT.isTerminal() && Descriptor.OUTPUT.isTerminal());
        launched = true;
        // All nodes deliver the three broadcasts in this order (B2).
        var unused = daemons.root.grow(roll.nodeMap(ThisProcess.hostName()), Jobs.FOREVER);
        watch(daemons.root.launch(Jobs.JOB, roll.map(), Jobs.FOREVER), roll.ranks());
        daemons.broadcast(start);
        Signals.onUser1(() -> events.add(self -> self.daemons.broadcast(new Order.Alert())));
        Background.start("input", () -> input.run(piece -> daemons.send(roll.daemonOf(0), piece)));
    }

    private void watch(CompletableFuture<Fence> opening, Ranks ranks) {
        var unused = opening.thenAccept(fence -> events.add(self -> self.watch.add(fence, ranks)));
    }

    private void hear(int daemon, Report report) {
        if (report instanceof Report.Output output) {
            console.print(output, () -> daemons.send(daemon, new Order.Credit(output.weight())));
        } else if (report instanceof Report.Hello hello) {
            met.set(daemon);
            census.add(daemon, hello.pmixVersion());
        } else if (report instanceof Report.Joined joined) {
            ledger.joined(joined.rank());
        } else if (report instanceof Report.Finalized finalized) {
            ledger.finalized(finalized.rank());
        } else if (report instanceof Report.Gathering gathering) {
            watch.gathering(daemon, gathering.ranks());
        } else if (report instanceof Report.Aborted aborted) {
            ledger.aborted(aborted);
        } else if (report instanceof Report.Exited exited) {
            ledger.exited(exited);
        } else if (report instanceof Report.Lost lost) {
            lose(lost.daemon(), met.get(lost.daemon()) ? "died" : "did not start", lost.why());
        } else if (report instanceof Report.Failed failed) {
            ledger.fail(Kind.HOST, failed.status(), "on " + roll.host(daemon) + ", " + failed.why());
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
        ledger.lost(daemon, what, why);
    }

    private void cannotWrite(SystemException problem) {
        // Like any program in a pipeline, it ends without a word when its reader has had enough.
        ledger.fail(
                Kind.LAUNCHER,
                problem.isBrokenPipe() ? Status.NO_READER : Status.BROKEN,
                problem.isBrokenPipe() ? "" : "cannot write the job's output: " + problem.getMessage());
    }

    private void interrupt() {
        interrupted = true;
        ledger.fail(Kind.LAUNCHER, Status.INTERRUPTED, "the launcher was interrupted, and has ended the job");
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
        return ledger.cause().isPresent();
    }

    private boolean isDrained() {
        return finished.cardinality() == roll.hosts().size();
    }

    /** Handles events until the condition holds or the time is up, and returns whether it holds. */
    private boolean await(Duration time, BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + time.toNanos();
        while (!condition.getAsBoolean()) {
            long left = deadline - System.nanoTime();
            Consumer<Launcher> event = events.poll(left / 1_000_000 + 1, MILLISECONDS);
            if (event != null) {
                event.accept(this);
            }
            if (left <= 0) {
                return condition.getAsBoolean();
            }
        }
        return true;
    }
}
