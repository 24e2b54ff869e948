"""LAUNCH -n 1 python pool.py, with two spare slots: prints "ok pool"."""
from mpi4py.futures import MPIPoolExecutor

if __name__ == "__main__":
    with MPIPoolExecutor(max_workers=2) as pool:
        total = sum(pool.map(abs, range(-10, 0)))
    print("ok pool" if total == 55 else "FAIL pool")
