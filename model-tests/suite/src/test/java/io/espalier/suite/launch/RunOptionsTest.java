package io.espalier.suite.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Checkout.Ran;
import io.espalier.suite.support.Job;
import io.espalier.suite.support.OnlyInCi;
import io.espalier.suite.support.Prerequisite;
import io.espalier.suite.support.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Command lines that were written for mpirun or Hydra do what they do there, or are refused. */
class RunOptionsTest {
    private static final String MPIRUN = "mpirun.openmpi --allow-run-as-root --mca plm_rsh_agent on ";
    private static final String HYDRA = "mpiexec.mpich -iface switch -launcher rsh -launcher-exec \"$(type -P on)\" ";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -np 2 -host node1,node2 ./rank
            -hostfile slots -n 3 -x A=1 -x B --mca btl self,tcp ./rank
            -machinefile slots -npernode 1 -wdir sub ../rank
            -hostfile slots -N 1 rank
            -hostfile slots -np 4 -map-by slot -rank-by node ./rank
            -H node1 -n 3 --map-by :OVERSUBSCRIBE ./rank
            -n 1 -H node2 -x A=1 ./rank first : -n 2 -H node1:2 -wdir sub ../rank second
            """)
    @OnlyInCi
    void ranksRunWhereAndAsUnderMpirun(String arguments) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.OPEN_MPI)) {
            cluster.sh("mkdir sub; printf '%s slots=2\\n' node1 node2 >slots");
            cluster.rank("""
                    echo $(hostname) ${PWD##*/} "$@" A=${A-} ${OMPI_MCA_btl-} $OMPI_COMM_WORLD_RANK/$OMPI_COMM_WORLD_SIZE \\
                      $OMPI_COMM_WORLD_LOCAL_RANK/$OMPI_COMM_WORLD_LOCAL_SIZE $OMPI_COMM_WORLD_NODE_RANK
                    """);
            assertSame(cluster, "B=2 " + MPIRUN, arguments);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -l -hosts node1,node2 -ppn 2 -n 4 -genv A 1 ./rank
            -f slots -np 3 -genv A=1 -wdir sub ../rank
            -hosts node1:2,node2:1 -genv A 1 -n 1 -env B 2 ./rank first : -n 2 -env A 3 ./rank second
            """)
    @OnlyInCi
    void ranksRunWhereAndAsUnderHydra(String arguments) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.MPICH)) {
            cluster.sh("mkdir sub; printf '%s:2\\n' node1 node2 >slots");
            cluster.rank(
                    "echo $(hostname) ${PWD##*/} \"$@\" A=$A B=${B-} $PMI_RANK/$PMI_SIZE $MPI_LOCALRANKID/$MPI_LOCALNRANKS");
            assertSame(cluster, HYDRA, arguments);
        }
    }

    private static void assertSame(TestCluster cluster, String control, String arguments) {
        List<String> expected = cluster.sh(control + arguments).lines().toList();
        assertThat(expected).hasSizeGreaterThan(1);
        cluster.launch(arguments).prints(expected.toArray(String[]::new));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run -hostfil f true                         | Unknown option: '-hostfil'
            run -n 1 -lh true                           | Unknown option: '-lh'
            run --display-map true                      | Unknown option: '--display-map'
            run -n 1 true :                             | a colon must stand between two programs
            run -n 1 true : -n 1 -genv A 1 true         | Unknown option: '-genv'
            run -n 1 -- true : -n 1 --nonsense true     | Unknown option: '--nonsense'
            run -n 1 -- true : -x A -n 1 -l true        | Unknown option: '-l'
            run --output-filename r\uFFFDs true         | bytes that the locale cannot read
            run -genv A                                 | --genv needs a name and a value
            run --mca rmaps_base_oversubscribe 1 true   | use --map-by, --rank-by or --oversubscribe
            run --timeout soon true                     | 'soon' is not a duration
            map -help-me                                | Unknown option: '-help-me'
            cluster -hosts a                            | Unknown option: '-hosts'
            hosts read -hostfile                        | Unknown option: '-hostfile'
            -hostfile                                   | -hostfile
            """)
    void anythingElseIsRefusedByName(String words, String message) {
        Ran ran = Checkout.espalier(words.split(" ", -1));
        assertThat(ran.status()).as("%s", ran).isEqualTo(2);
        assertThat(ran.err()).hasLineCount(1).contains(message);
        assertThat(ran.out()).isEmpty();
    }

    @OnlyInCi
    @Test
    void afterTwoDashesAColonIsTheProgramsOwnUnlessRanksOrHostsFollow() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            cluster.launch("-H localhost:2 -n1 -- echo -d : -f 1 x : -np 1 -- echo b : c")
                    .prints("-d : -f 1 x", "b : c");
            cluster.launch("--oversubscribe -n 1 -- echo a : -N 1 -- echo b : -H node1 echo c")
                    .prints("a", "b", "c");
        }
    }

    @Test
    @OnlyInCi
    void theValuesOfOptionsArriveByteForByteInTheCLocale() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            cluster.rank("printf '%q ' \"$A\" \"$B\" \"$C\" \"${PWD##*/}\"; echo");
            cluster.start("export LC_ALL=C; mkdir $'d\\xfe'\n"
                            + TestCluster.espalierRun(
                                    "-n 1 -x A=$'\\xff' -env B é -genv C '-x y' -wdir $'d\\xfe' ../rank"))
                    .prints("$'\\377' $'\\303\\251' -x\\ y $'d\\376' ");
        }
    }

    @Test
    @OnlyInCi
    void thePathComesBeforeTheCurrentDirectory() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            cluster.write("hostname", "#!/bin/sh\necho impostor\n");
            cluster.launch("-H node1:1 hostname").prints("node1");
        }
    }

    @Test
    @OnlyInCi
    void outputFilesAreNamedAndFilledAsByMpirun() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.OPEN_MPI)) {
            cluster.rank("echo out $OMPI_COMM_WORLD_RANK; echo err $OMPI_COMM_WORLD_RANK >&2");
            cluster.sh(MPIRUN + "-H localhost:10 --output-filename control ./rank");
            Job job = cluster.launch("-H node1:5,node2:5 --output-filename ours ./rank")
                    .endsWith(0);
            assertThat(job.out()).hasLineCount(10);
            assertThat(cluster.sh("diff -r control ours; cat ours/1/rank.07/stderr"))
                    .isEqualTo("err 7\n");

            cluster.launch("-H node1:1 --output-filename quiet:nojobid,nocopy ./rank")
                    .prints();
            assertThat(cluster.file("quiet/rank.0/stdout")).hasContent("out 0");

            cluster.launch("-H node1:1 --output-filename rank/below touch started")
                    .failsWith(125, "rank/below/1/rank.0");
            assertThat(cluster.file("started")).doesNotExist();
        }
    }

    @Test
    @OnlyInCi
    void theTimeoutEndsTheJob() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            cluster.rank("linger");
            cluster.launch("-H node1:1 --timeout 3 ./rank").failsWith(124, "3 s", "timeout");
            cluster.start("MPIEXEC_TIMEOUT=1 " + TestCluster.espalierRun("-n 1 ./rank"))
                    .failsWith(124, "1 s");
            cluster.start("for t in '' -1 0; do MPIEXEC_TIMEOUT=$t " + TestCluster.espalierRun("-n 1 echo ran; done"))
                    .prints("ran", "ran", "ran");
            cluster.start("MPIEXEC_TIMEOUT=soon " + TestCluster.espalierRun("-n 1 true"))
                    .failsWith(2, "MPIEXEC_TIMEOUT");
            cluster.assertNothingIsLeft();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MPICH", "OPEN_MPI"})
    @OnlyInCi
    void ctestRunsAProjectsTestsThroughALinkNamedMpiexec(Prerequisite mpi) throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, mpi, Prerequisite.CMAKE)) {
            String out = cluster.sh(
                    """
                    ln -s espalier bin/mpiexec
                    cmake -S %s -B build -DMPIEXEC_EXECUTABLE=$PWD/bin/mpiexec -DMPIEXEC_PREFLAGS=--oversubscribe \\
                      -DMPI_C_COMPILER=$(type -P mpicc.%s)
                    cmake --build build
                    OMPI_MCA_btl=self,vader ctest --test-dir build --verbose
                    """.formatted(TestCluster.resource("cmake"), mpi == Prerequisite.MPICH ? "mpich" : "openmpi"));
            assertThat(out)
                    .contains("bin/mpiexec \"-n\" \"3\"", "ok size=3", "100% tests passed, 0 tests failed out of 2");
        }
    }
}
