/* LAUNCH -n 2 ./connect: rank 0 accepts, and rank 1 connects to the port that it looks up. Prints "ok connect".
 * With the argument "accept" or "connect", a job of one rank plays that part. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main(int argc, char **argv) {
    char port[MPI_MAX_PORT_NAME] = ""; MPI_Comm other; int rank, word = 42;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc > 1 ? !strcmp(argv[1], "accept") : rank == 0) {
        MPI_Open_port(MPI_INFO_NULL, port);
        MPI_Publish_name("own-port", MPI_INFO_NULL, port);
        MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other);
        MPI_Send(&word, 1, MPI_INT, 0, 0, other);
        MPI_Unpublish_name("own-port", MPI_INFO_NULL, port);
        MPI_Close_port(port);
    } else {
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
        for (int tries = 0; tries < 1200 && MPI_Lookup_name("own-port", MPI_INFO_NULL, port); tries++) usleep(50000);
        word = 0;
        if (MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other)) MPI_Abort(MPI_COMM_WORLD, 1);
        MPI_Recv(&word, 1, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
        puts(word == 42 ? "ok connect" : "FAIL connect");
    }
    MPI_Comm_disconnect(&other);
    MPI_Finalize();
    return word != 42;
}
