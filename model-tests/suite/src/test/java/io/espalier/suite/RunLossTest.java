package io.espalier.suite;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever happens to the launcher or a daemon, the job ends and nothing of it stays. */
class RunLossTest {
    private static final String THREE_RANKS = "-H node1:2,node2:1 ";

    @TempDir
    Path folder;

    private static Job launchSleepers(Bed bed, String options) {
        bed.rank("linger");
        return bed.launch(THREE_RANKS + options + " -- ./rank").awaitRanks(3);
    }

    @Test
    void nothingOutlivesAKilledLauncherEvenUnderAFrozenDaemon() throws IOException {
        try (Bed bed = Bed.open(folder)) {
            Job job = launchSleepers(bed, "");
            assertThat(bed.temporaryFiles()).as("what has to be removed").isNotEmpty();
            bed.sh("kill -s STOP $(<daemon.2)");
            job.signal("KILL");
            job.endsWith(128 + 9);
            bed.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void nothingOfAnOpenMpiJobOutlivesALauncherKilledAboveSsh() throws IOException {
        try (Bed bed = Bed.open(folder, Need.OPEN_MPI, Need.SSHD)) {
            bed.buildAllreduce(Need.OPEN_MPI);
            // Rank 2 sleeps after MPI_Init, so its peers wait with their shared memory in use.
            bed.rank("""
                    ((ESPALIER_RANK == 2)) || { report && exec ./allreduce; }
                    LD_PRELOAD=$PWD/stay.so ./allreduce exit 2 0
                    """);
            bed.sh("gcc -shared -fPIC -o stay.so " + Bed.resource("stay.c"));
            Job job = bed.start("exec " + Bed.espalierRun(THREE_RANKS + "-- ./rank"));
            job.awaitOut("staying");
            assertThat(bed.temporaryFiles()).anyMatch(file -> file.startsWith("node1:/dev/shm/"));
            job.signal("KILL");
            job.endsWith(128 + 9);
            bed.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void ctrlCGivesEveryRankSigtermAndShowsItsLastOutput() throws IOException {
        try (Bed bed = Bed.open(folder)) {
            bed.rank("trap 'echo $ESPALIER_RANK got SIGTERM; exit' TERM; trap 'echo got SIGINT' INT; linger");
            Job job = bed.launch("-H localhost:1,node1:2 -- ./rank").awaitRanks(3);
            job.pressCtrlC();
            job.failsWith(128 + 2, "SIGINT|[Ii]nterrupted");
            assertThat(job.out().lines()).containsExactlyInAnyOrder("0 got SIGTERM", "1 got SIGTERM", "2 got SIGTERM");
            bed.assertNothingIsLeft();
        }
    }

    @Test
    void aKilledDaemonIsNamedWithItsRankAndTheTraceIsValid() throws IOException {
        try (Bed bed = Bed.open(folder)) {
            Job job = launchSleepers(bed, "--trace trace.jsonl");
            assertThat(bed.sh("ps -ww -o args= $(<daemon.2)")).contains("io.espalier.launch.daemon.HostDaemon");
            bed.sh("kill -s KILL $(<daemon.2)");
            assertThat(job.failsWith(125, "node2", "rank 2").err()).doesNotContain("node1");
            bed.assertNothingIsLeft();
            assertThat(bed.sh("espalier validate --json trace.jsonl")).contains("\"valid\"");
        }
    }

    @Test
    @OnlyInCi
    void aKilledDaemonIsNamedAndTheDaemonsThatItStartedEndToo() throws IOException {
        try (Bed bed = Bed.open(folder)) {
            bed.rank("linger");
            Job job = bed.launch("-H node1:1,node2:1,node3:1 --shape radix:2 -- ./rank")
                    .awaitRanks(3);
            assertThat(bed.sh("cat /run/bed/logins")).contains("node1 node3");
            bed.sh("kill -s KILL $(<daemon.0)");
            job.failsWith(125, "node1", "rank 0");
            bed.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void aDaemonKilledUnderSlurmIsNamedAndLeavesNothing() throws IOException {
        try (Bed bed = Bed.open(folder, Need.SLURM)) {
            bed.rank("linger");
            Job job = bed.start("salloc --quiet --nodes=2 " + Bed.espalierRun("-- ./rank"))
                    .awaitRanks(2);
            bed.sh("kill -s KILL $(<daemon.1)");
            job.endsWith(125);
            bed.assertNothingIsLeft();
            job.failsWith(125, "node2", "rank 1");
        }
    }

    @Test
    @OnlyInCi
    void aRankThatHasOnlyJustStartedDoesNotOutliveItsDaemon() throws IOException {
        try (Bed bed = Bed.open(folder)) {
            bed.write("rank", "#!/bin/sh\nkill -s KILL $PPID\nexec sleep 600\n");
            bed.launch("-H node1:1,node2:1 -- ./rank").failsWith(125, "node[12]|node\\[1-2\\]");
            bed.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void aFrozenDaemonIsNamedWithItsRank() throws IOException {
        try (Bed bed = Bed.open(folder)) {
            Job job = launchSleepers(bed, "--loss-timeout 6s");
            bed.sh("kill -s STOP $(<daemon.2)");
            assertThat(job.failsWith(125, "node2", "rank 2").err()).doesNotContain("node1");
            bed.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void aHostThatIsCutOffIsNamedAndEndsItsOwnRanks() throws IOException {
        try (Bed bed = Bed.open(folder, Need.SSHD)) {
            // Only a real ssh falls silent with the network.
            bed.rank("linger");
            Job job = bed.start(Bed.espalierRun(THREE_RANKS + "--loss-timeout 6s -- ./rank"))
                    .awaitRanks(3);
            bed.sh("ip link set dev node2 nomaster");
            job.failsWith(125, "node2", "rank 2");
            bed.sh("while [[ -e /proc/$(<pid.2) || -e /proc/$(<daemon.2) ]]; do sleep 0.05; done");
        }
    }
}
