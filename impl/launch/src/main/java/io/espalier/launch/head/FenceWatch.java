package io.espalier.launch.head;

import io.espalier.core.Ranks;
import io.espalier.launch.Durations;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Status;
import io.espalier.node.Fence;
import io.espalier.node.FenceStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Looks at the job's fences from the root, and says for whom one has waited long. */
final class FenceWatch {
    /** By then the root has heard from every subtree that is partly in. */
    private static final Duration SETTLED = Duration.ofSeconds(2);

    private final HostTable hostTable;
    private final JobState jobState;
    private final RunOptions options;
    private final Consumer<String> notes;
    private final List<Watched> fences = new ArrayList<>();
    private final Wait joining;

    /** By daemon, the ranks that libpmix holds in the job's fence until the rest of their host has come. */
    private final Map<Integer, Ranks> gathering = new HashMap<>();

    private record Watched(Fence fence, Ranks ranks, Wait current) {}

    FenceWatch(HostTable hostTable, JobState jobState, RunOptions options, Consumer<String> notes) {
        this.hostTable = hostTable;
        this.jobState = jobState;
        this.options = options;
        this.notes = notes;
        this.joining = new Wait(options.fenceWarning());
    }

    void add(Fence fence, Ranks ranks) {
        fences.add(new Watched(fence, ranks, new Wait(options.fenceWarning())));
    }

    void gathering(int daemon, Ranks ranks) {
        gathering.put(daemon, ranks);
    }

    void look(long nowNanos) {
        boolean anyWaits = false;
        for (Watched watched : fences) {
            anyWaits |= look(watched, nowNanos);
        }
        // MPI may wait for a rank's data without a fence, so a rank that has not joined is awaited in any case.
        Ranks unjoined = jobState.unjoined();
        if (!anyWaits && !unjoined.isEmpty()) {
            enforceTimeout(warn(joining, 0, unjoined, nowNanos), unjoined);
        }
    }

    private boolean look(Watched watched, long nowNanos) {
        FenceStatus status = watched.fence().status();
        Ranks held = watched.ranks().size() == hostTable.map().size() ? held() : Ranks.of();
        Ranks awaited = status.done().isEmpty() && held.isEmpty()
                ? Ranks.of()
                : Jobs.ranksOf(status.awaited(), watched.ranks()).minus(held);
        if (awaited.isEmpty()) {
            watched.current().end();
            return false;
        }
        Duration waited = warn(watched.current(), status.round(), awaited, nowNanos);
        if (waited.compareTo(SETTLED) >= 0) {
            jobState.awaited(awaited);
        }
        if (status.done().isEmpty()) {
            // No call has reached the tree, so none will time out.
            enforceTimeout(waited, awaited);
        }
        return true;
    }

    private Ranks held() {
        return Ranks.of(gathering.values().stream().flatMapToInt(Ranks::stream));
    }

    private void enforceTimeout(Duration waited, Ranks awaited) {
        Optional<Duration> limit = options.fenceTimeout();
        if (limit.isPresent() && waited.compareTo(limit.orElseThrow()) >= 0) {
            timedOut(awaited, /* fatal= */ true);
        }
    }

    void timedOut(Ranks blamed, boolean fatal) {
        Ranks late = blamed.minus(held());
        String whom = late.isEmpty() ? "" : " for " + hostTable.name(late);
        if (fatal) {
            String limit = Durations.seconds(options.fenceTimeout().orElseThrow());
            jobState.fail(
                    JobState.Kind.TIMEOUT,
                    Status.TIMED_OUT,
                    "a fence waited " + limit + whom + ", which is the --fence-timeout");
        } else if (!late.isEmpty() && options.fenceTimeout().isEmpty()) {
            notes.accept("a fence passed its callers' timeout while it waited" + whom);
        }
    }

    /** Returns how long the round has waited. */
    private Duration warn(Wait wait, long round, Ranks awaited, long nowNanos) {
        Duration waited = wait.lasted(round, nowNanos);
        wait.warning(waited)
                .ifPresent(time -> notes.accept("a fence has waited " + time + " for " + hostTable.name(awaited)));
        return waited;
    }
}
