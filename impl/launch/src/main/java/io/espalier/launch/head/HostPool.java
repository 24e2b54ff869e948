package io.espalier.launch.head;

import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.launch.Durations;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Records;
import io.espalier.launch.control.Report;
import io.espalier.node.Node;
import io.espalier.placement.Host;
import io.espalier.placement.Level;
import io.espalier.placement.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import java.util.function.LongSupplier;

/** Which hosts have a daemon, and what each has told of itself. A standing tree starts a lost one again. */
final class HostPool {
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(15);

    private enum State {
        ABSENT,
        STARTING,
        PREPARING,
        UP,
        LOST
    }

    private static final class Entry {
        State state = State.ABSENT;
        int daemon = -1;
        String pmixVersion = "";
        Optional<Topology> hardware = Optional.empty();

        /** The highest that the daemon has, or was started for. */
        int pmixRevision;

        Optional<Order.Prepare> prepare = Optional.empty();

        /** When the state began. */
        long sinceNanos;

        Duration pause = FIRST_PAUSE;
        CompletableFuture<Boolean> gone = CompletableFuture.completedFuture(true);
    }

    /** What the pool tells of. */
    interface Listener {
        default void offer(int host, int slots) {}

        /** The text goes on from "the daemon on HOST". */
        default void lose(int host, String text) {}
    }

    final HostTable table;

    private final Node root;
    private final Daemons daemons;
    private final Setup setup;
    private final LongSupplier clock;
    private final List<Entry> entries = new ArrayList<>();
    private final Map<Integer, Integer> hostsByDaemon = new HashMap<>();
    private final BitSet up = new BitSet();
    private final BitSet replacing = new BitSet();

    /** Most hosts of a cluster are alike. */
    private final Map<String, Topology> decoded = new HashMap<>();

    /** Without its {@code hardware}, the order asks for that only of hosts whose slots are their cores. */
    record Setup(boolean standing, Order.Prepare prepare, Duration startTimeout, Duration lossTimeout) {}

    HostPool(HostTable table, Node root, Daemons daemons, Setup setup, LongSupplier clock) {
        this.table = table;
        this.root = root;
        this.daemons = daemons;
        this.setup = setup;
        this.clock = clock;
        table.all().forEach(host -> entries.add(new Entry()));
    }

    boolean isStanding() {
        return setup.standing();
    }

    /** Starts the daemons of those hosts that have had none. */
    void start(Ranks hosts) {
        Ranks absent = hosts.filter(host -> entries.get(host).state == State.ABSENT);
        absent.forEach(host -> move(host, State.STARTING));
        if (!absent.isEmpty()) {
            daemons.start(absent);
        }
    }

    boolean areUp(Ranks hosts) {
        int[] bounds = hosts.ranges();
        for (int index = 0; index < bounds.length; index += 2) {
            if (up.nextClearBit(bounds[index]) <= bounds[index + 1]) {
                return false;
            }
        }
        return true;
    }

    /** Returns what to say if some of these hosts have not come up in this time, and that is too long. */
    Optional<String> whyLate(Ranks hosts, Duration waited) {
        for (State state : waited.compareTo(setup.startTimeout()) < 0
                ? List.<State>of()
                : List.of(State.STARTING, State.LOST, State.PREPARING)) {
            Ranks late = hosts.filter(host -> entries.get(host).state == state);
            if (!late.isEmpty()) {
                return Optional.of(
                        (state != State.PREPARING ? "no daemon has joined from " : "no daemon has become ready on ")
                                + table.name(late) + " within " + Durations.seconds(setup.startTimeout())
                                + "; see --start-timeout");
            }
        }
        return Optional.empty();
    }

    /** Takes a report of no world, and returns whether it was one of the pool's. */
    boolean hear(int daemon, Report report, Listener listener) {
        if (report instanceof Report.Waiting waiting) {
            daemons.admit(waiting.host());
        } else if (report instanceof Report.Hello hello) {
            greet(hello.host(), daemon);
        } else if (report instanceof Report.Ready ready) {
            hostOf(daemon).ifPresent(host -> listener.offer(host, accept(host, ready)));
        } else if (report instanceof Report.Lost lost) {
            String what = entries.get(lost.host()).state == State.STARTING ? "did not start" : "died";
            lose(lost.host(), what + (lost.why().isEmpty() ? "" : ": " + lost.why()), listener);
        } else {
            return false;
        }
        return true;
    }

    private void greet(int host, int daemon) {
        Entry entry = entries.get(host);
        if (entry.state == State.STARTING) {
            entry.state = State.PREPARING;
            entry.daemon = daemon;
            hostsByDaemon.put(daemon, host);
            Order.Prepare all = entry.prepare.orElse(setup.prepare());
            boolean hardware = all.hardware() || table.get(host).slots().isEmpty();
            send(host, Jobs.NO_WORLD, new Order.Prepare(all.programs(), all.environment(), all.libpmix(), hardware));
        }
    }

    /** Returns the host's slots. */
    private int accept(int host, Report.Ready ready) {
        Entry entry = entries.get(host);
        entry.pmixVersion = ready.pmixVersion();
        entry.pmixRevision = Math.max(entry.pmixRevision, ready.pmixRevision());
        if (!ready.hardware().isEmpty()) {
            entry.hardware = Optional.of(decoded.computeIfAbsent(ready.hardware(), text -> Topology.decode(text)));
        }
        entry.pause = FIRST_PAUSE;
        move(host, State.UP);
        return slots(host);
    }

    void hearOfLoss(int daemon, Listener listener) {
        hostOf(daemon)
                .ifPresent(host ->
                        lose(host, "left, or was silent for " + Durations.seconds(setup.lossTimeout()), listener));
    }

