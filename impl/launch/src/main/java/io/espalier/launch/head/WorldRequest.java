package io.espalier.launch.head;

import io.espalier.core.ProcessMap;
import io.espalier.core.Ranks;
import io.espalier.core.job.Cause;
import io.espalier.launch.control.Call;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Program;
import io.espalier.launch.control.Reply;
import io.espalier.launch.control.Status;
import io.espalier.launch.control.WorldInfo;
import io.espalier.placement.Host;
import io.espalier.placement.Placement;
import io.espalier.placement.PlacementException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A world that has been asked for. It is placed on the free slots, and started once its hosts have daemons. */
final class WorldRequest {
    /** A program that spawns again just after it has disconnected needs the slots of ranks that are about to exit. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    final RunningJob job;

    private final Head head;
    private final List<Program> programs;
    private final Function<List<Host>, PendingPlacement> placer;
    private final Order.Parent parent;
    private final Consumer<Reply> spawner;
    private final long sinceNanos;
    private Ranks awaited = Ranks.of();

    private WorldRequest(
            Head head,
            RunningJob job,
            List<Program> programs,
            Function<List<Host>, PendingPlacement> placer,
            Order.Parent parent,
            Consumer<Reply> spawner) {
        this.head = head;
        this.job = job;
        this.programs = programs;
        this.placer = placer;
        this.parent = parent;
        this.spawner = spawner;
        this.sinceNanos = job.age();
    }

    static WorldRequest first(Head head, RunningJob job) {
        return new WorldRequest(
                head, job, job.submission.programs(), job.submission.placement(), Order.Parent.NONE, nobody -> {});
    }

    static WorldRequest spawned(Head head, World world, int rank, Call.Spawn call, Consumer<Reply> answer) {
        Spawning spawning = new Spawning(
                call.apps(), head.hosts, world.job.submission.options().oversubscribe());
        Program own = world.order
                .programs()
                .get(WorldInfo.programOf(rank, world.order.info().programSizes()));
        return new WorldRequest(
                head,
                world.job,
                spawning.programs(own),
                free -> spawning.place(free),
                new Order.Parent(world.number, rank, call.keys()),
                answer);
    }

    /** Returns whether the world has been started or refused. */
    boolean advance() {
        if (!job.isOpen()) {
            return true;
        } else if (!head.hosts.areUp(awaited) || head.hosts.isReplacing()) {
            return false;
        }
        try {
            // Anew after each wait, since other worlds may have taken slots meanwhile.
            PendingPlacement pending = placer.apply(head.hosts.available(host -> head.supervisor.free(host)));
            Ranks hosts = head.hosts.table.indicesOf(pending.hosts());
            head.hosts.start(hosts);
            head.hosts
                    .outdated(hosts, job.pmixRevision)
                    .filter(host -> head.supervisor.free(host) == head.hosts.slots(host))
                    .forEach(host -> head.hosts.replace(host, job.submission, job.pmixRevision, head));
            if (!head.hosts.areUp(hosts)) {
                // A standing host that does not come back is left out.
                awaited = head.hosts.isStanding() ? Ranks.of() : hosts;
                return false;
            }
            Placement placement = pending.finish(head.hosts.hardware());
            RankTable ranks = tableOf(placement);
            if (!job.hasFilesFor(ranks)) {
                return false;
            }
            job.tables.add(ranks);
            // A policy may count other slots than cores, which is its user's choice where the daemons are the job's
            // own.
            boolean isForced = (!head.hosts.isStanding() && !parent.exists())
                    || job.submission.options().oversubscribe();
            head.start(world(placement, ranks), isForced);
        } catch (PlacementException | IllegalArgumentException e) {
            if (e instanceof PlacementException
                    && job.worlds.size() > 1
                    && job.age() - sinceNanos < PATIENCE.toNanos()) {
                return false;
            }
            refuse(String.valueOf(e.getMessage()));
        }
        return true;
    }

    /** Ends the job if a daemon has not come in time. */
    void look() {
        head.hosts
                .whyLate(awaited, Duration.ofNanos(job.age() - sinceNanos))
                .ifPresent(why -> job.fail(Cause.Reason.LAUNCHER, Status.BROKEN, why));
    }

    private void refuse(String why) {
        if (parent.exists()) {
            job.note("rank " + parent.rank() + " cannot spawn: " + why);
            spawner.accept(new Reply.Refused());
        } else {
            job.fail(Cause.Reason.LAUNCHER, Status.NO_ROOM, why);
        }
    }

    private RankTable tableOf(Placement placement) {
        HostTable hosts = head.hosts.table;
        int before = job.tables.size();
        int first = before == 0
                ? 0
                : job.tables.get(before - 1).first()
                        + job.tables.get(before - 1).map().size();
        return new RankTable(
                hosts,
                before + 1,
                first,
                ProcessMap.of(IntStream.range(0, placement.size())
                        .map(rank -> hosts.indexOf(placement.host(rank)))
                        .toArray()));
    }

    private World world(Placement placement, RankTable ranks) {
        HostPool pool = head.hosts;
        Submission.Options options = job.submission.options();
        List<Ranks> cpus = new ArrayList<>();
        for (int rank : ranks.all()) {
            Ranks own = placement.cpus(rank).orElse(Ranks.of());
            cpus.add(own);
            if (options.bindings()) {
                job.note(ranks.name(Ranks.of(rank))
                        + (own.isEmpty()
                                ? " is not bound"
                                : " is bound to " + (own.size() == 1 ? "CPU " : "CPUs ") + own));
            }
        }
        Ranks hosts = ranks.hostsOf(ranks.all());
        List<WorldInfo.Seat> seats = hosts.stream()
                .<WorldInfo.Seat>mapToObj(host -> new WorldInfo.Seat(
                        pool.daemonOf(host), pool.table.get(host).name()))
                .toList();
        Order.Start order = new Order.Start(
                new WorldInfo(
                        head.nextWorld(), seats, placement.programSizes(), Math.max(placement.size(), universe())),
                parent,
                programs,
                job.submission.environment(),
                cpus,
                Ranks.of(placement.oversubscribed().stream().mapToInt(host -> pool.daemonOf(pool.table.indexOf(host)))),
                options.fenceTimeout().map(limit -> limit.toMillis()).orElse(0L),
                pool.whyNoPmix(hosts, options.pmix()),
                options.prompts() && !parent.exists());
        return new World(job, ranks, order, spawner);
    }

    /** The slots that were free when the job began. */
    private int universe() {
        if (!job.worlds.isEmpty()) {
            return job.worlds.get(0).order.info().universe();
        }
        long free = head.hosts.available(host -> head.supervisor.free(host)).stream()
                .mapToLong(host -> host.slots().orElse(0))
                .sum();
        return (int) Math.min(free, ProcessMap.MOST_RANKS);
    }
}
