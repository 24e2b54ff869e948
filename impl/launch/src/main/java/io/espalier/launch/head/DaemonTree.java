package io.espalier.launch.head;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.espalier.core.NodeMap;
import io.espalier.core.Ranks;
import io.espalier.core.Shape;
import io.espalier.core.Tree;
import io.espalier.launch.TraceFiles;
import io.espalier.launch.control.DaemonConfig;
import io.espalier.launch.control.DaemonConfig.Target;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Report;
import io.espalier.launch.daemon.Daemon;
import io.espalier.launch.daemon.DaemonContext;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.Reaper;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.start.Addresses;
import io.espalier.launch.start.Srun;
import io.espalier.launch.start.Starter;
import io.espalier.node.Node;
import io.espalier.placement.Host;
import io.espalier.placement.Hosts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The tree of daemons as the launcher holds it: its root, and the processes through which they were started. */
final class DaemonTree implements Daemons {
    /** A frozen daemon is killed after 6 s. */
    private static final int DISMISSAL_SECONDS = 8;

    final Node root;

    private final HostTable hosts;
    private final TreeOptions options;
    private final DaemonConfig.Tree tree;
    private final Reaper reaper;
    private final Consumer<Report> reports;

    /** The host whose ranks the launcher runs itself, or -1. */
    private final int ownHost;

    private final List<Starter> starters = new CopyOnWriteArrayList<>();
    private final Map<Integer, List<Starter>> standing = new HashMap<>();

    /** The hosts of the daemons from 1 on, unless the tree is standing. */
    private final List<Integer> numbered = new ArrayList<>();

    private volatile Optional<Daemon> own = Optional.empty();
    private int newcomers;

    private DaemonTree(
            HostTable hosts,
            TreeOptions options,
            DaemonConfig.Tree tree,
            Node root,
            Reaper reaper,
            int ownHost,
            Consumer<Report> reports) {
        this.hosts = hosts;
        this.options = options;
        this.tree = tree;
        this.root = root;
        this.reaper = reaper;
        this.ownHost = ownHost;
        this.reports = reports;
    }

    /**
     * Starts the root. What goes wrong in starting daemons comes as reports.
     *
     * @param first the hosts that are to be started first
     */
    static DaemonTree open(
            HostTable hosts, Ranks first, boolean isStanding, TreeOptions options, Consumer<Report> reports)
            throws IOException {
        Ranks local = hosts.all().filter(host -> isLocal(hosts.get(host)));
        boolean runsRanks = !isStanding && options.java().isEmpty() && !usesSrun(hosts, first, options);
        int ownHost = runsRanks ? local.stream().findFirst().orElse(-1) : -1;
        OptionalInt remote = hosts.all().minus(local).stream().findFirst();
        List<String> addresses = !options.address().isEmpty()
                ? List.of(options.address())
                : remote.isPresent()
                        ? Addresses.towards(hosts.get(remote.getAsInt()).name())
                        : List.of("127.0.0.1");
        byte[] secret = new byte[32];
        new SecureRandom().nextBytes(secret);
        int size = 1 + first.filter(host -> host != ownHost).size();
        int most = Math.min(
                1 + hosts.all().filter(host -> host != ownHost).size(),
                options.trace().isPresent() ? 256 : NodeMap.MOST_NODES);
        DaemonConfig.Tree tree = new DaemonConfig.Tree(
                size,
                growsInPlace(options.shape(), size, most) ? most : size,
                isStanding,
                "" + options.shape(),
                ByteBuffer.wrap(secret),
                addresses,
                /* port= */ 0,
                options.lossTimeout().toMillis(),
                options.trace().isPresent());
        Reaper reaper = Reaper.ofLauncher();
        Node root = startRoot(tree, reaper);
        int port = tree.maxSize() == 1 ? 0 : (isStanding ? root.address() : root.rootAddress()).getPort();
        DaemonTree daemons = new DaemonTree(hosts, options, tree.withPort(port), root, reaper, ownHost, reports);
        // The launcher's own broadcasts come to it too.
        var unused = root.receive(
                Jobs.ORDERS, order -> daemons.own.ifPresent(daemon -> Background.loudly(() -> daemon.obey(order))));
        return daemons;
    }

    private static boolean growsInPlace(Shape shape, int size, int most) {
        Tree smaller = shape.tree(size);
        Tree largest = shape.tree(Math.max(size, most));
        return most > size && IntStream.range(0, size).allMatch(node -> smaller.parent(node) == largest.parent(node));
    }

    private static boolean isLocal(Host host) {
        return host.user().isEmpty() && Hosts.isThisHost(host.name());
    }

    private static boolean usesSrun(HostTable hosts, Ranks some, TreeOptions options) throws IOException {
        List<Target> targets = some.stream()
                .<Target>mapToObj(host -> target(hosts, host, 0, Tree.ROOT, false))
                .toList();
        return options.rsh().isEmpty() && Srun.starts(targets, ThisProcess.environment());
    }

    private static Target target(HostTable hosts, int index, int id, int starter, boolean isStanding) {
        Host host = hosts.get(index);
        String login = host.user().map(user -> user + "@").orElse("") + host.name();
        boolean local = isLocal(host);
        return new Target(
                id,
                index,
                host.name(),
                login,
                local ? Tree.ROOT : starter,
                local,
                isStanding && host.slots().orElse(2) > 1);
    }

