"""Run a command, and print its wall time, CPU time and peak memory as JSON.

A process starts with its parent's peak memory, so this small parent stands between a benchmark and what it measures.
"""

import json
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    timeout, *command = sys.argv[1:]
    start = time.perf_counter()
    try:
        # Waiting on a pipe returns at once; waiting on the process with a timeout would poll.
        status = subprocess.run(command, stdout=subprocess.PIPE, timeout=float(timeout)).returncode
    except subprocess.TimeoutExpired:
        sys.exit(f"stopped after {timeout} s")
    seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if status:
        sys.exit(f"exit status {status}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(json.dumps({"seconds": seconds, "cpu_seconds": usage.ru_utime + usage.ru_stime, "megabytes": megabytes}))
