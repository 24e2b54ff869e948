package io.espalier.launch.head;

import io.espalier.core.ProcessMap;
import io.espalier.core.Ranks;
import io.espalier.core.job.Cause;
import io.espalier.core.job.JobEffect;
import io.espalier.core.job.JobInput;
import io.espalier.core.job.Supervisor;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.launch.control.Call;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Records;
import io.espalier.launch.control.Reply;
import io.espalier.launch.control.Report;
import io.espalier.launch.control.Status;
import io.espalier.launch.control.ToClient;
import io.espalier.node.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * The root of a tree of daemons. It turns what daemons and clients say into the {@link Supervisor}'s inputs, and carries
 * out its effects. It has no thread and no clock of its own: all calls must come through its executor.
 */
final class Head implements HostPool.Listener {
    /** How often {@link #tick} is to be called. */
    static final Duration TICK = Duration.ofMillis(50);

    private static final int TICKS_PER_LOOK = 5;

    /** How long the word of a first cause gets to overtake that of its casualties. */
    private static final Duration SETTLING = Duration.ofMillis(250);

    /** How many times that a rank gets which finalized before the cause came about, to show that it failed. */
    private static final int LEAVING_TURNS = 8;

    /** For the ranks of a failed job to be ended, and their last output to arrive. */
    private static final Duration DRAINING = Duration.ofSeconds(5);

    final HostPool hosts;
    final Supervisor supervisor = new Supervisor(LEAVING_TURNS);

    private final Node root;
    private final Executor loop;
    private final LongSupplier clock;
    private final HostPool.Listener operator;
    private final Consumer<String> log;
    private final Map<Integer, RunningJob> jobs = new TreeMap<>();
    private final Map<Integer, World> worlds = new HashMap<>();
    private final List<WorldRequest> requests = new ArrayList<>();
    private final NameService names = new NameService();
    private final TreeFences fences;
    private int lastJob;
    private int lastWorld;
    private long ticks;

    /** The operator and the log hear of what concerns a standing tree as a whole. */
    Head(
            Node root,
            HostPool hosts,
            Executor loop,
            LongSupplier clock,
            HostPool.Listener operator,
            Consumer<String> log) {
        this.root = root;
        this.hosts = hosts;
        this.loop = loop;
        this.clock = clock;
        this.operator = operator;
        this.log = log;
        this.fences = new TreeFences(root, loop, worlds);
    }

    void listen() {
        var unusedReports = root.receive(
                Jobs.REPORTS,
                delivery -> loop.execute(
                        () -> hear(delivery.source().rank(), Records.decode(Report.Sent.class, delivery.view()))));
        var unusedLosses =
                root.onLoss(lost -> loop.execute(() -> lost.forEach(daemon -> hosts.hearOfLoss(daemon, this))));
    }

    long now() {
        return clock.getAsLong();
    }

    RunningJob submit(Submission submission, int pmixRevision, Consumer<ToClient> client) {
        RunningJob job = new RunningJob(this, ++lastJob, submission, pmixRevision, client);
        jobs.put(job.number, job);
        job.tell(new ToClient.Accepted(submission.options().output()));
        give(new Supervisor.Submit(job.number, !hosts.isStanding()));
        request(WorldRequest.first(this, job));
        return job;
    }

    List<RunningJob> jobs() {
        return List.copyOf(jobs.values());
    }

    void tick() {
        jobs().forEach(job -> job.elapse());
        advanceRequests();
        if (++ticks % TICKS_PER_LOOK == 0) {
            List.copyOf(requests).forEach(request -> request.look());
            jobs().forEach(job -> job.look());
            names.expire(now());
            if (hosts.isStanding()) {
                hosts.restartLost(this);
            }
        }
    }

    void hear(int daemon, Report.Sent sent) {
        Report report = sent.report();
        World world = worlds.get(sent.world());
        OptionalInt host = hosts.hostOf(daemon);
        if (sent.world() == Jobs.NO_WORLD) {
            if (!hosts.hear(daemon, report, this)) {
                hearOfDaemon(host, report);
            }
        } else if (world != null && host.isPresent()) {
            hear(world, host.getAsInt(), report);
        }
    }

    private void hearOfDaemon(OptionalInt host, Report report) {
        if (report instanceof Report.Note note) {
            if (hosts.isStanding()) {
                log.accept(note.text());
            } else {
                jobs().forEach(job -> job.noteOnce(note.text()));
            }
        } else if (report instanceof Report.Failed failed && host.isPresent()) {
            if (hosts.isStanding()) {
                hosts.lose(host.getAsInt(), "cannot run jobs: " + failed.why(), this);
            } else {
                jobs().forEach(job -> job.failOn(host.getAsInt(), failed));
            }
        }
    }

