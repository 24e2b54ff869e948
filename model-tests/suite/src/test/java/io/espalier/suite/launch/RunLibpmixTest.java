package io.espalier.suite.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Job;
import io.espalier.suite.support.OnlyInCi;
import io.espalier.suite.support.Prerequisite;
import io.espalier.suite.support.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which libpmix serves a job, and hosts whose libpmix is missing or different. */
@OnlyInCi
class RunLibpmixTest {
    private static final String REAL = "$(realpath $(pkg-config --variable=libdir pmix)/libpmix.so)";

    @TempDir
    Path folder;

    @Test
    void aCondaEnvironmentNeedsNoLibpmixOfTheSystems() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.PMIX, Prerequisite.OPEN_MPI_5)) {
            Mpi.OPEN_MPI_5.build(cluster, "world");
            hideTheSystems(cluster, "node1");
            String ok = "ok size=2 appnum=0 universe=2";
            cluster.launch("-H node1:2 ./world 2").prints(ok);
            cluster.launch("-H node1:2 nice -n 1 ./world 2").prints(ok);
            cluster.start("PATH=" + Prerequisite.conda("bin") + ":$PATH "
                            + TestCluster.espalierRun("--rsh on -H node1:2 sh -c 'exec ./world 2'"))
                    .prints(ok);
        }
    }

    @Test
    void norDoesItsPython() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.PMIX, Prerequisite.OPEN_MPI_5)) {
            hideTheSystems(cluster, "node1");
            String python = Prerequisite.conda("bin/python");
            cluster.sh("mkdir -p venv/bin && ln -s %s venv/bin && { echo '#!'%1$s; cat %s; } >script && chmod +x script"
                    .formatted(python, TestCluster.resource("gather.py")));
            for (String program : List.of(python + " script", "venv/bin/python script", "./script")) {
                cluster.launch("-H node1:1,localhost:1 " + program).prints("node1 head");
            }
            // JUnit warns of a link that leads out of its folder.
            cluster.sh("rm -r venv");
        }
    }

    @Test
    void anOpenMpi4OfOnesOwnIsFollowedThroughItsPlugIn() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.PMIX)) {
            cluster.write("main.c", """
                    #include <unistd.h>
                    int main(void) {
                        return execlp("sh", "sh", "-c", "grep -om1 '/.*/libpmix.*' /proc/$PPID/maps", NULL);
                    }
                    """);
            cluster.sh("""
                    mkdir -p ompi/openmpi pmix
                    cp %s pmix/libpmix.so.2
                    link() { gcc -Wl,--no-as-needed "$@"; }
                    link -shared -o ompi/openmpi/mca_pmix_ext3x.so pmix/libpmix.so.2 -Wl,-rpath,$PWD/pmix
                    link -shared -o ompi/libopen-pal.so.40 -Wl,-soname,libopen-pal.so.40 -xc /dev/null
                    link -o program main.c ompi/libopen-pal.so.40 -Wl,-rpath,'$ORIGIN/ompi'
                    ln -s ../program bin/linked
                    """.formatted(REAL));
            cluster.launch("-H node1:1 linked").prints("" + cluster.file("pmix/libpmix.so.2"));
        }
    }

    @Test
    void theRanksLibraryPathLeadsToALibraryAndToWhatThatNeeds() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.PMIX, Prerequisite.OPEN_MPI)) {
            cluster.buildAllreduce(Prerequisite.OPEN_MPI);
            cluster.sh("""
                    mkdir own
                    gcc -shared -o own/libneeded.so -Wl,-soname,libneeded.so,--no-as-needed %s
                    gcc -shared -o own/libown.so -Wl,--no-as-needed -Lown -lneeded
                    """.formatted(REAL));
            cluster.launch("-H node1:2 -x LD_LIBRARY_PATH=$PWD/own --libpmix libown.so ./allreduce")
                    .prints("ok size=2 nodes=1");
        }
    }

    @Test
    void aWrongLibraryIsAnErrorBeforeAnyRankStarts() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.PMIX)) {
            buildClaiming(cluster, "3.2.3", "");
            cluster.launch("-n 1 --libpmix /missing touch started")
                    .failsWith(125, "--libpmix /missing", "No such file");
            cluster.launch("-n 1 --libpmix libm.so.6 touch started").failsWith(125, "no function PMIx_Get_version");
            cluster.launch("-n 1 --libpmix $PWD/other.so touch started").failsWith(125, "3\\.2\\.3", "4 or later");
            assertThat(cluster.file("started")).doesNotExist();
        }
    }

    @Test
    void withoutLibpmixOnlyAProgramThatNeedsItHearsWhatToInstall() throws IOException {
        try (TestCluster cluster =
                TestCluster.open(folder, Prerequisite.PMIX, Prerequisite.MPICH, Prerequisite.OPEN_MPI)) {
            hideTheSystems(cluster, "node2");
            Mpi.MPICH.build(cluster, "allreduce");
            cluster.launch("-H node1:2,node2:2 ./allreduce").prints("ok size=4 nodes=2");
            Mpi.OPEN_MPI_4.build(cluster, "world");
            Job job = cluster.launch("-n 1 -H node1 ./world 1 : -n 1 -H node2 true")
                    .endsWith(1);
            assertThat(job.out()).isEmpty();
            assertThat(job.err()).contains("no libpmix of version 4 or later on node2; install libpmix2");
        }
    }

    @Test
    void libpmix4And6AreNotMixed() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.PMIX, Prerequisite.OPEN_MPI)) {
            Mpi.OPEN_MPI_4.build(cluster, "world");
            giveNode2(cluster, "6.1.0", "");
            Job job = cluster.launch("-H node1:1,node2:1 --libpmix $PWD/libpmix.so.2 ./world 1")
                    .endsWith(1);
            assertThat(job.out()).isEmpty();
            assertThat(job.err()).containsPattern("incompatible versions of libpmix: .* on node1, 6\\.1\\.0 on node2");
            cluster.assertNothingIsLeft();
        }
    }

    @Test
    void libpmix4GoesWith5() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.PMIX, Prerequisite.OPEN_MPI)) {
            cluster.buildAllreduce(Prerequisite.OPEN_MPI);
            giveNode2(cluster, "5.0.8", "-Wl,--no-as-needed " + REAL);
            cluster.launch("-H node1:1,node2:1 --libpmix $PWD/libpmix.so.2 -- ./allreduce")
                    .prints("ok size=2 nodes=2");
        }
    }

    /** Distributions still ship 4.0 and 4.1, which lack later functions such as {@code PMIx_Info_list_start}. */
    @Test
    void everyFunctionThatIsCalledIsInLibpmix400() throws IOException {
        List<String> called = Checkout.filesUnder(Checkout.ROOT.resolve("impl/launch/src/main/java")).stream()
                .flatMap(file -> Checkout.found("" + file, "\"(PMIx_\\w+)\"").stream())
                .toList();
        assertThat(called)
                .contains("PMIx_server_init")
                .isSubsetOf(
                        "PMIx_Commit",
                        "PMIx_Error_string",
                        "PMIx_Fence",
                        "PMIx_Finalize",
                        "PMIx_Get",
                        "PMIx_Get_version",
                        "PMIx_Init",
                        "PMIx_Parse_cpuset_string",
                        "PMIx_Put",
                        "PMIx_Store_internal",
                        "PMIx_server_deregister_nspace",
                        "PMIx_server_dmodex_request",
                        "PMIx_server_finalize",
                        "PMIx_server_generate_locality_string",
                        "PMIx_server_init",
                        "PMIx_server_register_client",
                        "PMIx_server_register_nspace",
                        "PMIx_server_setup_fork");
    }

    private static void hideTheSystems(TestCluster cluster, String host) {
        cluster.sh("touch empty && on " + host + " mount --bind $PWD/empty " + REAL);
    }

    /** Builds {@code other.so}, which claims to be this version of libpmix. */
    private static void buildClaiming(TestCluster cluster, String version, String linkOptions) {
        cluster.sh("gcc -shared -fPIC -DVERSION='\"%s\"' -o other.so %s %s"
                .formatted(version, TestCluster.resource("version.c"), linkOptions));
    }

    /** Puts the real library at {@code libpmix.so.2} on node1, and on node2 one that claims another version. */
    private static void giveNode2(TestCluster cluster, String version, String linkOptions) {
        buildClaiming(cluster, version, linkOptions);
        cluster.sh("""
                touch libpmix.so.2
                on node1 mount --bind %s $PWD/libpmix.so.2
                on node2 mount --bind $PWD/other.so $PWD/libpmix.so.2
                """.formatted(REAL));
    }
}
