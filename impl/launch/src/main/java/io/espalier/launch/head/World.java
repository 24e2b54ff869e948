package io.espalier.launch.head;

import io.espalier.core.Ranks;
import io.espalier.core.job.Cause;
import io.espalier.core.job.JobInput;
import io.espalier.launch.Durations;
import io.espalier.launch.control.FromClient;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Reply;
import io.espalier.launch.control.Report;
import io.espalier.launch.control.Status;
import io.espalier.launch.control.ToClient;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** One {@code MPI_COMM_WORLD} of a job, as the launcher follows it. */
final class World {
    final int number;
    final RunningJob job;
    final RankTable ranks;
    final Order.Start order;
    final FenceWatch fences;

    /** Is answered once all ranks run. */
    final Consumer<Reply> spawner;

    private final OutputWatch output;
    private final Set<Report> heardOnce = new HashSet<>();
    private final BitSet starting = new BitSet();
    private final long sinceNanos;

    World(RunningJob job, RankTable ranks, Order.Start order, Consumer<Reply> spawner) {
        this.number = order.info().number();
        this.job = job;
        this.ranks = ranks;
        this.order = order;
        this.spawner = spawner;
        this.fences = new FenceWatch(number, ranks, job);
        this.output = new OutputWatch(ranks, job.submission.options().fenceWarning());
        this.sinceNanos = job.age();
        for (int host : ranks.hostsOf(ranks.all())) {
            starting.set(host);
        }
    }

    void hear(int host, Report report) {
        if (report instanceof Report.Output piece) {
            job.print(
                    new ToClient.Output(ranks.ordinal(), piece, new FromClient.Written(number, host, piece.weight())));
        } else if (report instanceof Report.OutputHeld held) {
            output.hear(held);
        } else if (report instanceof Report.Started) {
            starting.clear(host);
            if (starting.isEmpty()) {
                spawner.accept(new Reply.World(order.info()));
            }
        } else if (report instanceof Report.Joined joined) {
            fences.joined(joined.rank());
            job.hear(ranks.first() + joined.rank(), JobInput.Event.JOIN, 0, "");
        } else if (report instanceof Report.Finalized finalized) {
            job.hear(ranks.first() + finalized.rank(), JobInput.Event.FINALIZE, 0, "");
        } else if (report instanceof Report.Gathering gathering) {
            fences.gathering(host, gathering.ranks());
        } else if (report instanceof Report.Aborted aborted) {
            job.hear(
                    ranks.first() + aborted.rank(),
                    JobInput.Event.ABORT,
                    aborted.code(),
                    aborted.message().strip());
        } else if (report instanceof Report.Exited exited) {
            fences.exited(exited.rank());
            boolean killed = exited.signal() != 0;
            job.hear(
                    ranks.first() + exited.rank(),
                    killed ? JobInput.Event.SIGNAL : JobInput.Event.EXIT,
                    killed ? exited.signal() : exited.status(),
                    "");
        } else if (report instanceof Report.Failed failed) {
            job.failOn(host, failed);
        } else if (report instanceof Report.TimedOut timeout && heardOnce.add(timeout)) {
            fences.timedOut(timeout.blamed(), timeout.fatal());
        } else if (report instanceof Report.Note note) {
            job.noteOnce(note.text());
        } else if (report instanceof Report.InputWanted) {
            job.tell(new ToClient.InputWanted());
        }
    }

    /** Ends the job if a host has not started its ranks within the limit. */
    void requireStarted(Duration limit) {
        if (!starting.isEmpty() && Duration.ofNanos(job.age() - sinceNanos).compareTo(limit) >= 0) {
            job.fail(
                    Cause.Reason.TIMEOUT,
                    Status.BROKEN,
                    "the ranks on " + ranks.hosts().name(Ranks.of(starting.stream())) + " have not started within "
                            + Durations.seconds(limit) + "; see serve's --start-timeout");
        }
    }

    /** Looks at all that depends on the time. */
    void look(long nowNanos) {
        fences.look(nowNanos);
        if (fences.haveAllExited()) {
            output.look(nowNanos).ifPresent(text -> job.note(text));
        }
    }
}