    private void hear(World world, int host, Report report) {
        if (report instanceof Report.Drained || report instanceof Report.Cleaned) {
            Supervisor.Stage stage =
                    report instanceof Report.Drained ? Supervisor.Stage.RUNNING : Supervisor.Stage.CLEANING;
            give(new JobInput.Done(world.job.number, world.number, host, stage));
        } else if (report instanceof Report.Opened opened) {
            fences.opened(opened.subset());
            if (!opened.subset().label().isEmpty()
                    && !hosts.outdated(Ranks.of(host), world.job.pmixRevision).isEmpty()) {
                world.job.failOn(
                        host,
                        new Report.Failed(
                                Status.BROKEN,
                                "PMIx_Group_construct is not served, since other jobs have kept"
                                        + " the daemon at an older libpmix than the program's; give serve that --libpmix"));
            }
        } else if (report instanceof Report.Closed closed) {
            fences.release(closed.subset());
        } else if (report instanceof Report.Ask ask) {
            serve(world, ask, reply -> hosts.send(host, world.number, new Order.Answer(ask.number(), reply)));
        } else {
            world.hear(host, report);
        }
    }

    private void serve(World world, Report.Ask ask, Consumer<Reply> answer) {
        int job = world.job.number;
        if (ask.call() instanceof Call.Publish call) {
            answer.accept(names.publish(job, call));
        } else if (ask.call() instanceof Call.Lookup call) {
            names.lookup(job, call, now(), answer);
        } else if (ask.call() instanceof Call.Unpublish call) {
            answer.accept(names.unpublish(job, world.number, ask.rank(), call));
        } else if (ask.call() instanceof Call.Spawn call) {
            request(WorldRequest.spawned(this, world, ask.rank(), call, answer));
        } else if (ask.call() instanceof Call.Describe call) {
            World asked = worlds.get(call.world());
            answer.accept(asked == null ? new Reply.Missing() : new Reply.World(asked.order.info()));
        }
    }

    private void request(WorldRequest request) {
        requests.add(request);
        advanceRequests();
    }

    private void advanceRequests() {
        for (WorldRequest request : List.copyOf(requests)) {
            if (request.advance()) {
                requests.remove(request);
            }
        }
    }

    int nextWorld() {
        return ++lastWorld;
    }

    void start(World world, boolean isForced) {
        Map<Integer, Integer> need = new HashMap<>();
        world.ranks.all().forEach(rank -> need.merge(world.ranks.map().node(rank), 1, (a, b) -> a + b));
        worlds.put(world.number, world);
        give(new Supervisor.Start(world.job.number, world.number, need, isForced));
    }

    @Override
    public void offer(int host, int slots) {
        give(new Supervisor.Offer(host, slots));
        operator.offer(host, slots);
        advanceRequests();
    }

    @Override
    public void lose(int host, String text) {
        give(new Supervisor.Lose(host, text));
        operator.lose(host, text);
    }

    void give(Input input) {
        supervisor.react(input).forEach(effect -> carryOut(effect));
    }

    private void carryOut(Effect effect) {
        if (effect instanceof JobEffect.Launch launch) {
            launch(world(launch.world()));
        } else if (effect instanceof JobEffect.Decline decline) {
            decline(world(decline.world()));
        } else if (effect instanceof JobEffect.Stop stop) {
            if (!hosts.isStanding()) {
                // The tree ends with its job, so no relay need hold up the order.
                root.useDirectBroadcasts();
            }
            hosts.broadcast(stop.world(), new Order.Stop());
        } else if (effect instanceof JobEffect.Clean clean) {
            hosts.broadcast(clean.world(), new Order.Clean());
        } else if (effect instanceof JobEffect.Free free) {
            World world = world(free.world());
            fences.releaseAll(world.number);
            world.job.worlds.remove(world);
            worlds.remove(world.number);
        } else if (effect instanceof JobEffect.Wait wait) {
            job(wait.job()).waitFor(wait.phase() == Supervisor.Phase.SETTLING ? SETTLING : DRAINING);
        } else if (effect instanceof JobEffect.Say say) {
            String text = CauseText.of(say.cause(), hosts.table, job(say.job()).tables);
            if (!text.isEmpty()) {
                job(say.job()).note(text);
            }
        } else if (effect instanceof JobEffect.Finish finish) {
            names.forget(finish.job());
            job(finish.job()).finish(finish.status());
        } else if (effect instanceof JobEffect.Forget forget) {
            names.forget(forget.job());
            jobs.remove(forget.job());
        }
    }

    private void launch(World world) {
        world.job.worlds.add(world);
        fences.launch(
                world,
                ProcessMap.of(world.ranks.all().stream()
                        .map(rank -> hosts.daemonOf(world.ranks.map().node(rank)))
                        .toArray()));
        hosts.broadcast(world.number, world.order);
        world.job.tell(new ToClient.Launched());
    }

    /** Its policy has counted more slots than are free, as by hardware threads. */
    private void decline(World world) {
        worlds.remove(world.number);
        String why = "the free slots on " + hosts.table.name(world.ranks.hostsOf(world.ranks.all())) + " are too few";
        if (!world.job.isOpen()) {
            return;
        } else if (world.order.parent().exists()) {
            world.job.note("rank " + world.order.parent().rank() + " cannot spawn: " + why);
            world.spawner.accept(new Reply.Refused());
        } else {
            world.job.fail(Cause.Reason.LAUNCHER, Status.NO_ROOM, why);
        }
    }

    private World world(int number) {
        return Optional.ofNullable(worlds.get(number)).orElseThrow();
    }

    private RunningJob job(int number) {
        return Optional.ofNullable(jobs.get(number)).orElseThrow();
    }
}
