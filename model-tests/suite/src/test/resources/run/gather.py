"""Prints the host of every rank, as mpi4py gathers them."""
from mpi4py import MPI

hosts = MPI.COMM_WORLD.gather(MPI.Get_processor_name())
if MPI.COMM_WORLD.rank == 0:
    print(*hosts)
