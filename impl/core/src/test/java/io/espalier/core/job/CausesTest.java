package io.espalier.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.job.JobInput.Event;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The cases for which the rules are there. Replay compares all others with the spec. */
class CausesTest {
    private final Causes causes = new Causes();

    private void hear(int rank, Event event, int code) {
        causes.onRank(new JobInput.OfRank(1, rank, event, code, ""));
    }

    private String cause() {
        return causes.isEmpty()
                ? "none"
                : causes.first().reason() + " of " + causes.first().subject() + ": "
                        + causes.first().status();
    }

    @Test
    void aStatusOfZeroFailsOnlyOnceSomeRankHasJoined() {
        hear(3, Event.EXIT, 0);
        hear(4, Event.EXIT, 0);
        assertThat(cause()).isEqualTo("none");
        hear(0, Event.JOIN, 0);
        assertThat(cause()).isEqualTo("EARLY of 3: 1");
    }

    @Test
    void aRankThatHasFinalizedMayExitUnlessAFenceWaitsForIt() {
        hear(2, Event.JOIN, 0);
        hear(2, Event.FINALIZE, 0);
        hear(2, Event.EXIT, 0);
        assertThat(cause()).isEqualTo("none");
        hear(2, Event.MISS, 0);
        assertThat(cause()).isEqualTo("MISSED of 2: 1");
    }

    @Test
    void aDeathIsTheCauseEvenIfItsCasualtyIsHeardFirst() {
        hear(0, Event.ABORT, 14);
        hear(0, Event.EXIT, 14);
        hear(5, Event.SIGNAL, 11);
        hear(1, Event.EXIT, 6);
        assertThat(cause()).isEqualTo("SIGNAL of 5: 139");
    }

    @ParameterizedTest
    @CsvSource({"9, 9", "256, 1", "257, 1", "-1, 255", "0, 0"})
    void anAbortThatItsOwnExitOvertookIsStillAnAbortAndNeverWrapsAroundToSuccess(int code, int status) {
        hear(1, Event.EXIT, 1);
        hear(1, Event.ABORT, code);
        assertThat(cause()).isEqualTo("ABORT of 1: " + status);
    }

    @Test
    void theTopmostLostDaemonComesBeforeAllThatItTookWithIt() {
        hear(0, Event.EXIT, 1);
        causes.onLoss(3, "died");
        causes.onLoss(2, "died");
        assertThat(cause()).isEqualTo("LOST of 2: 125");
    }

    @Test
    void aRankThatLeftFirstIsTheCauseThoughItExitsLater() {
        hear(1, Event.FINALIZE, 0);
        hear(0, Event.FINALIZE, 0);
        hear(0, Event.EXIT, 1);
        assertThat(causes.mayBeOvertaken()).isTrue();
        hear(1, Event.EXIT, 3);
        assertThat(causes.mayBeOvertaken()).isFalse();
        assertThat(cause()).isEqualTo("EXIT of 1: 3");
    }
}
