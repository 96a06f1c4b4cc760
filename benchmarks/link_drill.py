"""How soon a station in a real engine shows a fault of its OPC UA server, and how soon it is back."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Result
from tests.sources.drill import PASSWORD_VARIABLE, Drill
from tests.sources.servers import COMMANDS, PASSWORD

GOAL = "at most 5 s"


def run() -> Iterator[Result]:
    os.environ[PASSWORD_VARIABLE] = PASSWORD
    for kind in COMMANDS:
        with tempfile.TemporaryDirectory() as folder:
            for fault, outcome in Drill(kind, Path(folder)).run():
                if outcome.stale_after_s:
                    yield Result(f"{kind}, {fault}: stale after", outcome.stale_after_s, "s", goal=GOAL)
                yield Result(f"{kind}, {fault}: back after", outcome.back_after_s, "s", goal=GOAL)
