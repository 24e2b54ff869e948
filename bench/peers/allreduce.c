/* Times MPI_Allreduce over doubles: allreduce BYTES ROUNDS WARMUP. A sample is one rank's time in one round. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc != 4)
        MPI_Abort(MPI_COMM_WORLD, 2);
    int length = atoi(argv[1]) / sizeof(double), rounds = atoi(argv[2]), count = rounds * size;
    double *values = calloc(length, sizeof(double)), *sum = calloc(length, sizeof(double));
    double *own = calloc(rounds, sizeof(double)), *all = calloc(count, sizeof(double));
    if (!values || !sum || !own || !all)
        MPI_Abort(MPI_COMM_WORLD, 2);
    for (int index = 0; index < length; index++)
        values[index] = (double)(rank + 1) * index;

    for (int round = -atoi(argv[3]); round < rounds; round++) {
        double start = MPI_Wtime();
        MPI_Allreduce(values, sum, length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        if (round >= 0)
            own[round] = MPI_Wtime() - start;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    for (int index = 0; index < length; index++)
        if (sum[index] != (double)(size * (size + 1) / 2) * index)
            MPI_Abort(MPI_COMM_WORLD, 1);

    MPI_Gather(own, rounds, MPI_DOUBLE, all, rounds, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        qsort(all, count, sizeof(double), ascending);
        printf("{\"median_us\":%.0f,\"p99_us\":%.0f}\n", 1e6 * all[(count - 1) / 2], 1e6 * all[(99 * count - 1) / 100]);
    }
    return MPI_Finalize();
}
