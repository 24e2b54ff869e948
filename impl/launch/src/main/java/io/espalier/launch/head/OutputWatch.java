package io.espalier.launch.head;

import io.espalier.core.Ranks;
import io.espalier.launch.control.Report;
import java.time.Duration;
import java.util.BitSet;
import java.util.Optional;

/** Says whose output keeps a world from ending after all its ranks have. */
final class OutputWatch {
    private final RankTable ranks;
    private final Wait wait;
    private final BitSet held = new BitSet();

    OutputWatch(RankTable ranks, Duration firstWarning) {
        this.ranks = ranks;
        this.wait = new Wait(firstWarning);
    }

    void hear(Report.OutputHeld report) {
        held.set(report.rank(), report.held());
    }

    /** Returns a warning if one is due. The ranks must have exited. */
    Optional<String> look(long nowNanos) {
        Duration waited = wait.lasted(0, nowNanos);
        return held.isEmpty()
                ? Optional.empty()
                : wait.warning(waited)
                        .map(time -> "the job has waited " + time + " for the output of what was left running by "
                                + ranks.name(Ranks.of(held.stream())));
    }
}