    private static Node startRoot(DaemonConfig.Tree tree, Reaper reaper) throws IOException {
        String address = tree.addresses().get(0);
        try {
            // A name that does not resolve is the user's mistake, and is reported like any other address.
            var unused = InetAddress.getByName(address);
            return tree.join(Tree.ROOT, address, reaper.folder());
        } catch (UnknownHostException e) {
            throw new IOException("cannot listen on " + address + ": " + e.getMessage(), e);
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public void start(Ranks some) {
        try {
            if (tree.standing()) {
                // One by one and from here, so that no host takes another with it.
                for (int host : some) {
                    standing.put(
                            host,
                            startAll(
                                    List.of(target(hosts, host, host + 1, Tree.ROOT, true)),
                                    usesSrun(hosts, Ranks.of(host), options)));
                }
                return;
            }
            Ranks others = some.filter(host -> host != ownHost);
            if (!others.isEmpty()) {
                startNumbered(others);
            }
            if (!others.equals(some)) {
                DaemonContext context = new DaemonContext(
                        target(hosts, ownHost, Tree.ROOT, Tree.ROOT, false),
                        false,
                        false,
                        tree.secret(),
                        tree.addresses().get(0));
                own = Optional.of(new Daemon(root, context, reaper));
                reports.accept(new Report.Hello(ownHost));
            }
        } catch (IOException e) {
            some.forEach(host -> reports.accept(new Report.Lost(host, String.valueOf(e.getMessage()))));
        }
    }

    private void startNumbered(Ranks some) throws IOException {
        if (numbered.size() + some.size() >= tree.maxSize()) {
            throw new IOException("a tree of shape " + tree.shape() + " has no room for it; see --shape");
        }
        boolean srun = usesSrun(hosts, some, options);
        // A trace comes back through the starter, which must not be a daemon that may die.
        boolean allFromHere = srun || tree.traced() || numbered.size() + 1 >= tree.size();
        Tree layout = tree.layout();
        List<Target> targets = new ArrayList<>();
        for (int host : some) {
            numbered.add(host);
            int id = numbered.size();
            newcomers += id >= tree.size() ? 1 : 0;
            targets.add(target(hosts, host, id, allFromHere ? Tree.ROOT : layout.parent(id), false));
        }
        var unused = startAll(targets, srun);
    }

    private List<Starter> startAll(List<Target> targets, boolean srun) throws IOException {
        DaemonConfig config =
                new DaemonConfig(tree, new DaemonConfig.Route(options.rsh(), options.java(), srun), targets);
        List<Starter> started = Starter.startAll(Tree.ROOT, config, reaper, reports);
        starters.addAll(started);
        return started;
    }

    /** The tree grows by all newcomers at once, since its ids can have no gap. */
    @Override
    public void admit(int host) {
        if (--newcomers == 0) {
            NodeMap.Builder map = NodeMap.builder(0);
            IntStream.rangeClosed(0, numbered.size()).forEach(id -> map.add("daemon" + id, id, ""));
            try {
                var unused = root.grow(map.build(), Jobs.FOREVER);
            } catch (IllegalArgumentException e) {
                reports.accept(new Report.Lost(host, e.getMessage() + "; see --shape"));
            }
        }
    }

    @Override
    public CompletableFuture<Boolean> dismiss(int host) {
        List<Starter> ending = Optional.ofNullable(standing.remove(host)).orElse(List.of());
        ending.forEach(starter -> starter.dismiss());
        return Background.run("dismissal", () -> {
            var unused = haveEnded(ending);
            for (Starter starter : ending) {
                starter.abandon();
                starters.remove(starter);
                var unusedForgetting = starter.ended().thenRun(() -> Background.loudly(() -> starter.forget(reaper)));
            }
        });
    }

    /** Stops the ranks and the daemons, or lets them go on, without waiting. Any thread may call it. */
    void suspend(boolean suspended) {
        starters.forEach(starter -> starter.suspend(suspended));
        own.ifPresent(daemon -> daemon.suspend(suspended));
    }

    /** Ends the daemons, and returns once they are gone and the trace is written. */
    void close(Consumer<String> notes) throws IOException {
        starters.forEach(starter -> starter.dismiss());
        own.ifPresent(daemon -> daemon.close());
        root.close();
        try {
            long before;
            do {
                before = progress();
            } while (!haveEnded(starters) && progress() != before);
            if (options.trace().isPresent()) {
                collect(options.trace().orElseThrow(), notes);
            }
        } finally {
            starters.forEach(starter -> starter.abandon());
            reaper.close();
        }
    }

    private long progress() {
        return starters.stream().mapToLong(Starter::progress).sum();
    }

    private static boolean haveEnded(List<Starter> some) {
        return CompletableFuture.allOf(some.stream()
                        .<CompletableFuture<?>>map(Starter::ended)
                        .toArray(count -> new CompletableFuture<?>[count]))
                .<Boolean>thenApply(unused -> true)
                .completeOnTimeout(false, DISMISSAL_SECONDS, SECONDS)
                .join();
    }

    private void collect(Path trace, Consumer<String> notes) throws IOException {
        List<Path> parts = new ArrayList<>(List.of(reaper.folder().resolve("trace")));
        Ranks daemons = Ranks.range(1, numbered.size() + 1);
        daemons.forEach(daemon -> parts.add(Starter.traceOf(daemon, reaper.folder())));
        TraceFiles.join(parts, trace);
        Ranks missing = Ranks.of(daemons.stream()
                .filter(daemon -> !Files.exists(parts.get(daemon)))
                .map(daemon -> numbered.get(daemon - 1)));
        if (!missing.isEmpty()) {
            notes.accept("the trace lacks the steps of " + hosts.name(missing));
        }
    }
}
