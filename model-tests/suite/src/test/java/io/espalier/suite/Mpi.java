package io.espalier.suite;

/** An MPI library, with its own launcher as the control. */
enum Mpi {
    MPICH(Need.MPICH, "mpicc.mpich", "mpiexec.mpich"),
    OPEN_MPI_4(Need.OPEN_MPI, "mpicc.openmpi", "mpirun.openmpi --allow-run-as-root --oversubscribe"),
    OPEN_MPI_5(
            Need.OPEN_MPI_5,
            "OMPI_CC=gcc " + Need.conda("bin/mpicc"),
            Need.conda("bin/mpirun") + " --allow-run-as-root --oversubscribe");

    final Need need;
    private final String compiler;
    private final String launcher;

    Mpi(Need need, String compiler, String launcher) {
        this.need = need;
        this.compiler = compiler;
        this.launcher = launcher;
    }

    /** Builds {@code ./NAME} from {@code NAME.c} among the resources. */
    void build(Bed bed, String name) {
        bed.sh(compiler + " -o " + name + " " + Bed.resource(name + ".c"));
    }

    /** Returns the command that has the library's own launcher run a job. */
    String control(String arguments) {
        return launcher + " " + arguments;
    }
}
