package io.espalier.launch.head;

import io.espalier.core.Ranks;
import io.espalier.core.job.Cause;
import io.espalier.core.job.JobInput;
import io.espalier.core.job.Supervisor;
import io.espalier.launch.Durations;
import io.espalier.launch.control.FromClient;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Report;
import io.espalier.launch.control.Status;
import io.espalier.launch.control.ToClient;
import io.espalier.launch.os.Raw;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;

/** One job at the launcher: its client, its clocks, and its worlds. {@link Supervisor} decides what becomes of it. */
final class RunningJob {
    /** A reader that has taken output this lately is still reading. */
    private static final long READING_NANOS = 1_000_000_000;

    private static final long NEVER = Long.MAX_VALUE;

    final int number;
    final Submission submission;

    /** That of its programs' libpmix, or 0 if any will do. */
    final int pmixRevision;

    /** Of all the worlds that it has had, in order. */
    final List<RankTable> tables = new ArrayList<>();

    /** Those that are not yet freed. */
    final List<World> worlds = new ArrayList<>();

    private final Head head;
    private final Set<String> noted = new HashSet<>();

    /** The receipts of the output that the client has yet to write. */
    private final Queue<FromClient.Written> unwritten = new ArrayDeque<>();

    /** The files that the client was last asked to make. */
    private Optional<ToClient.Expect> expected = Optional.empty();

    private boolean isMakingFiles;

    private Optional<Consumer<ToClient>> client;
    private long startNanos;
    private long suspendedNanos = NEVER;
    private long dueNanos = NEVER;
    private long writtenNanos = -READING_NANOS;

    RunningJob(Head head, int number, Submission submission, int pmixRevision, Consumer<ToClient> client) {
        this.head = head;
        this.number = number;
        this.submission = submission;
        this.pmixRevision = pmixRevision;
        this.client = Optional.of(client);
        this.startNanos = head.now();
    }

    /** Returns how long it has run, without the time for which it was suspended. */
    long age() {
        return Math.min(head.now(), suspendedNanos) - startNanos;
    }

    boolean isOpen() {
        return head.supervisor.phase(number) == Supervisor.Phase.OPEN;
    }

    void hear(int rank, JobInput.Event event, int code, String text) {
        head.give(new JobInput.OfRank(number, rank, event, code, text));
    }

    void fail(Cause.Reason reason, int status, String text) {
        head.give(new JobInput.Fail(number, reason, status, text));
    }

    void failOn(int host, Report.Failed failure) {
        fail(
                Cause.Reason.HOST,
                failure.status(),
                "on " + head.hosts.table.get(host).name() + ", " + failure.why());
    }

    void hear(FromClient word) {
        if (word instanceof FromClient.Written written) {
            unwritten.remove(written);
            writtenNanos = age();
            credit(written);
        } else if (word instanceof FromClient.Input input) {
            worlds.stream()
                    .filter(world -> world.ranks.ordinal() == 1)
                    .forEach(first ->
                            head.hosts.send(first.ranks.map().node(0), first.number, new Order.Input(input.bytes())));
        } else if (word instanceof FromClient.Signal signal) {
            worlds.forEach(world -> head.hosts.broadcast(world.number, new Order.Signal(signal.number())));
        } else if (word instanceof FromClient.Suspend suspension) {
            suspend(suspension.suspended());
        } else if (word instanceof FromClient.Expecting) {
            isMakingFiles = false;
        } else if (word instanceof FromClient.Failed failed) {
            fail(Cause.Reason.LAUNCHER, failed.status(), failed.why());
        } else if (word instanceof FromClient.Interrupt) {
            interrupt("the launcher was interrupted, and has ended the job");
        }
    }

    void interrupt(String why) {
        if (suspendedNanos != NEVER) {
            suspend(false);
        }
        head.give(new JobInput.Interrupt(number, why));
    }

    private void suspend(boolean suspended) {
        startNanos = head.now() - age();
        suspendedNanos = suspended ? head.now() : NEVER;
        worlds.forEach(world -> head.hosts.broadcast(world.number, new Order.Suspend(suspended)));
    }

    /** The client is gone, so the job ends, and its output waits for nobody. */
    void hangUp() {
        client = Optional.empty();
        unwritten.forEach(receipt -> credit(receipt));
        unwritten.clear();
        interrupt("");
    }

    /** Returns whether the client has the files for that world's output, if it is to have any, and otherwise asks for them. */
    boolean hasFilesFor(RankTable world) {
        ToClient.Expect wanted =
                new ToClient.Expect(world.ordinal(), world.map().size());
        if (!submission.options().output().folder().isEmpty()
                && !isMakingFiles
                && !expected.equals(Optional.of(wanted))) {
            expected = Optional.of(wanted);
            isMakingFiles = true;
            tell(wanted);
        }
        return !isMakingFiles;
    }

    void print(ToClient.Output output) {
        if (client.isPresent()) {
            unwritten.add(output.receipt());
            tell(output);
        } else {
            credit(output.receipt());
        }
    }

    private void credit(FromClient.Written receipt) {
        head.hosts.send(receipt.host(), receipt.world(), new Order.Credit(receipt.weight()));
    }

    void note(String text) {
        tell(new ToClient.Note(text));
    }

    void noteOnce(String text) {
        if (noted.add(text)) {
            note(text);
        }
    }

    void tell(ToClient word) {
        client.ifPresent(listener -> listener.accept(word));
    }

    void finish(int status) {
        tell(new ToClient.End(status));
        client = Optional.empty();
    }

    void waitFor(Duration time) {
        dueNanos = age() + time.toNanos();
    }

    void elapse() {
        if (age() >= dueNanos) {
            dueNanos = NEVER;
            head.give(new JobInput.Elapse(number, !unwritten.isEmpty() || age() - writtenNanos < READING_NANOS));
        }
    }

    /** Looks at all else that depends on the time. */
    void look() {
        for (World world : List.copyOf(worlds)) {
            if (isOpen()) {
                world.look(age());
            }
            if (isOpen() && head.hosts.isStanding()) {
                world.requireStarted(head.hosts.startTimeout());
            }
        }
        submission
                .options()
                .timeout()
                .filter(limit -> isOpen() && Duration.ofNanos(age()).compareTo(limit) >= 0)
                .ifPresent(limit -> fail(
                        Cause.Reason.TIMEOUT,
                        Status.TIMED_OUT,
                        "the job ran for " + Durations.seconds(limit) + ", which is its --timeout"));
    }

    ToClient.ListedJob listed() {
        Ranks hosts = Ranks.of(worlds.stream().flatMapToInt(world -> world.ranks.hostsOf(world.ranks.all()).stream()));
        return new ToClient.ListedJob(
                number,
                !isOpen() ? "ending" : suspendedNanos == NEVER ? "running" : "suspended",
                worlds.stream().mapToInt(world -> world.ranks.map().size()).sum(),
                head.hosts.table.name(hosts),
                Raw.toText(String.join(" ", submission.programs().get(0).command())));
    }
}
