package io.espalier.suite.launch;

import io.espalier.suite.support.Prerequisite;
import io.espalier.suite.support.TestCluster;

/** An MPI library, with its own launcher as the control. */
enum Mpi {
    MPICH(Prerequisite.MPICH, "mpicc.mpich", "mpiexec.mpich"),
    MPICH_5(
            Prerequisite.MPICH_5,
            "MPICH_CC=gcc " + Prerequisite.mpich("bin/mpicc") + " -Wl,-rpath," + Prerequisite.mpich("lib"),
            Prerequisite.mpich("bin/mpiexec")),
    OPEN_MPI_4(Prerequisite.OPEN_MPI, "mpicc.openmpi", "mpirun.openmpi --allow-run-as-root --oversubscribe"),
    OPEN_MPI_5(
            Prerequisite.OPEN_MPI_5,
            "OMPI_CC=gcc " + Prerequisite.conda("bin/mpicc"),
            Prerequisite.conda("bin/mpirun") + " --allow-run-as-root --oversubscribe");

    final Prerequisite need;
    private final String compiler;
    private final String launcher;

    Mpi(Prerequisite need, String compiler, String launcher) {
        this.need = need;
        this.compiler = compiler;
        this.launcher = launcher;
    }

    /** Builds {@code ./NAME} from {@code NAME.c} among the resources. */
    void build(TestCluster cluster, String name) {
        cluster.sh(compiler + " -o " + name + " " + TestCluster.resource(name + ".c"));
    }

    /**
     * Builds one of the programs of dynamic MPI, and returns its arguments for {@code run} on three slots. Over UCX, MPICH 5
     * has no ports and Open MPI 5 no second session, under their own launchers too.
     */
    String dynamicJob(TestCluster cluster, String name) {
        String settings = switch (this) {
            case MPICH_5 -> "-x MPIR_CVAR_CH4_NETMOD=ofi -x FI_PROVIDER=tcp ";
            case OPEN_MPI_5 -> "--mca pml ob1 --mca osc ^ucx --mca btl self,tcp ";
            case MPICH, OPEN_MPI_4 -> "";
        };
        if (name.equals("pool")) {
            String python = this == MPICH_5
                    ? Prerequisite.mpich("bin/python")
                    : this == OPEN_MPI_5 ? Prerequisite.conda("bin/python") : "/usr/bin/python3";
            return settings + "-n 1 " + python + " -B " + TestCluster.resource("pool.py");
        }
        build(cluster, name);
        return settings
                + (name.startsWith("session")
                        ? "-n 3 ./" + name + " 3"
                        : "-n " + (name.equals("spawn") ? 1 : 2) + " ./" + name);
    }

    /** Returns the command that has the library's own launcher run a job. */
    String control(String arguments) {
        return launcher + " " + arguments;
    }
}
