package io.espalier.suite.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What a test on private hosts needs from the machine. Without it the test skips, or in CI fails. */
public enum Prerequisite {
    HOSTS("Linux with iproute2, procps and util-linux", "ip pkill nsenter setpriv unshare", "true"),
    NFTABLES(
            "nftables, and a kernel that lets it filter a private network",
            "nft nstat unshare",
            "PATH=$PATH:/usr/sbin:/sbin unshare --map-root-user --net nft 'add table ip t; add chain ip t c;"
                    + " add rule ip t c numgen inc mod 2 0 quota 1 bytes counter reject with tcp reset'"),
    ROOT("root", "id", "[ $(id -u) = 0 ]"),
    MPICH("mpich and libmpich-dev", "gcc mpicc.mpich", "mpicc.mpich -include mpi.h -fsyntax-only -xc /dev/null"),
    OPEN_MPI(
            "openmpi-bin and libopenmpi-dev",
            "gcc mpicc.openmpi",
            "mpicc.openmpi -include mpi.h -fsyntax-only -xc /dev/null"),
    OPEN_MPI_5(
            "conda-forge's openmpi 5 and mpi4py, in the environment that -Despalier.conda names",
            "gcc",
            conda("bin/ompi_info") + " --version | grep 'v5[.]' && " + conda("bin/python") + " -c 'import mpi4py'"),
    MPICH_5(
            "conda-forge's mpich 5 and mpi4py, in the environment that -Despalier.mpich names",
            "gcc",
            mpich("bin/mpichversion") + " --version | grep '5[.]' && " + mpich("bin/python") + " -c 'import mpi4py'"),
    TWO_CPUS("two CPUs in the first socket", "lscpu", "[ $(lscpu --parse=socket | grep -cx 0) -ge 2 ]"),
    PMIX("gcc, pkgconf and libpmix-dev", "gcc pkg-config", "pkg-config --exists pmix"),
    CMAKE("cmake and make", "cmake ctest make", "true"),
    PYTHON("Debian's python3", "sh", "/usr/bin/python3 -V"),
    MPI4PY("python3-mpi4py", "sh", "/usr/bin/python3 -c 'import mpi4py'"),
    TERMINAL("script, from bsdutils", "script", "true"),
    STRACE("strace, and the right to use it", "strace", "strace -e trace=none true"),
    SSHD("root, openssh-server and openssh-client", "ssh sshd", "[ $(id -u) = 0 ]"),
    SLURM("root, slurmctld, slurmd, slurm-client and munge", "slurmctld slurmd salloc munged", "[ $(id -u) = 0 ]");

    private final String what;
    private final String programs;
    private final String probe;

    Prerequisite(String what, String programs, String probe) {
        this.what = what;
        this.programs = programs;
        this.probe = probe;
    }

    /** Returns a path in the conda environment, quoted for a shell. */
    public static String conda(String path) {
        return TestCluster.quote(List.of(condaPrefix() + "/" + path));
    }

    /** Likewise for the environment of MPICH. */
    public static String mpich(String path) {
        return TestCluster.quote(List.of(System.getProperty("espalier.mpich", "") + "/" + path));
    }

    private static String condaPrefix() {
        return System.getProperty("espalier.conda", "");
    }

    public void check() {
        // .ci/run provides these only where micromamba is installed, and then they must work.
        assumeTrue((this != OPEN_MPI_5 && this != MPICH_5) || !condaPrefix().isEmpty(), "this needs " + what);
        boolean installed = Stream.of(programs.split(" ", -1)).allMatch(Prerequisite::isInstalled);
        require(installed && Checkout.run(List.of("sh", "-c", probe)).status() == 0, what);
    }

    public static void require(boolean found, String what) {
        assertThat(found || !Checkout.FULL).as("CI has %s", what).isTrue();
        assumeTrue(found, "this needs " + what);
    }

    private static boolean isInstalled(String program) {
        return Stream.concat(
                        Stream.of(System.getenv("PATH").split(File.pathSeparator)), Stream.of("/usr/sbin", "/sbin"))
                .anyMatch(place -> Files.isExecutable(Path.of(place, program)));
    }
}
