package io.espalier.launch.daemon;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Records;
import io.espalier.launch.control.Report;
import io.espalier.launch.control.Status;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.Reaper;
import io.espalier.launch.pmi.JobLayout;
import io.espalier.launch.pmix.Libpmix;
import io.espalier.launch.pmix.PmixServer;
import io.espalier.node.Delivery;
import io.espalier.node.Node;
import io.espalier.placement.Topology;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Obeys the launcher's orders on one host, for any number of worlds. It runs in a {@link HostDaemon}, or in the launcher. */
public final class Daemon {
    /** If more than this is in use when the last world ends, it is collected then, and not in the next job's fences. */
    private static final long IDLE_HEAP_BYTES = 32 << 20;

    private static final int STUCK_SECONDS = 60;

    final Node node;
    final DaemonContext context;
    final Reaper reaper;
    final String namePrefix;

    private final Uplink uplink;
    private final Map<Integer, LocalWorld> worlds = new ConcurrentHashMap<>();
    private volatile Optional<Libpmix> libpmix = Optional.empty();
    private volatile Optional<PmixServer> pmix = Optional.empty();

    public Daemon(Node node, DaemonContext context, Reaper reaper) {
        this.node = node;
        this.context = context;
        this.reaper = reaper;
        this.namePrefix = context.namePrefix();
        this.uplink = new Uplink(node, Jobs.NO_WORLD);
    }

    public void report(Report report) {
        uplink.send(report);
    }

    /** Takes an order as it arrives, without blocking. Those of worlds that are not here are passed over. */
    public void obey(Delivery delivery) {
        Order.Sent sent = Records.decode(Order.Sent.class, delivery.view());
        LocalWorld world = worlds.get(sent.world());
        if (sent.order() instanceof Order.Prepare prepare) {
            Background.start("prepare", () -> prepare(prepare));
        } else if (sent.order() instanceof Order.Start start) {
            if (start.info().seats().stream().anyMatch(seat -> seat.daemon() == node.id())) {
                LocalWorld fresh = new LocalWorld(this, start);
                worlds.put(sent.world(), fresh);
                Background.start("world", () -> fresh.run());
            }
        } else if (sent.order() instanceof Order.Clean) {
            Background.start("clean", () -> clean(sent.world()));
        } else if (world != null) {
            world.obey(sent.order());
        }
    }

    private void prepare(Order.Prepare order) {
        try {
            String hardware = order.hardware() ? Topology.discover().encode() : "";
            libpmix = Preparation.libpmix(order, context);
            report(new Report.Ready(
                    libpmix.map(library -> library.version()).orElse(""),
                    context.standing() ? Libpmix.revision() : 0,
                    hardware));
        } catch (IOException e) {
            report(new Report.Failed(Status.BROKEN, String.valueOf(e.getMessage())));
        }
    }

    /** Starts the server with the first world that is offered PMIx. */
    synchronized PmixServer pmix(JobLayout first) throws IOException {
        if (pmix.isEmpty()) {
            boolean shared = context.daemon().shared() || first.localRanks().size() > 1;
            pmix = Optional.of(
                    PmixServer.start(libpmix.orElseThrow(), node, namePrefix, first, shared, reaper.folder()));
        }
        return pmix.orElseThrow();
    }

    /** Ranks here may have dealt with a world that has none here, so every daemon forgets it. */
    private void clean(int number) throws IOException {
        LocalWorld world = worlds.get(number);
        if (world != null) {
            world.close();
            worlds.remove(number);
        }
        worlds.values().forEach(other -> other.forget(number));
        pmix.ifPresent(server -> forget(server, number));
        if (world != null) {
            new Uplink(node, number).send(new Report.Cleaned());
            if (context.standing()
                    && worlds.isEmpty()
                    && Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory() > IDLE_HEAP_BYTES) {
                System.gc();
            }
        }
    }

    /** A libpmix that is stuck would hold up every later world, so a standing daemon then has itself replaced. */
    private void forget(PmixServer server, int world) {
        CompletableFuture<Boolean> forgotten = Background.run("pmix-forget", () -> server.forget(world));
        if (!forgotten
                        .completeOnTimeout(false, context.standing() ? STUCK_SECONDS : 1, SECONDS)
                        .join()
                && context.standing()) {
            report(new Report.Failed(Status.BROKEN, "its libpmix does not answer"));
        }
    }

    /** Likewise if a cleaner of temporary files has taken its folder. */
    Reaper reaperOf(int world) throws IOException {
        if (!Files.isDirectory(reaper.folder())) {
            report(new Report.Failed(Status.BROKEN, "its folder " + reaper.folder() + " has been removed"));
        }
        try {
            return reaper.ofWorld(world);
        } catch (FileSystemException e) {
            throw new IOException("cannot make a folder in " + reaper.folder(), e);
        }
    }

    /** Stops all processes of the ranks, or lets them go on. */
    public void suspend(boolean suspended) {
        worlds.values().forEach(world -> world.suspend(suspended));
    }

    /** Ends the ranks, and then has libpmix remove what they leave. */
    public void close() {
        List<CompletableFuture<Boolean>> closing = new ArrayList<>();
        worlds.values().forEach(world -> closing.add(Background.run("close", () -> world.close())));
        closing.forEach(world -> world.join());
        // libpmix may block for ever if a client misbehaved.
        pmix.ifPresent(server -> Background.run("pmix-close", () -> server.close())
                .completeOnTimeout(false, 1, SECONDS)
                .join());
    }
}
