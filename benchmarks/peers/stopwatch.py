"""Runs a command with its output in a file, and prints its exit code, wall, CPU and peak memory.

It is a small process of its own, since Linux counts a parent's memory in its child's peak.
"""

import os
import sys
import time

if __name__ == "__main__":
    log, *command = sys.argv[1:]
    to_log = (os.POSIX_SPAWN_OPEN, 1, log, os.O_WRONLY | os.O_CREAT, 0o600)
    started = time.perf_counter()
    pid = os.posix_spawn(
        command[0], command, os.environ, file_actions=[to_log, (os.POSIX_SPAWN_DUP2, 1, 2)]
    )
    _, status, usage = os.wait4(pid, 0)
    wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(os.waitstatus_to_exitcode(status), wall, cpu, usage.ru_maxrss / 1024)
