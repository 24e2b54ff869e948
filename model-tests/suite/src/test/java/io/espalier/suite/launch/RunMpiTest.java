package io.espalier.suite.launch;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.OnlyInCi;
import io.espalier.suite.support.Prerequisite;
import io.espalier.suite.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Unmodified programs wire up. A rank that misses its launcher runs alone and succeeds, so the output is compared. */
class RunMpiTest {
    private static final String FOUR_HOSTS = "-H node1:2,node2:2,node3:2,node4:2 ";
    private static final String OK = "ok size=8 nodes=4";

    @TempDir
    Path folder;

    @Test
    void mpichRunsCyclicallyOnFourHostsWhoseDaemonsStartEachOther() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.MPICH)) {
            cluster.buildAllreduce(Prerequisite.MPICH);
            cluster.launch(FOUR_HOSTS + "--shape radix:2 --map-by node --bind-to none -- ./allreduce")
                    .prints(OK);
            List<String> logins =
                    cluster.sh("grep ' node' /run/test-cluster/logins").lines().toList();
            assertThat(logins).hasSize(4);
            assertThat(logins).filteredOn(login -> login.startsWith("head ")).hasSize(2);
            cluster.assertNothingIsLeft();
        }
    }

    @OnlyInCi
    @Test
    void openMpiRunsOnFourHostsAndItsTraceIsValid() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.OPEN_MPI)) {
            cluster.buildAllreduce(Prerequisite.OPEN_MPI);
            cluster.launch(FOUR_HOSTS + "--trace trace.jsonl -- ./allreduce").prints(OK);
            cluster.assertNothingIsLeft();
            JsonNode verdict = new JsonMapper().readTree(cluster.sh("espalier validate --json trace.jsonl"));
            assertThat(verdict.get("verdict").asText()).isEqualTo("valid");
            assertThat(verdict.get("completed").asInt()).isPositive();
        }
    }

    @Test
    @OnlyInCi
    void openMpiFetchesAddressesByDirectModex() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.OPEN_MPI)) {
            cluster.buildAllreduce(Prerequisite.OPEN_MPI);
            cluster.start("OMPI_MCA_pmix_base_async_modex=1 OMPI_MCA_pmix_base_collect_data=0 "
                            + TestCluster.espalierRun("--rsh on " + FOUR_HOSTS
                                    + "--shape radix:2 --map-by node --bind-to none -- ./allreduce"))
                    .prints(OK);
        }
    }

    @Test
    @OnlyInCi
    void hostsAreReachedThroughARealSshdWithNoOption() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.MPICH, Prerequisite.SSHD)) {
            cluster.buildAllreduce(Prerequisite.MPICH);
            cluster.start(TestCluster.espalierRun(FOUR_HOSTS + "-- ./allreduce"))
                    .prints(OK);
            assertThat(cluster.sh("grep -l 'Accepted publickey' /run/test-cluster/sshd-*.log")
                            .lines())
                    .hasSize(4);
            cluster.assertNothingIsLeft();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MPICH", "OPEN_MPI"})
    @OnlyInCi
    void aSlurmAllocationGivesTheHostsAndSlots(Prerequisite mpi) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, mpi, Prerequisite.SLURM)) {
            cluster.buildAllreduce(mpi);
            cluster.rank("""
                    [[ $SLURMD_NODENAME == "$(hostname)" ]] || echo "$(hostname) is told it is $SLURMD_NODENAME"
                    exec ./allreduce
                    """);
            // A batch script runs on the first host of its allocation, and salloc's command outside it.
            String allocation = " --quiet --nodes=4 --ntasks-per-node=2 ";
            String run = TestCluster.espalierRun("-- ./rank");
            cluster.start(
                            mpi == Prerequisite.MPICH
                                    ? "salloc" + allocation + run
                                    : "sbatch" + allocation + "--output=batch.out --wrap '" + run + "; echo $? >status'"
                                            + "\nuntil [[ -s status ]]; do sleep 0.05; done; cat batch.out; exit $(<status)")
                    .prints(OK);
            cluster.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void anMpi4pyScriptRuns() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.MPI4PY)) {
            cluster.launch("-H node1:2,node2:1 -- /usr/bin/python3 " + TestCluster.resource("gather.py"))
                    .prints("node1 node1 node2");
        }
    }

    @OnlyInCi
    @Test
    void theJavaExampleRunsAsWrittenOnSeveralHosts() throws IOException {
        Matcher example =
                Pattern.compile("(?s)```java\n(.*?)```").matcher(Checkout.read(Checkout.ROOT.resolve("docs/run.md")));
        assertThat(example.find()).isTrue();
        try (TestCluster cluster = TestCluster.open(folder)) {
            String source = "" + Files.writeString(cluster.file("Rank.java"), example.group(1));
            int status = ToolProvider.getSystemJavaCompiler()
                    .run(null, null, null, "-proc:none", "-cp", Checkout.CLASS_PATH, source);
            assertThat(status).as("the example compiles").isZero();
            cluster.launch("-H node1:2,node2:1 -- "
                            + TestCluster.quote(Checkout.javaCommand(Checkout.CLASS_PATH + ":.", "Rank")))
                    .prints("0 of 3 met rank 0", "1 of 3 met rank 0", "2 of 3 met rank 0");
            cluster.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void aRankMayRunOneMpichProgramAfterAnother() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.MPICH)) {
            cluster.buildAllreduce(Prerequisite.MPICH);
            cluster.launch("-H node1:2,node2:1 -- sh -c './allreduce && ./allreduce'")
                    .prints("ok size=3 nodes=2", "ok size=3 nodes=2");
        }
    }
}
