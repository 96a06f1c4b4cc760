"""What every benchmark reports, and how it times."""

import time
from collections.abc import Callable
from dataclasses import dataclass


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
