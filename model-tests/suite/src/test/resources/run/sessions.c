/* MPI 4. LAUNCH -n N ./sessions N: three sessions, one after another. Prints "ok sessions". */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    int rank = 0, bad = argc < 2;
    for (int turn = 0; turn < 3 && !bad; turn++) {
        MPI_Session s; MPI_Group g; MPI_Comm c; int one = 1, sum = 0;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &s);
        MPI_Group_from_session_pset(s, "mpi://WORLD", &g);
        MPI_Comm_create_from_group(g, "own", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &c);
        MPI_Comm_rank(c, &rank);
        MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, c);
        MPI_Comm_free(&c); MPI_Group_free(&g); MPI_Session_finalize(&s);
        bad = sum != atoi(argv[1]);
    }
    if (rank == 0) puts(bad ? "FAIL sessions" : "ok sessions");
    return bad;
}