    void lose(int host, String text, Listener listener) {
        Entry entry = entries.get(host);
        if (entry.state != State.LOST) {
            hostsByDaemon.remove(entry.daemon);
            if (setup.standing()) {
                evict(entry.daemon);
                entry.gone = daemons.dismiss(host);
            }
            entry.daemon = -1;
            move(host, State.LOST);
            listener.lose(host, text);
        }
    }

    /** Returns those of the hosts whose libpmix is older than that. */
    Ranks outdated(Ranks hosts, int pmixRevision) {
        return hosts.filter(host -> entries.get(host).pmixRevision < pmixRevision);
    }

    /** A process can hold one libpmix, and an older one cannot serve all calls of a newer one's clients. */
    void replace(int host, Submission job, int pmixRevision, Listener listener) {
        Entry entry = entries.get(host);
        entry.pmixRevision = pmixRevision;
        entry.prepare = Optional.of(new Order.Prepare(job.programs(), job.environment(), "", /* hardware= */ true));
        entry.pause = Duration.ZERO;
        lose(host, "is replaced by one with a newer libpmix", listener);
        replacing.set(host);
    }

    /** Returns whether some host is down only for that, so that its slots are worth waiting for. */
    boolean isReplacing() {
        return !replacing.isEmpty();
    }

    Duration startTimeout() {
        return setup.startTimeout();
    }

    /** Returns whether the daemons take whichever libpmix suits the jobs. */
    boolean choosesLibpmix() {
        return setup.prepare().libpmix().isEmpty();
    }

    /** Otherwise all broadcasts would wait for it, until its silence had lasted. */
    private void evict(int daemon) {
        if (daemon > Tree.ROOT) {
            Jobs.unlessClosed(root, () -> root.evict(daemon));
        }
    }

    /** Starts the lost daemons of a standing tree again, less often the more often that has failed. */
    void restartLost(Listener listener) {
        for (int host : table.all()) {
            Entry entry = entries.get(host);
            if (entry.state == State.LOST && entry.gone.isDone() && hasLasted(host, entry.pause)) {
                entry.pause =
                        Collections.min(List.of(entry.pause.multipliedBy(2).plus(FIRST_PAUSE), LONGEST_PAUSE));
                move(host, State.ABSENT);
                start(Ranks.of(host));
            } else if ((entry.state == State.STARTING || entry.state == State.PREPARING)
                    && hasLasted(host, setup.startTimeout())) {
                lose(host, "did not start within " + Durations.seconds(setup.startTimeout()), listener);
            }
        }
    }

    private void move(int host, State state) {
        entries.get(host).state = state;
        entries.get(host).sinceNanos = clock.getAsLong();
        up.set(host, state == State.UP);
        if (state == State.UP || state == State.LOST) {
            replacing.clear(host);
        }
    }

    private boolean hasLasted(int host, Duration time) {
        return Duration.ofNanos(clock.getAsLong() - entries.get(host).sinceNanos)
                        .compareTo(time)
                >= 0;
    }

    OptionalInt hostOf(int daemon) {
        Integer host = hostsByDaemon.get(daemon);
        return host == null ? OptionalInt.empty() : OptionalInt.of(host);
    }

    int daemonOf(int host) {
        return entries.get(host).daemon;
    }

    String state(int host) {
        return up.get(host) ? "up" : "down";
    }

    /** A host whose cores are not known yet has one at least. */
    int slots(int host) {
        Host stated = table.get(host);
        int cores = stated.topology()
                .or(() -> entries.get(host).hardware)
                .map(known -> known.all(Level.CORE).size())
                .orElse(1);
        return stated.slots().orElse(Math.min(cores, stated.maxSlots().orElse(cores)));
    }

    /** Returns all hosts, each with as many slots as it has free. One that is down has none, unless it has yet to start. */
    List<Host> available(IntUnaryOperator free) {
        List<Host> hosts = new ArrayList<>();
        for (int host : table.all()) {
            boolean mayCome = !up.get(host) && !setup.standing() && entries.get(host).state != State.LOST;
            hosts.add(table.get(host).withSlots(mayCome ? slots(host) : free.applyAsInt(host)));
        }
        return hosts;
    }

    /** Returns all hosts, each with all its slots. */
    List<Host> stated() {
        return table.all().stream()
                .<Host>mapToObj(host -> table.get(host).withSlots(slots(host)))
                .toList();
    }

    Map<String, Topology> hardware() {
        Map<String, Topology> known = new HashMap<>();
        up.stream()
                .forEach(host -> entries.get(host)
                        .hardware
                        .ifPresent(own -> known.put(table.get(host).name(), own)));
        return known;
    }

    /** Returns an empty string if these hosts can serve PMIx together. */
    String whyNoPmix(Ranks hosts, boolean wanted) {
        if (!wanted || setup.prepare().libpmix().equals(Order.Prepare.NO_LIBPMIX)) {
            return "--libpmix none was given";
        }
        PmixVersions versions = new PmixVersions(table);
        hosts.forEach(host -> versions.add(host, entries.get(host).pmixVersion));
        return versions.whyOff().orElse("");
    }

    /** Does nothing if the host's daemon is lost. */
    void send(int host, int world, Order order) {
        if (daemonOf(host) >= 0) {
            Jobs.send(root, ProcessName.daemon(0, daemonOf(host)), Jobs.ORDERS, encode(world, order));
        }
    }

    void broadcast(int world, Order order) {
        Jobs.unlessClosed(root, () -> {
            var unused = root.broadcast(Jobs.ORDERS, encode(world, order), Jobs.FOREVER);
        });
    }

    private static byte[] encode(int world, Order order) {
        return Records.encode(Order.Sent.class, new Order.Sent(world, order));
    }
}
