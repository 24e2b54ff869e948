package io.espalier.suite.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.suite.support.Job;
import io.espalier.suite.support.OnlyInCi;
import io.espalier.suite.support.Prerequisite;
import io.espalier.suite.support.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** MPI libraries learn of their job what their own launchers would tell them. */
@OnlyInCi
class RunWorldTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(names = {"MPICH", "OPEN_MPI_4", "OPEN_MPI_5"})
    void eachOfSeveralProgramsHasItsNumber(Mpi mpi) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, mpi.need)) {
            mpi.build(cluster, "appnum");
            String programs = "-n 1 ./appnum a : -n 2 ./appnum b : -n 1 ./appnum c";
            String[] lines = {
                "0 of 4 is a, program 0", "1 of 4 is b, program 1", "2 of 4 is b, program 1", "3 of 4 is c, program 2"
            };
            assertThat(cluster.sh(mpi.control(programs)).lines()).containsExactlyInAnyOrder(lines);
            cluster.launch("-H node1:2,node2:2 " + programs).prints(lines);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MPICH", "OPEN_MPI_4", "OPEN_MPI_5"})
    void aHostThatGetsNoRanksIsNoPartOfTheWorld(Mpi mpi) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, mpi.need)) {
            mpi.build(cluster, "allreduce");
            // The slots depend on the hardware, so node2 has a daemon before it turns out to have no ranks.
            cluster.write("hosts", "node1\nnode2\nnode3\n");
            cluster.launch("--hostfile hosts -n 1 ./allreduce : -n 2 -H node3:2 ./allreduce")
                    .prints("ok size=3 nodes=2");
            assertThat(cluster.sh("cat /run/test-cluster/logins")).contains("head node2");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void ranksInAOneNodeSlurmAllocationAreOneJob(Mpi mpi) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, mpi.need, Prerequisite.SLURM)) {
            mpi.build(cluster, "world");
            String allocation = " --quiet --nodes=1 --ntasks=2 ";
            String run = TestCluster.espalierRun("./world 2");
            String ok = "ok size=2 appnum=0 universe=2";
            // With another remote shell the ranks are in no step of Slurm's. Debian's libpmix would offer munge there.
            cluster.write("batch", """
                    #!/bin/sh
                    %s && %s && %s
                    echo $? >status
                    """.formatted(
                            mpi.control("./world 2"),
                            run,
                            TestCluster.espalierRun(
                                    "--rsh on --libpmix libpmix.so.2 sh -c '[ -z $SLURM_STEP_ID ] && ./world 2'")));
            cluster.start("sbatch" + allocation + "--output=batch.out batch\n"
                            + "until [[ -s status ]]; do sleep 0.05; done; cat batch.out; exit $(<status)")
                    .prints(ok, ok, ok);
            cluster.start("salloc" + allocation + run).prints(ok);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void boundRanksKnowThatTheyShareASocket(Mpi mpi) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, mpi.need, Prerequisite.TWO_CPUS)) {
            mpi.build(cluster, "locality");
            String job = "-n 2 --map-by hwthread --bind-to hwthread ./locality";
            String ok = "ok locality: 2 of 2 ranks on my socket";
            assertThat(cluster.sh(mpi.control("--use-hwthread-cpus " + job)).lines())
                    .containsExactly(ok);
            cluster.launch("-H localhost:2 " + job).prints(ok);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void ranksYieldTheirCpuOnlyOnAnOversubscribedHost(Mpi mpi) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, mpi.need)) {
            mpi.build(cluster, "yield");
            String crowded = "-H localhost:1 -n 2 ./yield";
            for (String command :
                    List.of(mpi.control(crowded), TestCluster.espalierRun("--oversubscribe " + crowded))) {
                assertThat(cluster.sh(command)).startsWith("ok yield=1,");
            }
            assertThat(cluster.launch("-n 1 ./yield").endsWith(1).out()).startsWith("FAIL yield=0,");
            // Version 4 lets the user's setting win, and version 5 does not.
            String overruled = "--mca mpi_yield_when_idle 0 " + crowded;
            String verdict = " | cut -d, -f1 || true";
            assertThat(cluster.sh(TestCluster.espalierRun("--oversubscribe " + overruled) + verdict))
                    .contains("yield=")
                    .isEqualTo(cluster.sh(mpi.control(overruled) + verdict));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void theTextOfAFatalErrorReachesTheUser(Mpi mpi) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, mpi.need)) {
            mpi.build(cluster, "errmsg");
            int errRank = 6;
            cluster.start(mpi.control("-n 2 ./errmsg")).endsWith(errRank);
            Job job = cluster.launch("-H localhost:1,node2:1 ./errmsg").endsWith(errRank);
            assertThat(job.err())
                    .contains("An error occurred in MPI_Send", "MPI_ERR_RANK: invalid rank", "[head:")
                    .containsPattern("espalier: rank 0 on \\w+ aborted with code 6\n$");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void withPmixOffRanksFailInMpiInitAndTheUserIsToldWhy(Mpi mpi) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, mpi.need)) {
            mpi.build(cluster, "world");
            // Alone, each rank would find the size of 1 that it is told to expect, and succeed.
            cluster.rank("./world 1 || echo failed");
            Job job = cluster.launch("-H node1:2,node2:1 --libpmix none ./rank").endsWith(0);
            assertThat(job.out().lines()).containsExactly("failed", "failed", "failed");
            assertThat(job.err())
                    .contains("An error occurred in MPI_Init")
                    .containsOnlyOnce("espalier: the program needs PMIx, which is off: --libpmix none was given\n");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void aJobWhoseRanksCannotReachTheirLauncherFails(Mpi mpi) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, mpi.need)) {
            mpi.build(cluster, "world");
            for (String options : List.of("", "--libpmix none ")) {
                String run = TestCluster.espalierRun(options + "-H localhost:2 unshare --net ./world 1");
                Job job = cluster.start("! " + run).endsWith(0);
                assertThat(job.err()).containsPattern("espalier: rank \\d on localhost (exited|was killed)");
            }
        }
    }
}
