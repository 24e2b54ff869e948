package io.espalier.launch.pmix;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.Ranks;
import org.junit.jupiter.api.Test;

class ArrivalsTest {
    private final Arrivals arrivals = new Arrivals();

    private void arrive(int rank, int names) {
        arrivals.hear("[n1:00025] recvd fence from [job@7," + rank + "] with " + names + " procs");
    }

    @Test
    void aRankIsInsideUntilItsHostIsCompleteOrTimesOut() {
        for (String end : new String[] {"fence LOCALLY complete", "ALERT: fence timeout fired"}) {
            arrive(12, 1);
            arrive(3, 1);
            assertThat(arrivals.inside(7)).isEqualTo(Ranks.of(3, 12));
            arrivals.hear("[n1:00025] " + end);
            assertThat(arrivals.inside(7)).isEmpty();
        }
    }

    @Test
    void theFenceOfASubsetChangesNothing() {
        arrive(0, 1);
        arrive(1, 2);
        arrive(2, 2);
        arrivals.hear("[n1:00025] fence LOCALLY complete");
        assertThat(arrivals.inside(7)).isEqualTo(Ranks.of(0));
    }

    @Test
    void theFenceOfAnotherWorldChangesNothing() {
        arrive(0, 1);
        arrivals.hear("[n1:00025] recvd fence from [job@8,1] with 1 procs");
        arrivals.hear("[n1:00025] fence LOCALLY complete");
        assertThat(arrivals.inside(7)).isEqualTo(Ranks.of(0));
        assertThat(arrivals.inside(8)).isEmpty();
    }
}
