package io.espalier.launch.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class RankEnvironmentTest {
    private static final Map<String, String> LAUNCHER =
            Map.of("GPUS", "launcher", "A.B", "1", "PMI_FD", "5", "PMIX_RANK", "3", "PMIX_MCA_gds", "hash");
    private static final Map<String, String> HOST = Map.of("GPUS", "host", "LOGIN", "2", "PMI_RANK", "0");

    @Test
    void theLaunchersVariablesWinAndThoseOfAnotherJobAreDropped() {
        assertThat(RankEnvironment.of(LAUNCHER, HOST, /* srun= */ false))
                .isEqualTo(Map.of("GPUS", "launcher", "A.B", "1", "LOGIN", "2", "PMIX_MCA_gds", "hash"));
    }

    @Test
    void underSrunTheHostsWin() {
        assertThat(RankEnvironment.of(LAUNCHER, HOST, /* srun= */ true))
                .isEqualTo(Map.of("GPUS", "host", "A.B", "1", "LOGIN", "2", "PMIX_MCA_gds", "hash"));
    }
}
