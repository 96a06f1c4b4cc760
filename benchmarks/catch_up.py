"""The wait for advice when a station has a long journal and no checkpoint, as after a change of settings."""

import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import psutil

from benchmarks.measure import Result
from oss_desktop.engine.plugins import Plugins
from oss_desktop.engine.site import DEMO_PLANT
from oss_desktop.sdk import DAY_S, HOUR_S, History, Model, Simulation, Unit
from oss_desktop.store import blocks
from oss_desktop.store.database import Store
from oss_desktop.store.records import MERGED, Record
from oss_desktop.training.twins import simulate

sys.path.append(str(Path(__file__).parents[1] / "tests" / "kit"))
from plants import Running, live_station, site_with

SIZES = {"ladle": 2_000, "bfgas": 30}
BLOCK_S = 6 * HOUR_S


def journal(history: History) -> list[Record]:
    edges = np.arange(history.start - 1, history.end + BLOCK_S, BLOCK_S)
    parts = filter(None, (history.between(*span) for span in pairwise(edges)))
    return [Record("a", MERGED, part.end, data=blocks.encode([part])) for part in parts]


def wait(unit: Unit, size: int, folder: Path) -> Result:
    history = simulate(unit, Simulation(unit.settings(), size, 3, 0, time.time() - 400 * DAY_S))
    model = Model.read(DEMO_PLANT.with_name(f"{unit.name}.ossmodel"))
    site = site_with(folder, live_station("a", unit.name, None), a=model)
    with Store.open(None, site.home) as store:
        store.journal.append(journal(history))
    with Running(site) as plant:
        engine, spent = psutil.Process(plant.engine.pid), []
        for has_come in (lambda s: not s.stale, lambda s: not (s.stale or s.problems)):
            plant.until("a", has_come)
            spent.append(sum(engine.cpu_times()[:2]))
    days = (history.end - history.start) / DAY_S
    what = f"{unit.name}, {days:.0f} days: from the engine's start until it advises"
    return Result(what, spent[0], "s", spent[1], "until the whole journal is read")


def run() -> Iterator[Result]:
    plugins = Plugins.load()
    with tempfile.TemporaryDirectory() as scratch:
        for name, size in SIZES.items():
            yield wait(plugins.unit(name), size, Path(scratch) / name)
