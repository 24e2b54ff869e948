package io.espalier.suite;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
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
        try (Bed bed = Bed.open(folder, Need.MPICH)) {
            bed.buildAllreduce(Need.MPICH);
            bed.launch(FOUR_HOSTS + "--shape radix:2 --map-by node --bind-to none -- ./allreduce")
                    .prints(OK);
            List<String> logins = bed.sh("grep ' node' /run/bed/logins").lines().toList();
            assertThat(logins).hasSize(4);
            assertThat(logins).filteredOn(login -> login.startsWith("head ")).hasSize(2);
            bed.assertNothingIsLeft();
        }
    }

    @Test
    void openMpiRunsOnFourHostsAndItsTraceIsValid() throws IOException {
        try (Bed bed = Bed.open(folder, Need.OPEN_MPI)) {
            bed.buildAllreduce(Need.OPEN_MPI);
            bed.launch(FOUR_HOSTS + "--trace trace.jsonl -- ./allreduce").prints(OK);
            bed.assertNothingIsLeft();
            JsonNode verdict = new JsonMapper().readTree(bed.sh("espalier validate --json trace.jsonl"));
            assertThat(verdict.get("verdict").asText()).isEqualTo("valid");
            assertThat(verdict.get("completed").asInt()).isPositive();
        }
    }

    @Test
    @OnlyInCi
    void openMpiFetchesAddressesByDirectModex() throws IOException {
        try (Bed bed = Bed.open(folder, Need.OPEN_MPI)) {
            bed.buildAllreduce(Need.OPEN_MPI);
            bed.start("OMPI_MCA_pmix_base_async_modex=1 OMPI_MCA_pmix_base_collect_data=0 "
                            + Bed.espalierRun("--rsh on " + FOUR_HOSTS
                                    + "--shape radix:2 --map-by node --bind-to none -- ./allreduce"))
                    .prints(OK);
        }
    }

    @Test
    @OnlyInCi
    void hostsAreReachedThroughARealSshdWithNoOption() throws IOException {
        try (Bed bed = Bed.open(folder, Need.MPICH, Need.SSHD)) {
            bed.buildAllreduce(Need.MPICH);
            bed.start(Bed.espalierRun(FOUR_HOSTS + "-- ./allreduce")).prints(OK);
            assertThat(bed.sh("grep -l 'Accepted publickey' /run/bed/sshd-*.log")
                            .lines())
                    .hasSize(4);
            bed.assertNothingIsLeft();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MPICH", "OPEN_MPI"})
    @OnlyInCi
    void aSlurmAllocationGivesTheHostsAndSlots(Need mpi) throws IOException {
        try (Bed bed = Bed.open(folder, mpi, Need.SLURM)) {
            bed.buildAllreduce(mpi);
            bed.rank("""
                    [[ $SLURMD_NODENAME == "$(hostname)" ]] || echo "$(hostname) is told it is $SLURMD_NODENAME"
                    exec ./allreduce
                    """);
            // A batch script runs on the first host of its allocation, and salloc's command outside it.
            String allocation = " --quiet --nodes=4 --ntasks-per-node=2 ";
            String run = Bed.espalierRun("-- ./rank");
            bed.start(
                            mpi == Need.MPICH
                                    ? "salloc" + allocation + run
                                    : "sbatch" + allocation + "--output=batch.out --wrap '" + run + "; echo $? >status'"
                                            + "\nuntil [[ -s status ]]; do sleep 0.05; done; cat batch.out; exit $(<status)")
                    .prints(OK);
            bed.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void anMpi4pyScriptRuns() throws IOException {
        try (Bed bed = Bed.open(folder, Need.MPI4PY)) {
            bed.launch("-H node1:2,node2:1 -- /usr/bin/python3 " + Bed.resource("gather.py"))
                    .prints("node1 node1 node2");
        }
    }

    @Test
    void theJavaExampleRunsAsWrittenOnSeveralHosts() throws IOException {
        Matcher example =
                Pattern.compile("(?s)```java\n(.*?)```").matcher(Project.read(Project.ROOT.resolve("docs/run.md")));
        assertThat(example.find()).isTrue();
        try (Bed bed = Bed.open(folder)) {
            String source = "" + Files.writeString(bed.file("Rank.java"), example.group(1));
            int status = ToolProvider.getSystemJavaCompiler()
                    .run(null, null, null, "-proc:none", "-cp", Project.CLASS_PATH, source);
            assertThat(status).as("the example compiles").isZero();
            bed.launch("-H node1:2,node2:1 -- " + Bed.quote(Project.javaCommand(Bed.CLASS_PATH + ":.", "Rank")))
                    .prints("0 of 3 met rank 0", "1 of 3 met rank 0", "2 of 3 met rank 0");
            bed.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void aRankMayRunOneMpichProgramAfterAnother() throws IOException {
        try (Bed bed = Bed.open(folder, Need.MPICH)) {
            bed.buildAllreduce(Need.MPICH);
            bed.launch("-H node1:2,node2:1 -- sh -c './allreduce && ./allreduce'")
                    .prints("ok size=3 nodes=2", "ok size=3 nodes=2");
        }
    }
}
