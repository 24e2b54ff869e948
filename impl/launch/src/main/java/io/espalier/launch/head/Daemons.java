package io.espalier.launch.head;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.launch.TraceFiles;
import io.espalier.launch.control.Briefing;
import io.espalier.launch.control.Briefing.Target;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Records;
import io.espalier.launch.control.Report;
import io.espalier.launch.os.Ports;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.os.Warden;
import io.espalier.launch.start.Addresses;
import io.espalier.launch.start.Srun;
import io.espalier.launch.start.Starter;
import io.espalier.node.Node;
import io.espalier.placement.Host;
import io.espalier.placement.Hosts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The tree of daemons as the launcher holds it: its root, and the processes through which they were started. */
final class Daemons {
    private static final int PORT_ATTEMPTS = 5;

    /** A frozen daemon is killed after 6 s. */
    private static final int DISMISSAL_SECONDS = 8;

    final Node root;

    private final Roll roll;
    private final Warden warden;
    private final List<Starter> starters;

    private Daemons(Roll roll, Node root, Warden warden, List<Starter> starters) {
        this.roll = roll;
        this.root = root;
        this.warden = warden;
        this.starters = starters;
    }

    /** Returns without waiting for them. What goes wrong in starting them comes as reports. */
    static Daemons start(Roll roll, Settings settings, Consumer<Report> reports) throws IOException {
        List<Target> targets =
                targets(roll, settings, /* allFromHere= */ settings.trace().isPresent());
        Optional<Target> remote =
                targets.stream().filter(target -> !target.local()).findFirst();
        boolean srun = settings.rsh().isEmpty() && Srun.starts(targets, ThisProcess.environment());
        List<String> addresses = !settings.address().isEmpty()
                ? List.of(settings.address())
                : remote.isPresent() ? Addresses.towards(remote.orElseThrow().host()) : List.of("127.0.0.1");
        byte[] secret = new byte[32];
        new SecureRandom().nextBytes(secret);
        Warden warden = Warden.ofLauncher();
        for (int attempt = 1; ; attempt++) {
            Briefing.Tree tree = new Briefing.Tree(
                    targets.size() + 1,
                    "" + settings.shape(),
                    ByteBuffer.wrap(secret),
                    addresses,
                    freePort(addresses.get(0)),
                    settings.lossTimeout().toMillis(),
                    settings.trace().isPresent());
            try {
                Node root = tree.join(Tree.ROOT, addresses.get(0), warden.folder());
                Briefing briefing = new Briefing(
                        tree,
                        new Briefing.Route(settings.rsh(), settings.java(), srun),
                        srun ? targets(roll, settings, /* allFromHere= */ true) : targets);
                return new Daemons(roll, root, warden, Starter.startAll(Tree.ROOT, briefing, warden, reports));
            } catch (UncheckedIOException portWasTakenSince) {
                if (attempt == PORT_ATTEMPTS) {
                    throw portWasTakenSince;
                }
            }
        }
    }

    /** A trace comes back through the starter, which must not be a daemon that may die. */
    private static List<Target> targets(Roll roll, Settings settings, boolean allFromHere) {
        Tree tree = settings.shape().tree(roll.hosts().size() + 1);
        List<Target> targets = new ArrayList<>();
        for (Host host : roll.hosts()) {
            int id = targets.size() + 1;
            boolean local = host.user().isEmpty() && Hosts.isThisHost(host.name());
            String login = host.user().map(user -> user + "@").orElse("") + host.name();
            targets.add(new Target(id, host.name(), login, allFromHere || local ? Tree.ROOT : tree.parent(id), local));
        }
        return targets;
    }

    private static int freePort(String address) throws IOException {
        try {
            return Ports.free(InetAddress.getByName(address));
        } catch (IOException e) {
            throw new IOException("cannot listen on " + address + ": " + e.getMessage(), e);
        }
    }

    void send(int daemon, Order order) {
        Jobs.send(root, ProcessName.daemon(0, daemon), Jobs.ORDERS, Records.encode(Order.class, order));
    }

    void broadcast(Order order) {
        Jobs.unlessClosed(root, () -> {
            var unused = root.broadcast(Jobs.ORDERS, Records.encode(Order.class, order), Jobs.FOREVER);
        });
    }

    /** Stops the ranks and the daemons, or lets them go on, without waiting. */
    void suspend(boolean suspended) {
        starters.forEach(starter -> starter.suspend(suspended));
    }

    /** Ends the daemons, and returns once they are gone and the trace is written. */
    void dismiss(Optional<Path> trace, Consumer<String> notes) throws IOException {
        starters.forEach(Starter::dismiss);
        root.close();
        try {
            long before;
            do {
                before = progress();
            } while (!haveEnded() && progress() != before);
            if (trace.isPresent()) {
                collect(trace.orElseThrow(), notes);
            }
        } finally {
            starters.forEach(Starter::abandon);
            warden.close();
        }
    }

    private long progress() {
        return starters.stream().mapToLong(Starter::progress).sum();
    }

    private boolean haveEnded() {
        return CompletableFuture.allOf(starters.stream()
                        .<CompletableFuture<?>>map(Starter::ended)
                        .toArray(count -> new CompletableFuture<?>[count]))
                .<Boolean>thenApply(unused -> true)
                .completeOnTimeout(false, DISMISSAL_SECONDS, SECONDS)
                .join();
    }

    private void collect(Path trace, Consumer<String> notes) throws IOException {
        List<Path> parts = new ArrayList<>(List.of(warden.folder().resolve("trace")));
        roll.daemons().forEach(daemon -> parts.add(Starter.traceOf(daemon, warden.folder())));
        TraceFiles.join(parts, trace);
        Ranks missing = roll.daemons().filter(daemon -> !Files.exists(parts.get(daemon)));
        if (!missing.isEmpty()) {
            notes.accept("the trace lacks the steps of " + roll.nameHosts(missing));
        }
    }
}
