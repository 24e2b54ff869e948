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
import org.junit.jupiter.params.provider.ValueSource;

/** The signals that do not end a job. */
class RunSignalsTest {
    /** Ctrl-Z and fg, twice, in a shell with job control. Each suspension outlasts all of the job's clocks. */
    private static final String SUSPEND = """
            . %s
            stopped() { [[ $(ps -o state= "$1") == T ]]; }
            set -m
            %s &
            await up.0 up.1 entered
            for pause in 0 21; do
              kill -s TSTP %%1
              for process in $! $(cat pid.* child.*); do
                until stopped $process; do sleep 0.05; done
              done
              sleep $pause
              kill -s CONT %%1
              while stopped $(<child.1); do sleep 0.05; done
              # The launcher cannot order signals that are close together, and would let this SIGCONT cancel the next SIGTSTP.
              sleep 1
            done
            : >go
            wait -f $!
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"--rsh on --shape radix:1 -H node1:1,node2:1", "salloc"})
    @OnlyInCi
    void aSuspendedJobStopsEverywhereAndGoesOnAfterAllItsTimeouts(String hosts) throws IOException {
        boolean slurm = hosts.equals("salloc");
        try (TestCluster cluster = slurm ? TestCluster.open(folder, Prerequisite.SLURM) : TestCluster.open(folder)) {
            cluster.rank("""
                    sleep 600 >/dev/null 2>&1 &
                    echo $! >child.$ESPALIER_RANK
                    pmi_join
                    report
                    if ((rank == 0)); then echo cmd=barrier_in >&3; : >entered; read -r <&3; else await go; pmi barrier_in; fi
                    pmi finalize
                    echo done
                    """);
            String clocks = " --loss-timeout 5s --fence-timeout 15s --timeout 20 ./rank";
            cluster.write(
                    "session",
                    SUSPEND.formatted(
                            TestCluster.resource("rank.sh"), TestCluster.espalierRun((slurm ? "" : hosts) + clocks)));
            Job job = cluster.start((slurm ? "salloc --quiet --nodes=2 " : "") + "bash session");
            assertThat(job.endsWith(0).out()).isEqualTo("done\ndone\n");
            assertThat(job.err()).doesNotContain("espalier: ");
            cluster.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void aSuspendedJobThatIsKilledLeavesNothing() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            cluster.rank("linger");
            Job job =
                    cluster.launch("--shape radix:1 -H node1:1,node2:1 ./rank").awaitRanks(2);
            job.signal("TSTP");
            cluster.sh(
                    "for file in {pid,daemon}.{0,1}; do until [[ $(ps -o state= $(<$file)) == T ]]; do sleep 0.05; done; done");
            job.signal("KILL");
            job.endsWith(137);
            cluster.assertNothingIsLeft();
        }
    }

    @Test
    @OnlyInCi
    void suspensionsThatASlowLinkDeliversAtOnceLeaveNoDaemonStopped() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            cluster.rank("report; await go; echo done");
            cluster.write("bin/slow", """
                    #!/bin/bash
                    [[ $1 == node1 ]] || exec on "$@"
                    { read -r briefing; echo "$briefing"; orders=$(head -n 40); echo "$orders"; : >sent; cat; } | on "$@"
                    """);
            Job job = cluster.start("exec "
                            + TestCluster.espalierRun("--rsh slow --shape radix:1 -H node1,node2,node3,node4 ./rank"))
                    .awaitRanks(4);
            cluster.sh("""
                    launcher=$(<script1.pid)
                    until [[ -e sent ]]; do
                      until [[ $(ps -o state= $launcher) == T ]]; do kill -s TSTP $launcher; sleep 0.1; done
                      kill -s CONT $launcher
                      # How long the job runs between two suspensions.
                      sleep 0.1
                    done
                    : >go
                    """);
            job.prints("done", "done", "done", "done");
        }
    }

    @Test
    @OnlyInCi
    void aSignalThatComesBeforeTheRanksIsKeptForThem() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            cluster.write("bin/late", "#!/bin/sh\nkill -s USR1 $PPID\nexec on \"$@\"\n");
            cluster.start(TestCluster.espalierRun("--rsh bin/late -H node1 sleep 600"))
                    .failsWith(138, "rank 0", "SIGUSR1");
        }
    }

    @Test
    @OnlyInCi
    void noDaemonDiesOfTheUsersSignals() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            cluster.rank("report; await go; echo done");
            // With --java, the launcher's host has a daemon of its own too.
            Job job = cluster.launch("--java java -H localhost,node1 ./rank").awaitRanks(2);
            cluster.sh("for signal in USR1 USR2; do kill -s $signal $(cat daemon.*); done; : >go");
            job.prints("done", "done");
        }
    }

    @Test
    @OnlyInCi
    void sigusr2ReachesEveryRank() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            cluster.rank("trap 'hostname; kill $!; exit 0' USR2; linger");
            Job job = cluster.launch("-H localhost:1,node1:1 ./rank").awaitRanks(2);
            job.signal("USR2");
            job.prints("head", "node1");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    @OnlyInCi
    void slurmsSignalsReachEachRankOnceAndKillNoDaemon(int nodes) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.SLURM, Prerequisite.PYTHON)) {
            cluster.write("rank", """
                    #!/usr/bin/python3
                    import os, signal
                    wanted = {signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM}
                    signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
                    rank = os.environ["SLURM_PROCID"]
                    open("pid." + rank, "w").write(str(os.getpid()))
                    open("up." + rank, "w")
                    while (got := signal.sigwait(wanted)) != signal.SIGALRM:
                        open(got.name + "." + rank, "w")
                        os.write(1, f"{rank} {got.name}\\n".encode())
                    """);
            cluster.start("""
                            . %s
                            job=$(sbatch --parsable --nodes=%d --ntasks=2 --output=batch.out --wrap '%s; echo $? >status')
                            await up.0 up.1
                            for signal in USR1 USR2; do
                              scancel --signal=$signal $job
                              await SIG$signal.{0,1}
                            done
                            kill -s ALRM $(<pid.0) $(<pid.1)
                            until [[ -s status ]]; do sleep 0.05; done
                            cat batch.out
                            exit $(<status)
                            """.formatted(TestCluster.resource("rank.sh"), nodes, TestCluster.espalierRun("./rank")))
                    .prints("0 SIGUSR1", "1 SIGUSR1", "0 SIGUSR2", "1 SIGUSR2");
            cluster.assertNothingIsLeft();
        }
    }
}
