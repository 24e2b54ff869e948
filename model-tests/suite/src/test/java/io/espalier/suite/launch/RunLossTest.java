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

/** Whatever happens to the launcher or a daemon, the job ends and nothing of it stays. */
class RunLossTest {
    private static final String THREE_RANKS = "-H node1:2,node2:1 ";

    @TempDir
    Path folder;

    private static Job launchSleepers(TestCluster cluster, String options) {
        cluster.rank("linger");
        return cluster.launch(THREE_RANKS + options + " -- ./rank").awaitRanks(3);
    }

    @Test
    void nothingOutlivesAKilledLauncherEvenUnderAFrozenDaemon() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            Job job = launchSleepers(cluster, "");
            assertThat(cluster.temporaryFiles()).as("what has to be removed").isNotEmpty();
            cluster.sh("kill -s STOP $(<daemon.2)");
            job.signal("KILL");
            job.endsWith(128 + 9);
            cluster.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void nothingOfAnOpenMpiJobOutlivesALauncherKilledAboveSsh() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.OPEN_MPI, Prerequisite.SSHD)) {
            cluster.buildAllreduce(Prerequisite.OPEN_MPI);
            // Rank 2 sleeps after MPI_Init, so its peers wait with their shared memory in use.
            cluster.rank("""
                    ((ESPALIER_RANK == 2)) || { report && exec ./allreduce; }
                    LD_PRELOAD=$PWD/stay.so ./allreduce exit 2 0
                    """);
            cluster.sh("gcc -shared -fPIC -o stay.so " + TestCluster.resource("stay.c"));
            Job job = cluster.start("exec " + TestCluster.espalierRun(THREE_RANKS + "-- ./rank"));
            job.awaitOut("staying");
            assertThat(cluster.temporaryFiles()).anyMatch(file -> file.startsWith("node1:/dev/shm/"));
            job.signal("KILL");
            job.endsWith(128 + 9);
            cluster.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void ctrlCGivesEveryRankSigtermAndShowsItsLastOutput() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            cluster.rank("trap 'echo $ESPALIER_RANK got SIGTERM; exit' TERM; trap 'echo got SIGINT' INT; linger");
            Job job = cluster.launch("-H localhost:1,node1:2 -- ./rank").awaitRanks(3);
            job.pressCtrlC();
            job.failsWith(128 + 2, "SIGINT|[Ii]nterrupted");
            assertThat(job.out().lines()).containsExactlyInAnyOrder("0 got SIGTERM", "1 got SIGTERM", "2 got SIGTERM");
            cluster.assertNothingIsLeft();
        }
    }

    @OnlyInCi
    @Test
    void aKilledDaemonIsNamedWithItsRankAndTheTraceIsValid() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            Job job = launchSleepers(cluster, "--trace trace.jsonl");
            assertThat(cluster.sh("ps -ww -o args= $(<daemon.2)")).contains("io.espalier.launch.daemon.HostDaemon");
            cluster.sh("kill -s KILL $(<daemon.2)");
            assertThat(job.failsWith(125, "node2", "rank 2").err()).doesNotContain("node1");
            cluster.assertNothingIsLeft();
            assertThat(cluster.sh("espalier validate --json trace.jsonl")).contains("\"valid\"");
        }
    }

    @Test
    @OnlyInCi
    void aKilledDaemonIsNamedAndTheDaemonsThatItStartedEndToo() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            cluster.rank("linger");
            Job job = cluster.launch("-H node1:1,node2:1,node3:1 --shape radix:2 -- ./rank")
                    .awaitRanks(3);
            assertThat(cluster.sh("cat /run/test-cluster/logins")).contains("node1 node3");
            cluster.sh("kill -s KILL $(<daemon.0)");
            job.failsWith(125, "node1", "rank 0");
            cluster.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void aDaemonKilledUnderSlurmIsNamedAndLeavesNothing() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.SLURM)) {
            cluster.rank("linger");
            Job job = cluster.start("salloc --quiet --nodes=2 " + TestCluster.espalierRun("-- ./rank"))
                    .awaitRanks(2);
            cluster.sh("kill -s KILL $(<daemon.1)");
            job.endsWith(125);
            cluster.assertNothingIsLeft();
            job.failsWith(125, "node2", "rank 1");
        }
    }

    @Test
    @OnlyInCi
    void aRankThatHasOnlyJustStartedDoesNotOutliveItsDaemon() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            cluster.write("rank", "#!/bin/sh\nkill -s KILL $PPID\nexec sleep 600\n");
            cluster.launch("-H node1:1,node2:1 -- ./rank").failsWith(125, "node[12]|node\\[1-2\\]");
            cluster.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void aFrozenDaemonIsNamedWithItsRank() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            Job job = launchSleepers(cluster, "--loss-timeout 6s");
            cluster.sh("kill -s STOP $(<daemon.2)");
            assertThat(job.failsWith(125, "node2", "rank 2").err()).doesNotContain("node1");
            cluster.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void aHostThatIsCutOffIsNamedAndEndsItsOwnRanks() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.SSHD)) {
            // Only a real ssh falls silent with the network.
            cluster.rank("linger");
            Job job = cluster.start(TestCluster.espalierRun(THREE_RANKS + "--loss-timeout 6s -- ./rank"))
                    .awaitRanks(3);
            cluster.sh("ip link set dev node2 nomaster");
            job.failsWith(125, "node2", "rank 2");
            cluster.sh("while [[ -e /proc/$(<pid.2) || -e /proc/$(<daemon.2) ]]; do sleep 0.05; done");
        }
    }
}
