#!/usr/bin/python3
"""Starts two ranks and serves them PMI-1, with one planted fault.

usage: faulty-launcher.py FAULT PROGRAM...
"""
import os
import signal
import socket
import subprocess
import sys
import threading

SIZE = 2
fault, program = sys.argv[1], sys.argv[2:]
store = {}
barrier = threading.Barrier(SIZE)
ranks = []


def fence(rank, count):
    """The faults strike in the second fence, where rank 0 is the late one."""
    if count == 2:
        if fault == "early":
            return 0
        if fault == "error":
            return -1
        if fault == "kill" and rank == 1:
            ranks[0].kill()
        if fault == "stop" and rank == 0:
            ranks[1].send_signal(signal.SIGSTOP)
        if fault == "hang" and rank == 0:
            print("hanging", flush=True)
            threading.Event().wait()
    barrier.wait()
    return 0


def get(key):
    if fault == "truncate" and int(key.split("-")[-1]) > 65535:
        return "rc=-1 msg=not_found"
    return f"rc=0 value={store[key]} found=TRUE"


def serve(rank, connection):
    fences = 0
    for line in connection.makefile():
        request = dict(field.split("=", 1) for field in line.split())
        command = request["cmd"]
        if command == "barrier_in":
            fences += 1
            reply = f"barrier_out rc={fence(rank, fences)}"
        elif command == "put":
            store[request["key"]] = request["value"]
            reply = "put_result rc=0"
        elif command == "get":
            reply = "get_result " + get(request["key"])
        else:
            reply = {
                "init": "response_to_init rc=0",
                "get_maxes": "maxes vallen_max=256",
                "get_my_kvsname": "my_kvsname kvsname=job",
                "finalize": "finalize_ack",
            }[command]
        connection.sendall(f"cmd={reply}\n".encode())


for number in range(SIZE):
    ours, theirs = socket.socketpair()
    environment = dict(
        os.environ,
        PMI_FD=str(theirs.fileno()),
        PMI_RANK=str(0 if fault == "twins" else number),
        PMI_SIZE=str(SIZE),
    )
    ranks.append(subprocess.Popen(
        program, env=environment, pass_fds=[theirs.fileno()],
        start_new_session=True))
    theirs.close()
    threading.Thread(target=serve, args=(number, ours), daemon=True).start()
os.wait()
if fault != "stop":
    os.wait()
