"""What every benchmark reports, and how it times."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

# A child's peak memory counts its parent's too, so a small process starts the command.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class Result:
    """Our figure, with the peer's from the same run if there is one."""

    name: str
    ours: float
    unit: str
    peer: float | None = None
    peer_name: str = ""
    goal: str = ""


def cpu_seconds(work: Callable[[], object], repeat: int = 1) -> float:
    """The least CPU time that this process spent on the work."""
    times = []
    for _ in range(repeat):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def command(*arguments: object) -> Cost:
    """The CPU time and the peak memory of one `oss-desktop` command."""
    line = [sys.executable, "-c", LAUNCHER, sys.executable, "-m", "oss_desktop.cli", *map(str, arguments)]
    return Cost(*map(float, subprocess.check_output(line).split()))


def wall_seconds(*arguments: object) -> float:
    """The same command by the clock."""
    start = time.perf_counter()
    command(*arguments)
    return time.perf_counter() - start
