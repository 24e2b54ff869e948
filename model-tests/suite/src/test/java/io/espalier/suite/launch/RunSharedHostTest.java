package io.espalier.suite.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.suite.support.Job;
import io.espalier.suite.support.OnlyInCi;
import io.espalier.suite.support.Prerequisite;
import io.espalier.suite.support.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Other processes of a host connect to a job's loopback ports. */
@OnlyInCi
class RunSharedHostTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void theOnlyPortsAreTheTwoThatCloseAnotherUsersConnection(Mpi mpi) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, mpi.need, Prerequisite.ROOT)) {
            mpi.build(cluster, "world");
            cluster.rank("""
                    knock() {
                      exec 3<>/dev/tcp/127.0.0.1/$1
                      if read -rt $2 <&3 || (($? > 128)); then echo open; else echo closed; fi
                    }
                    export -f knock
                    for port in $(ss -Hltn src 127.0.0.0/8 | sed -E 's/.*:([0-9]+) .*/\\1/'); do
                      case :$port in
                        :${PMI_PORT##*:}) name=PMI-1 ;;
                        :${PMIX_SERVER_URI4##*:}) name=PMIx ;;
                        *) name=$port ;;
                      esac
                      other=$(setpriv --reuid=65534 --regid=65534 --clear-groups bash -c "knock $port 20")
                      echo "$name is $other to another user, and $(knock $port 0.3) to this one"
                    done
                    exec "$@"
                    """);
            cluster.launch("-H node1:1 ./rank ./world 1")
                    .prints(
                            "PMI-1 is closed to another user, and open to this one",
                            "PMIx is closed to another user, and open to this one",
                            "ok size=1 appnum=0 universe=1");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MPICH", "OPEN_MPI_4", "OPEN_MPI_5"})
    void connectionsThatNeverFinishAGreetingHoldNoJobUp(Mpi mpi) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, mpi.need, Prerequisite.PMIX, Prerequisite.PYTHON)) {
            mpi.build(cluster, "world");
            Job strays = cluster.start("on node1 \"cd $PWD && /usr/bin/python3 " + TestCluster.resource("strays.py")
                            + " | tee held\"")
                    .awaitOut("watching");
            cluster.rank("""
                    for port in ${PMI_PORT##*:} ${PMIX_SERVER_URI4##*:}; do
                      until grep -qx $port held; do sleep 0.05; done
                    done
                    # The ports that the MPI library opens are not the launcher's to guard.
                    touch ready.$ESPALIER_RANK
                    await ready.0 ready.1
                    exec "$@"
                    """);
            Job job = cluster.launch("-H node1:2 ./rank ./world 2").endsWith(0);
            assertThat(job.out()).startsWith("ok size=2 ");
            assertThat(job.err()).isEmpty();
            // They were held to the end, so the job did not just outwait them.
            strays.signal("0");
            cluster.write("enough", "");
            strays.endsWith(0);
        }
    }
}
