package io.espalier.launch.head;

import io.espalier.core.Ranks;
import io.espalier.core.job.Cause;
import io.espalier.core.job.JobInput;
import io.espalier.launch.Durations;
import io.espalier.launch.control.Status;
import io.espalier.launch.control.Subset;
import io.espalier.node.Fence;
import io.espalier.node.FenceStatus;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Looks at a world's fences from the root, and says for whom one has waited long. */
final class FenceWatch {
    /** By then the root has heard from every subtree that is partly in. */
    private static final Duration SETTLED = Duration.ofSeconds(2);

    private final int world;
    private final RankTable ranks;
    private final RunningJob job;
    private final Submission.Options options;
    private final Map<Subset, Watched> fences = new LinkedHashMap<>();
    private final Wait joining;
    private final BitSet joined = new BitSet();
    private final BitSet exited = new BitSet();

    /** By host, the ranks that libpmix holds in the world's fence until the rest of their host has come. */
    private final Map<Integer, Ranks> gathering = new HashMap<>();

    private record Watched(Fence fence, Subset members, Wait current) {}

    FenceWatch(int world, RankTable ranks, RunningJob job) {
        this.world = world;
        this.ranks = ranks;
        this.job = job;
        this.options = job.submission.options();
        this.joining = new Wait(options.fenceWarning());
    }

    void add(Fence fence, Subset members) {
        fences.put(members, new Watched(fence, members, new Wait(options.fenceWarning())));
    }

    void remove(Subset members) {
        fences.remove(members);
    }

    void joined(int rank) {
        joined.set(rank);
    }

    void exited(int rank) {
        exited.set(rank);
    }

    boolean haveAllExited() {
        return exited.cardinality() == ranks.map().size();
    }

    void gathering(int host, Ranks held) {
        gathering.put(host, held);
    }

    void look(long nowNanos) {
        boolean anyWaits = false;
        for (Watched watched : List.copyOf(fences.values())) {
            anyWaits |= look(watched, nowNanos);
        }
        // MPI may wait for a rank's data without a fence, so a rank that has not joined is awaited in any case.
        if (!anyWaits
                && !joined.isEmpty()
                && joined.nextClearBit(0) < ranks.map().size()) {
            Ranks unjoined = ranks.all().filter(rank -> !joined.get(rank));
            enforceTimeout(warn(joining, 0, unjoined, nowNanos), unjoined);
        }
    }

    private boolean look(Watched watched, long nowNanos) {
        FenceStatus status;
        try {
            status = watched.fence().status();
        } catch (IllegalStateException released) {
            // A late word of its opening came while it was being released.
            fences.remove(watched.members());
            return false;
        }
        Ranks held = watched.members().equals(Subset.of(world, ranks.all())) ? held() : Ranks.of();
        Ranks awaited = status.done().isEmpty() && held.isEmpty()
                ? Ranks.of()
                : watched.members().ranksOf(world, status.awaited()).minus(held);
        if (awaited.isEmpty()) {
            watched.current().end();
            return false;
        }
        Duration waited = warn(watched.current(), status.round(), awaited, nowNanos);
        if (waited.compareTo(SETTLED) >= 0) {
            awaited.stream()
                    .filter(rank -> exited.get(rank))
                    .limit(1)
                    .forEach(rank -> job.hear(ranks.first() + rank, JobInput.Event.MISS, 0, ""));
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
        String whom = late.isEmpty() ? "" : " for " + ranks.name(late);
        if (fatal) {
            String limit = Durations.seconds(options.fenceTimeout().orElseThrow());
            job.fail(
                    Cause.Reason.TIMEOUT,
                    Status.TIMED_OUT,
                    "a fence waited " + limit + whom + ", which is the --fence-timeout");
        } else if (!late.isEmpty() && options.fenceTimeout().isEmpty()) {
            job.note("a fence passed its callers' timeout while it waited" + whom);
        }
    }

    /** Returns how long the round has waited. */
    private Duration warn(Wait wait, long round, Ranks awaited, long nowNanos) {
        Duration waited = wait.lasted(round, nowNanos);
        wait.warning(waited).ifPresent(time -> job.note("a fence has waited " + time + " for " + ranks.name(awaited)));
        return waited;
    }
}
