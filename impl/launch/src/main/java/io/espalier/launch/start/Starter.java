package io.espalier.launch.start;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.espalier.launch.control.DaemonConfig;
import io.espalier.launch.control.DaemonConfig.Target;
import io.espalier.launch.control.Report;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.Child;
import io.espalier.launch.os.Descriptor;
import io.espalier.launch.os.Descriptor.Pipe;
import io.espalier.launch.os.Raw;
import io.espalier.launch.os.Reaper;
import io.espalier.launch.os.SystemException;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.os.WorkingDirectory;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The process through which daemons are started: a shell or a remote shell for one, or srun for many.
 *
 * <p>Its input carries the configuration, and then stays open as the daemons' lifeline, which their reapers read.
 * On its output, lines with the {@link #MARK} come from a daemon or its reaper: {@code started HOST}, {@code ended
 * HOST}, {@code trace HOST BASE64} and at last {@code gone HOST}. Other lines are complaints.
 */
public final class Starter {
    static final String MARK = "@espalier";

    private static final int KEPT_LINES = 4;

    private final Child child;
    private final String program;
    private final Lifeline lifeline;
    private final Path folder;
    private final int founders;
    private final Consumer<Report> reports;
    private final Map<String, Target> targets = new HashMap<>();
    private final CompletableFuture<Boolean> dismissed = new CompletableFuture<>();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private final CompletableFuture<Boolean> silent = new CompletableFuture<>();
    private final Set<String> started = new HashSet<>();
    private final Set<String> gone = new HashSet<>();

    /** What was said before the daemons started, which is why if they do not. */
    private final Deque<String> complaints = new ArrayDeque<>();

    private volatile boolean anyStarted;
    private volatile long tracedBytes;

    private record Invocation(
            List<String> command, Map<String, String> environment, List<Target> targets, DaemonConfig config) {}

    private Starter(
            Child child,
            String program,
            Lifeline lifeline,
            Invocation invocation,
            Path folder,
            Consumer<Report> reports) {
        this.child = child;
        this.program = program;
        this.lifeline = lifeline;
        this.folder = folder;
        this.reports = reports;
        this.founders = invocation.config().tree().standing()
                ? Integer.MAX_VALUE
                : invocation.config().tree().size();
        invocation.targets().forEach(target -> this.targets.put(target.host(), target));
    }

    /** Starts the daemons that are this node's to start, without waiting for them. Failures come as reports. */
    public static List<Starter> startAll(int self, DaemonConfig config, Reaper reaper, Consumer<Report> reports)
            throws IOException {
        List<Target> own = config.targets().stream()
                .filter(target -> target.starter() == self)
                .toList();
        Map<String, String> users = ThisProcess.environment();
        List<Invocation> invocations = new ArrayList<>();
        if (!config.route().srun()) {
            own.forEach(target -> invocations.add(
                    new Invocation(DaemonCommand.of(config, target), users, List.of(target), partFor(target, config))));
        } else if (!own.isEmpty()) {
            try {
                for (Srun.Step step : Srun.steps(own, users)) {
                    List<String> command = DaemonCommand.underSrun(config, step);
                    invocations.add(new Invocation(command, Srun.environment(users), step.targets(), config));
                }
            } catch (IOException e) {
                reports.accept(new Report.Lost(own.get(0).index(), String.valueOf(e.getMessage())));
            }
        }
        List<Starter> starters = new ArrayList<>();
        for (Invocation invocation : invocations) {
            try {
                starters.add(start(invocation, reaper, reports));
            } catch (IOException e) {
                String why = "cannot run " + invocation.command().get(0) + ": " + e.getMessage();
                reports.accept(new Report.Lost(invocation.targets().get(0).index(), why));
                break;
            }
        }
        return starters;
    }

    private static DaemonConfig partFor(Target daemon, DaemonConfig all) {
        io.espalier.core.Tree tree = all.tree().layout();
        List<Target> part = new ArrayList<>(List.of(daemon));
        all.targets().stream()
                .filter(target ->
                        target.starter() != io.espalier.core.Tree.ROOT && tree.isBelow(target.id(), daemon.id()))
                .forEach(target -> part.add(target));
        return all.with(part);
    }

