package io.espalier.suite.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.suite.support.Job;
import io.espalier.suite.support.OnlyInCi;
import io.espalier.suite.support.Prerequisite;
import io.espalier.suite.support.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spawn, names, ports and sessions across hosts, with each library that has them. */
@OnlyInCi
class RunDynamicTest {
    private static final String HOSTS = "-H node1:1,node2:1,node3:1 ";

    @TempDir
    Path folder;

    /** Debian's MPICH has no spawn and no ports, nor a second session. Open MPI 4 has no sessions. */
    @ParameterizedTest
    @CsvSource({
        "MPICH, publish session",
        "MPICH_5, spawn publish connect session sessions pool",
        "OPEN_MPI_4, spawn publish connect pool",
        "OPEN_MPI_5, spawn publish connect session sessions pool"
    })
    void eachProgramPasses(Mpi mpi, String programs) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, mpi.need, Prerequisite.MPI4PY)) {
            for (String program : programs.split(" ", -1)) {
                cluster.launch(HOSTS + mpi.dynamicJob(cluster, program)).prints("ok " + program);
            }
            cluster.assertNothingIsLeft();
        }
    }

    @Test
    void aSpawnBeyondTheSlotsFailsWithItsCauseUnlessItMayOversubscribe() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.OPEN_MPI)) {
            String job = "-H node1:1 " + Mpi.OPEN_MPI_4.dynamicJob(cluster, "spawn");
            cluster.launch(job)
                    .awaitErr("rank 0 cannot spawn: not enough slots")
                    .awaitErr("rank 0 on node1 (aborted|exited)");
            cluster.launch("--oversubscribe " + job).prints("ok spawn");
        }
    }

    @Test
    void aSpawnedWorldHasItsOwnOutputAndItsFailureEndsTheJob() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            cluster.rank("""
                    pmi_join
                    pmi get_universe_size
                    if ((PMI_SPAWNED)); then
                      pmi 'get key=K'
                      echo "$1 on $(hostname) in ${PWD##*/} has ${REPLY##*=} and $MODE"
                      exit 7
                    fi
                    echo "universe ${REPLY##*=}"
                    mkdir inner
                    printf '%s\\n' mcmd=spawn nprocs=1 "execname=$PWD/rank" arg1=child preput_key_0=K preput_val_0=v \\
                      info_key_0=host info_val_0=node3 info_key_1=wdir info_val_1=inner endcmd >&3
                    sleep 600
                    """);
            Job job = cluster.launch(HOSTS + "-l --output-filename out -n 1 -x MODE=fast ./rank")
                    .failsWith(7, "rank 0 of world 2 on node3 exited with status 7");
            assertThat(job.out().lines())
                    .containsExactly("[0] universe 3", "[2,0] child on node3 in inner has v and fast");
            assertThat(cluster.file("out/2/rank.0/stdout")).content().startsWith("child");
            assertThat(cluster.sh("grep ' node' /run/test-cluster/logins").lines())
                    .containsExactly("head node1", "head node3");
            cluster.assertNothingIsLeft();
        }
    }

    @Test
    void jobsOfDifferentLibrariesShareStandingDaemonsAndConnectToEachOther() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.OPEN_MPI, Prerequisite.OPEN_MPI_5)) {
            StandingTree tree = new StandingTree(cluster, "-H node1:1,node2:2");
            Mpi.OPEN_MPI_4.build(cluster, "connect");
            Job accepting = tree.run("-H node1 ./connect accept");
            tree.run("-H node2 ./connect connect").prints("ok connect");
            accepting.prints();
            // The daemons have Debian's libpmix 4, which cannot serve this.
            tree.run(Mpi.OPEN_MPI_5.dynamicJob(cluster, "session")).prints("ok session");
            tree.run(Mpi.OPEN_MPI_4.dynamicJob(cluster, "spawn")).prints("ok spawn");
            tree.end();
        }
    }
}
