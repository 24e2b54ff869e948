package io.espalier.launch.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.launch.control.DaemonConfig.Target;
import java.nio.ByteBuffer;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RankEnvironmentTest {
    private static final Map<String, String> LAUNCHER =
            Map.of("GPUS", "launcher", "A.B", "1", "PMI_FD", "5", "PMIX_RANK", "3", "PMIX_MCA_gds", "hash");
    private static final Map<String, String> HOST = Map.of("GPUS", "host", "LOGIN", "2", "PMI_RANK", "0");

    @Test
    void theLaunchersVariablesWinAndThoseOfAnotherJobAreDropped() {
        assertThat(ofHost(LAUNCHER, HOST, "b", /* srun= */ false))
                .isEqualTo(Map.of("GPUS", "launcher", "A.B", "1", "LOGIN", "2", "PMIX_MCA_gds", "hash"));
    }

    @Test
    void thePlaceOfAMovedLibpmixIsKept() {
        Map<String, String> launcher = Map.of("PMIX_INSTALL_PREFIX", "/opt", "PMIX_PREFIX", "/opt");
        assertThat(ofHost(launcher, Map.of(), "b", /* srun= */ false)).isEqualTo(launcher);
    }

    @Test
    void underSrunTheHostsWin() {
        assertThat(ofHost(LAUNCHER, HOST, "b", /* srun= */ true))
                .isEqualTo(Map.of("GPUS", "host", "A.B", "1", "LOGIN", "2", "PMIX_MCA_gds", "hash"));
    }

    @Test
    void whatDescribesAHostOrItsLoginIsThatHosts() {
        Map<String, String> launcher =
                Map.of("HOSTNAME", "a", "SSH_TTY", "/dev/pts/1", "XDG_SESSION_ID", "1", "HOME", "/a");
        Map<String, String> host = Map.of("XDG_SESSION_ID", "2", "HOME", "/b");
        assertThat(ofHost(launcher, host, "b", /* srun= */ false))
                .isEqualTo(Map.of("HOSTNAME", "b", "XDG_SESSION_ID", "2", "HOME", "/a"));
        assertThat(ofHost(launcher, host, "ops@b", /* srun= */ false)).containsEntry("HOME", "/b");
    }

    @Test
    void whatDescribesTheDaemonsStepIsNotPassedOn() {
        Map<String, String> step = Map.of("SLURM_TASKS_PER_NODE", "1(x2)", "SLURM_GTIDS", "1", "SLURM_NODEID", "1");
        assertThat(ofHost(Map.of("SLURM_TASKS_PER_NODE", "4(x2)"), step, "b", /* srun= */ true))
                .isEqualTo(Map.of("SLURM_TASKS_PER_NODE", "4(x2)", "SLURM_NODEID", "1"));
    }

    private static Map<String, String> ofHost(
            Map<String, String> launcher, Map<String, String> host, String login, boolean srun) {
        return RankEnvironment.ofHost(
                launcher,
                host,
                new DaemonContext(
                        new Target(1, 0, "b", login, 0, false, false), srun, false, ByteBuffer.allocate(0), ""),
                "b");
    }
}
