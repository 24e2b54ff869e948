package io.espalier.suite.launch;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.espalier.kit.Validation;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.OnlyInCi;
import io.espalier.suite.support.Prerequisite;
import io.espalier.suite.support.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The probe on real launchers, whose ranks are on other hosts than it is. */
@OnlyInCi
class ProbeLaunchersTest {
    private static final String TREE = "-- env SLURM_PMIX_FENCE=tree srun --mpi=pmix ";

    @TempDir
    Path folder;

    /** No clock matters, unless the arguments set it. */
    static String probe(String arguments) {
        String timeout = arguments.contains("--timeout") ? "" : "--timeout 5m ";
        String start = arguments.contains("--start-timeout") ? "" : "--start-timeout 5m ";
        return "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 exec espalier probe " + timeout + start + arguments;
    }

    static JsonNode verdict(TestCluster cluster, int status, String arguments) throws IOException {
        return new JsonMapper()
                .readTree(cluster.start(probe("--json " + arguments))
                        .endsWith(status)
                        .out());
    }

    private static JsonNode passes(TestCluster cluster, String protocol, String arguments) throws IOException {
        JsonNode verdict = verdict(cluster, 0, "--delay 50ms " + arguments);
        assertThat(verdict.get("verdict").asText()).isEqualTo("valid");
        assertThat(verdict.get("protocol").asText()).startsWith(protocol);
        assertThat(verdict.get("hosts").asInt()).isGreaterThan(1);
        assertThat(verdict.get("bytes").asInt()).isEqualTo(100_000);
        if (arguments.contains("--partial")) {
            assertThat(verdict.get("rounds").fieldNames()).toIterable().contains("subsets", "partial");
        } else {
            assertThat(verdict.get("untried").toString()).contains("partial");
        }
        assertThat(verdict.get("unchecked").toString()).doesNotContain("Barrier", "ExactData", "NoNeedlessAbort");
        return verdict;
    }

    @Test
    void slurmLetsRanksOutEarlyOnlyIfItsTreeIsWiderThanTheFence() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.SLURM, Prerequisite.PMIX)) {
            JsonNode broken = verdict(cluster, 1, "--only barrier --delay 2s -- srun --mpi=pmix -N 2");
            assertThat(broken.get("property").asText()).isEqualTo("Barrier");
            assertThat(Checkout.read(cluster.file(broken.get("picture").asText())))
                    .contains("violates Barrier");
            Path history = cluster.file(broken.get("history").asText());
            assertThat(Validation.of(List.of(history), false)
                            .rejection()
                            .orElseThrow()
                            .place()
                            .line())
                    .isEqualTo(broken.get("line").asLong());

            passes(cluster, "PMIx 4", TREE + "-N 3");
            assertThat(cluster.file(broken.get("picture").asText())).doesNotExist();

            // The width counts against the nodes of each fence, and not those of the job.
            JsonNode subset = verdict(cluster, 1, "--only partial --delay 1s " + TREE + "-N 3");
            assertThat(subset.get("property").asText()).isEqualTo("Barrier");
            assertThat(subset.get("kind").asText()).isEqualTo("partial");
            cluster.assertNoProcessIsLeft();
        }
    }

    @Test
    void hydraPasses() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.MPICH)) {
            passes(
                    cluster,
                    "PMI-1",
                    "-- mpiexec.hydra -launcher rsh -launcher-exec $(command -v on)"
                            + " -iface switch -hosts node1,node2 -n 3");
            cluster.assertNothingIsLeft();
        }
    }

    @Test
    void ortePassesButIgnoresATimeout() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.OPEN_MPI)) {
            String mpirun = "-- mpirun.openmpi --allow-run-as-root --mca plm_rsh_agent on"
                    + " --mca oob_tcp_if_include 192.0.2.0/24 --bind-to none --host ";
            passes(cluster, "PMIx 4", "--partial " + mpirun + "node1:2,node2");
            cluster.assertNothingIsLeft();

            JsonNode hangs = verdict(cluster, 1, "--only absent --timeout 4s " + mpirun + "node1,node2");
            assertThat(hangs.get("property").asText()).isEqualTo("EveryCallReturns");
            cluster.assertNoProcessIsLeft();
        }
    }

    @Test
    void prrtePassesWithItsOwnLibpmix() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.OPEN_MPI_5)) {
            passes(
                    cluster,
                    "PMIx 5",
                    "--partial -- " + Prerequisite.conda("bin/prterun") + " --allow-run-as-root"
                            + " --prtemca plm_ssh_agent on --prtemca prte_if_include 192.0.2.0/24 --bind-to none"
                            + " --host node1:2,node2");
            cluster.assertNoProcessIsLeft();
        }
    }

    @Test
    void espalierPassesWithAnAbsentRankAndOverAPort() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.PMIX)) {
            String run = TestCluster.espalierRun("--rsh on -H ");
            JsonNode verdict = passes(cluster, "PMIx", "--partial --absent -- " + run + "node1:2,node2:1 --");
            assertThat(verdict.get("notes").toString()).contains("TIMEOUT");
            passes(cluster, "PMI-1", "--pmi pmi1 " + run + "node1:1,node2:1 --libpmix none --");
            cluster.assertNothingIsLeft();
        }
    }
}
