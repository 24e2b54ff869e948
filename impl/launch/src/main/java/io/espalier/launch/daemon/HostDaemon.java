package io.espalier.launch.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.core.Tree;
import io.espalier.launch.control.DaemonConfig;
import io.espalier.launch.control.DaemonConfig.Target;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Report;
import io.espalier.launch.control.Status;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.Reaper;
import io.espalier.launch.os.Signals;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.start.Addresses;
import io.espalier.launch.start.Starter;
import io.espalier.node.Node;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;

/**
 * The process of one host's {@link Daemon}. It reads its {@link DaemonConfig}, starts its children and joins the tree.
 *
 * <p>It ends on SIGTERM, which its {@link Reaper} sends when its input ends, or on losing the launcher.
 */
public final class HostDaemon {
    /** What undoes the start so far, the latest first. */
    private final Deque<Background.Task> undoing = new ConcurrentLinkedDeque<>();

    private volatile Consumer<String> lastWords = why -> System.err.println(why);
    private volatile List<Starter> children = List.of();
    private volatile boolean ending;

    private HostDaemon() {}

    public static void main(String[] arguments) {
        HostDaemon daemon = new HostDaemon();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            daemon.lastWords.accept("it was told to end");
            daemon.end(0);
        }));
        Thread.setDefaultUncaughtExceptionHandler((thread, problem) -> daemon.fail(problem));
        Background.loudly(() -> {
            ThisProcess.prepare();
            daemon.serve();
        });
    }

    private void serve() throws IOException {
        String line = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
        if (line == null) {
            throw new IOException("its standard input is empty; the remote shell must pass that on");
        }
        DaemonConfig config = DaemonConfig.parse(line);
        Target self = self(config);
        CompletableFuture<Daemon> ready = new CompletableFuture<>();
        Reaper reaper = startChildren(self, config, ready);

        DaemonConfig.Tree tree = config.tree();
        Addresses.Way way = Addresses.firstThatAnswers(tree.addresses(), tree.port());
        Node node = tree.join(self.id(), way.launcher(), reaper.folder());
        undoing.push(() -> node.close());
        Daemon daemon = new Daemon(
                node,
                new DaemonContext(self, config.route().srun(), tree.standing(), tree.secret(), way.own()),
                reaper);
        undoing.push(() -> daemon.close());

        CompletableFuture<Boolean> cutOff = new CompletableFuture<>();
        var unusedOrders = node.receive(Jobs.ORDERS, order -> Background.loudly(() -> daemon.obey(order)));
        var unusedLosses = node.onLoss(lost -> {
            if (lost.contains(Tree.ROOT) || lost.contains(node.id())) {
                cutOff.complete(true);
            }
        });
        if (!tree.standing()) {
            Signals.on(Reaper.SUSPEND_SIGNAL, () -> suspend(daemon));
        }
        Starter.announce(self.host());
        var unusedGreeting = ready.thenRun(() -> daemon.report(new Report.Hello(self.index())));
        lastWords = why -> daemon.report(new Report.Lost(self.index(), why));
        if (self.id() < tree.size()) {
            ready.complete(daemon);
        } else {
            var unusedGrowth = node.onGrowth(map -> ready.complete(daemon));
        }
        cutOff.join();
        end(0);
    }

    /**
     * The daemons stop too, or they would take the launcher's silence for its loss. Synchronized, so that the children
     * hear of one suspension's end before the next begins.
     */
    private synchronized void suspend(Daemon daemon) {
        children.forEach(child -> child.suspend(true));
        daemon.suspend(true);
        ThisProcess.suspend();
        daemon.suspend(false);
        children.forEach(child -> child.suspend(false));
    }

    private static Target self(DaemonConfig config) throws IOException {
        String name = config.route().srun()
                ? System.getenv().getOrDefault("SLURMD_NODENAME", "")
                : config.targets().get(0).host();
        for (Target target : config.targets()) {
            if (target.host().equals(name)) {
                return target;
            }
        }
        throw new IOException("srun started a daemon on '" + name + "', which is not among the job's hosts");
    }

    /** The children start while this daemon is still joining. Synchronized, so that an end finds all that was made. */
    private synchronized Reaper startChildren(Target self, DaemonConfig config, CompletableFuture<Daemon> ready)
            throws IOException {
        Reaper reaper = Reaper.ofDaemon(self.host());
        undoing.push(() -> reaper.close());
        children = Starter.startAll(self.id(), config, reaper, report -> {
            var unused = ready.thenAccept(daemon -> daemon.report(report));
        });
        undoing.push(() -> children.forEach(Starter::dismiss));
        return reaper;
    }

    private void fail(Throwable problem) {
        if (!ending) {
            boolean expected = problem instanceof IOException || problem instanceof UncheckedIOException;
            lastWords.accept(expected ? String.valueOf(problem.getMessage()) : problem.toString());
            end(Status.BROKEN);
        }
    }

    private synchronized void end(int status) {
        ending = true;
        for (Background.Task step = undoing.poll(); step != null; step = undoing.poll()) {
            Background.loudly(step);
        }
        try {
            ThisProcess.exit(status);
        } finally {
            // Only if the native code could not be loaded.
            Runtime.getRuntime().halt(status);
        }
    }
}
