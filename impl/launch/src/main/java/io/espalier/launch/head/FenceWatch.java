package io.espalier.launch.head;

import io.espalier.launch.control.Jobs;
import io.espalier.core.Ranks;
import io.espalier.launch.control.Status;
import io.espalier.node.Fence;
import io.espalier.node.FenceStatus;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Looks at the job's fences from the root, and says for whom one has waited long. */
final class FenceWatch {
    /** By then the root has heard from every subtree that is partly in. */
    private static final Duration SETTLED = Duration.ofSeconds(2);

    private final Roll roll;
    private final Ledger ledger;
    private final Settings settings;
    private final Consumer<String> notes;
    private final List<Watched> fences = new ArrayList<>();
    private final Wait joining = new Wait();

    private record Watched(Fence fence, Ranks ranks, Wait current) {}

    /** One round's wait. */
    private static final class Wait {
        long round = -1;
        long sinceNanos;
        Duration nextWarning = Duration.ZERO;
    }

    FenceWatch(Roll roll, Ledger ledger, Settings settings, Consumer<String> notes) {
        this.roll = roll;
        this.ledger = ledger;
        this.settings = settings;
        this.notes = notes;
    }

    void add(Fence fence, Ranks ranks) {
        fences.add(new Watched(fence, ranks, new Wait()));
    }

    void look(long nowNanos) {
        boolean anyWaits = false;
        for (Watched watched : fences) {
            FenceStatus status = watched.fence().status();
            if (!status.done().isEmpty() && !status.awaited().isEmpty()) {
                anyWaits = true;
                Ranks awaited = Jobs.ranksOf(status.awaited(), watched.ranks());
                if (warn(watched.current(), status.round(), awaited, nowNanos).compareTo(SETTLED) >= 0) {
                    ledger.awaited(awaited);
                }
            }
        }
        // libpmix shows no fence until a host's ranks are all in it, so the one that every job starts with is assumed.
        Ranks unjoined = ledger.unjoined();
        if (!anyWaits && !unjoined.isEmpty()) {
            Duration waited = warn(joining, 0, unjoined, nowNanos);
            if (settings.fenceTimeout()
                    .filter(limit -> waited.compareTo(limit) >= 0)
                    .isPresent()) {
                timedOut(unjoined, /* fatal= */ true);
            }
        }
    }

    void timedOut(Ranks blamed, boolean fatal) {
        String whom = blamed.isEmpty() ? "" : " for " + roll.name(ledger.narrow(blamed));
        if (fatal) {
            String limit = seconds(settings.fenceTimeout().orElseThrow());
            ledger.fail(
                    Ledger.Kind.TIMEOUT,
                    Status.TIMED_OUT,
                    "a fence waited " + limit + whom + ", which is the --fence-timeout");
        } else if (!blamed.isEmpty() && settings.fenceTimeout().isEmpty()) {
            notes.accept("a fence passed its callers' timeout while it waited" + whom);
        }
    }

    /** Returns how long the round has waited. */
    private Duration warn(Wait wait, long round, Ranks awaited, long nowNanos) {
        if (wait.round != round) {
            wait.round = round;
            wait.sinceNanos = nowNanos;
            wait.nextWarning = settings.fenceWarning();
        }
        Duration waited = Duration.ofNanos(nowNanos - wait.sinceNanos);
        if (waited.compareTo(wait.nextWarning) >= 0) {
            notes.accept(
                    "a fence has waited " + seconds(wait.nextWarning) + " for " + roll.name(ledger.narrow(awaited)));
            wait.nextWarning = wait.nextWarning.multipliedBy(3);
        }
        return waited;
    }

    static String seconds(Duration time) {
        return BigDecimal.valueOf(time.toMillis(), 3).stripTrailingZeros().toPlainString() + " s";
    }
}
