package io.espalier.mutation;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.replay.Replay;
import io.espalier.kit.replay.Subject;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The suite replays in child processes, which a mutant does not reach. These models are small enough to run for each. */
class SmallReplayTest {
    @ParameterizedTest
    @CsvSource({
        "replay-membership-growth, Ticks=FALSE",
        "replay-membership-newcomer, Ticks=TRUE",
        "replay-membership, Layouts<-Chain",
        "replay-courier-families, Ticks=FALSE",
        "replay-courier-window, Letters=2",
        "replay-broadcast-abort, Entries=2",
        "replay-broadcast-growth, Entries=1",
        "replay-gate, HoldLimit=3",
        "replay-fence-give-up, Rounds=1",
        "replay-recall, Failures=1",
        "replay-admission, Size=3",
        "replay-detector, LossLimit=5",
        "replay-closing, Size=3",
        "replay-repeat, Size=1",
        "replay-consensus, Proposals=2",
        "replay-consensus-growth, Ticks=TRUE",
        "replay-monitor, Size=4",
        "replay-handover, Size=2",
        "replay-paused-fence, Size=1",
        "replay-jobs, Failures=0",
        "replay-jobs, Plan<-Neighbours",
        "replay-supervisor, Events=1",
        "replay-regroup, Size=3",
        "replay-founding, Size=5",
        "replay-membership-postpone, Size=3",
        "replay-courier-bytes, Letters=4",
        "replay-broadcast-bytes, Entries=3"
    })
    void theJavaTakesEveryTransition(String name, String change) {
        Model model = Models.named(name).with(change);
        assertThat(Replay.run(model, Subject.of(model)).transitions()).isGreaterThan(100);
    }
}
