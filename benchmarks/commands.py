"""Every unit through the command line and the SDK, on a small input and on ten times as much."""

import random
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import Cost, Result, command, cpu_seconds
from oss_desktop.engine.past import pieces
from oss_desktop.engine.plugins import Plugins
from oss_desktop.history.files import read_history
from oss_desktop.sdk import History, Model, Simulation, Station, Training, Unit, to_iso
from oss_desktop.store import blocks
from oss_desktop.store.database import Store
from oss_desktop.store.records import SAMPLES, Record
from oss_desktop.training.replay import Question, answers
from oss_desktop.training.scoring import reviews

SMALL = {"eaf": 300, "casob": 200, "ladle": 150, "bfgas": 4, "fecr": 80}
CLOSED_LOOP_SHARE = 4  # it asks many questions a heat
GOALS = {"heat": 200, "tap": 100, "shift": 50}


def questions(unit: Unit, history: History) -> list[Question]:
    """One for each heat, where it is first checked; for a unit without heats, one every half hour."""
    if not unit.has_heats:
        return [Question(time, "") for time in history.periods(1800).tolist()]
    heats = reviews(unit, unit.settings(), history)
    return [Question(next(iter(unit.checks(r)), [r.end])[0], r.heat.id) for r in heats]


def journalled(unit: Unit, history: History, folder: Path) -> tuple[object, ...]:
    """The options that name a plant whose one station has journalled the history."""
    plant, home = folder / "plant.toml", folder / "home"
    plant.write_text(f'[stations.one]\nunit = "{unit.name}"\n')
    with Store.open(None, home) as store:
        for piece in pieces(history, history.start - 1, history.end):
            store.journal.append([Record("one", SAMPLES, piece.end, data=blocks.encode([piece]))])
    return "--plant", plant, "--home", home


def measured(unit: Unit, size: int) -> tuple[dict[str, Cost], dict[str, float], int]:
    """Each command's cost, the CPU seconds of each feature that the SDK has, and the questions asked."""
    with tempfile.TemporaryDirectory() as name:
        folder, seed = Path(name), random.randrange(10**6)
        file, model, asked = folder / "h.parquet", folder / "m.ossmodel", folder / "q.csv"
        costs = {"simulate": command("simulate", unit.name, "--out", file, "--size", size, "--seed", seed)}
        history = read_history(file, unit.signals)
        every, plant = questions(unit, history), journalled(unit, history, folder)
        asked.write_text("time,heat\n" + "".join(f"{to_iso(q.time)},{q.heat}\n" for q in every))
        given = (unit.name, file, "--model", model)
        lines = {
            "export": ("export", "one", "--out", folder / "h.csv", *plant),
            "import": ("import", folder / "h.csv", "--unit", unit.name, "--out", folder / "i.parquet"),
            "train": ("train", unit.name, file, "--out", model),
            "replay": ("replay", *given, "--ask", asked, "--out", folder / "a.jsonl"),
            "evaluate": ("evaluate", *given),
            "closed loop": ("evaluate", unit.name, "--model", model, "--size", size // CLOSED_LOOP_SHARE),
            "report": ("report", *given, "--out", folder / "r.html"),
            "model approve": ("model", "approve", "one", model, "--by", "benchmark", *plant),
        }
        costs |= {feature: command(*line) for feature, line in lines.items()}
        method, station = unit.method("default"), Station(unit, Model.read(model))
    calls = {
        "simulate": partial(unit.twin, Simulation(unit.settings(), size, seed)),
        "train": partial(method.train, Training(history, unit.signals, unit.settings(), method.options())),
        "replay": lambda: sum(1 for _ in answers(station, history, every)),
        "checkpoint": lambda: station.load(station.dump()),
    }
    return costs, {feature: cpu_seconds(call) for feature, call in calls.items()}, len(every)


def unit_results(unit: Unit) -> Iterator[Result]:
    """The SDK goes second on the small input, so that its time has no imports in it."""
    size = SMALL[unit.name]
    (large, sdk_large, asked), (small, sdk_small, _) = measured(unit, 10 * size), measured(unit, size)
    for feature, cost in large.items():
        time, memory = (more / less for more, less in zip(cost, small[feature], strict=True))
        name = f"{unit.name} {feature}, command: {time:.1f}× the time and {memory:.1f}× the memory of a tenth"
        yield Result(name, cost.seconds, "s", goal="12×")
    for feature, seconds in sdk_large.items():
        name = f"{unit.name} {feature}, SDK: {seconds / sdk_small[feature]:.1f}× the time of a tenth"
        yield Result(name, seconds, "s")
    rate = f"{unit.heat_word}s/s" if unit.has_heats else "half hours/s"
    for interface, seconds in (("command", large["replay"].seconds), ("SDK", sdk_large["replay"])):
        goal = f"{GOALS[unit.heat_word]} or more"
        yield Result(f"{unit.name} replay, {interface}", asked / seconds, rate, goal=goal)
    yield Result(f"{unit.name} plugin check, command", command("plugin", "check", unit.name).seconds, "s")


def run() -> Iterator[Result]:
    plugins = Plugins.load()
    for name in SMALL:
        yield from unit_results(plugins.unit(name))