    private static Starter start(Invocation invocation, Reaper reaper, Consumer<Report> reports) throws IOException {
        Pipe lifeline = Descriptor.pipe();
        Pipe output = Descriptor.pipe();
        Child child;
        try {
            child = WorkingDirectory.unchanged(() -> Child.start(
                    invocation.command().stream().<String>map(Raw::of).toList(),
                    invocation.environment(),
                    lifeline.reading(),
                    output.writing(),
                    output.writing()));
        } catch (IOException e) {
            lifeline.writing().close();
            output.reading().close();
            throw e;
        } finally {
            lifeline.reading().close();
            output.writing().close();
        }
        reaper.watchStarter(child);
        Starter starter = new Starter(
                child,
                invocation.command().get(0),
                new Lifeline(lifeline.writing()),
                invocation,
                reaper.folder(),
                reports);
        Background.start("lifeline", () -> starter.hold(invocation.config()));
        Background.start("starter-output", () -> starter.listen(output.reading()));
        Background.start("starter", () -> starter.outlive());
        return starter;
    }

    /** Tells whoever started this daemon that it runs. */
    public static void announce(String host) throws SystemException {
        Descriptor.OUTPUT.write((MARK + " started " + host + "\n").getBytes(UTF_8));
    }

    /** Returns the file in which a daemon's trace arrives, after its end. */
    public static Path traceOf(int daemon, Path folder) {
        return folder.resolve("trace-" + daemon);
    }

    private void hold(DaemonConfig config) {
        lifeline.write(config.toLine());
        dismissed.join();
        lifeline.close();
    }

    private void listen(Descriptor output) throws IOException {
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(output.asStream(), UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                hear(line);
            }
        } finally {
            output.close();
            silent.complete(true);
        }
    }

    /** Something that a login script left behind may keep the output open, so its end is not waited for. */
    private void outlive() throws SystemException {
        int status = child.await().status();
        silent.copy().completeOnTimeout(false, 1, SECONDS).join();
        targets.values().forEach(target -> lose(target, program + " ended with status " + status));
        if (anyStarted) {
            silent.join();
        }
        ended.complete(true);
    }

    private synchronized void hear(String line) throws IOException {
        // A login script's last line may lack its end.
        int mark = line.indexOf(MARK + " ");
        String[] words = line.substring(Math.max(0, mark)).split(" ", 4);
        Target target = mark < 0 || words.length < 3 ? null : targets.get(words[2]);
        if (target == null) {
            complain(line.strip());
        } else if (words[1].equals("started")) {
            anyStarted = true;
            started.add(target.host());
            if (target.id() >= founders) {
                reports.accept(new Report.Waiting(target.index()));
            }
        } else if (words[1].equals("ended")) {
            lose(target, "");
        } else if (words[1].equals("gone") && gone.add(target.host()) && gone.size() == targets.size()) {
            silent.complete(true);
        } else if (words.length == 4) {
            byte[] piece = Base64.getDecoder().decode(words[3]);
            Files.write(traceOf(target.id(), folder), piece, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            tracedBytes = Files.size(traceOf(target.id(), folder));
        }
    }

    private void complain(String line) {
        if (line.isEmpty() || dismissed.isDone()) {
            return;
        } else if (started.size() == targets.size()) {
            String source = targets.size() == 1 ? String.join("", targets.keySet()) : program;
            reports.accept(new Report.Note(line.startsWith(source + ": ") ? line : source + ": " + line));
        } else if (!complaints.contains(line)) {
            complaints.add(line);
        }
        if (complaints.size() > KEPT_LINES) {
            complaints.remove();
        }
    }

    private synchronized void lose(Target target, String otherwise) {
        if (!dismissed.isDone()) {
            boolean explained = !started.contains(target.host()) && !complaints.isEmpty();
            reports.accept(new Report.Lost(target.index(), explained ? String.join("; ", complaints) : otherwise));
        }
    }

    /** Has the daemons stop themselves and all that they have started, or go on. They must have joined. */
    public void suspend(boolean suspended) {
        lifeline.write(suspended ? "suspend\n" : "resume\n");
    }

    /** Cuts the lifeline, upon which the daemons end. A remote shell that is still connecting would not notice. */
    public void dismiss() {
        dismissed.complete(true);
        if (!anyStarted) {
            child.terminate();
        }
    }

    /** Gives up on a remote shell whose host no longer answers. */
    public void abandon() {
        if (!ended.isDone()) {
            child.terminate();
        }
    }

    /** For a starter that has ended while its reaper goes on. */
    public void forget(Reaper reaper) throws SystemException {
        reaper.forgetStarter(child);
    }

    /** Completes when the daemons and their reapers have said all. */
    public CompletableFuture<Boolean> ended() {
        return ended;
    }

    /** Returns a number that changes while traces arrive. */
    public long progress() {
        return tracedBytes;
    }
}
