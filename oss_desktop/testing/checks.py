"""The conformance tests. Each takes a `Bench`, and fails with what to change."""

import gc
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from types import ModuleType

import numpy as np

from oss_desktop.engine.plugins import Plugins, describe
from oss_desktop.sdk import HOUR_S, History, Model, Station
from oss_desktop.sdk.guards import IMPOSSIBLE
from oss_desktop.testing import damage
from oss_desktop.testing.bench import Bench, Nonconformance, require, require_same
from oss_desktop.training.scoring import all_checked, replayed, reviews
lazy from oss_desktop.testing.views import exercise_view

LAPS = 12
LARGEST_GROWTH_BYTES = 50_000  # a calibrator's window may still be filling

CHECKS: dict[str, Callable[[Bench], None]] = {}


def check(function: Callable[[Bench], None]) -> Callable[[Bench], None]:
    CHECKS[function.__name__] = function
    return function


def results(bench: Bench) -> Iterator[tuple[str, str | None]]:
    """Each check's title, and what is wrong. If no model can be trained, that is the only result."""
    for name, run in {"trains": lambda bench: bench.model.content, **CHECKS}.items():
        problem = None
        try:
            run(bench)
        except Nonconformance as error:
            problem = str(error)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            frame = next((f for f in reversed(frames) if not _is_library(f.filename)), frames[-1])
            problem = f"{describe(error)}, at {frame.filename} line {frame.lineno}."
        yield name.replace("_", " "), problem
        if problem and name == "trains":
            return


def _is_library(file: str) -> bool:
    return not {"oss_desktop", "numpy", "pandas", "pydantic", "scipy", "sklearn"}.isdisjoint(Path(file).parts)


@check
def predicts_and_is_scored(bench: Bench) -> None:
    station = bench.station()
    heats = replayed(station, bench.history, reviews(bench.unit, station.settings, bench.history))
    require(
        any(checked.prediction for checked in all_checked(heats)),
        "No check found its prediction. Give `Check` the name and `for_time` that `advise` uses.",
    )
    declared = {kpi.name for kpi in bench.unit.kpis}
    for review in heats:
        unknown = bench.unit.outcome(review).kpis.keys() - declared
        require(not unknown, f"The outcome has the figures {sorted(unknown)}. Declare them in `kpis`.")


@check
def is_causal(bench: Bench) -> None:
    for position in range(2, len(bench.questions), 7):
        question = bench.questions[position]
        require_same(
            bench.ask(bench.history.between(until=question.time), questions=[question]),
            [bench.expected[position]],
            "An answer changed when later data and earlier questions were left out. "
            "Use only `known` and `heat`, and change nothing in `advise`.",
        )


@check
def ignores_batch_splits(bench: Bench) -> None:
    random, station, found = np.random.default_rng(0), bench.station(), []
    for question in bench.questions:
        batch = bench.history.between(station.latest, question.time)
        cuts = np.sort(random.uniform(batch.start, batch.end, 5)).tolist() if batch else []
        for part in (batch.between(*span) for span in pairwise([-np.inf, *cuts, np.inf])):
            last = int(part.rows.known_at.searchsorted(part.end)) + 1  # splits the last instant too
            station.update(History(part.rows.take(slice(last)), part.tags))
            station.update(History(part.rows.take(slice(last, None))))
        found.append(station.advise(question.heat, question.time))
    require_same(found, bench.expected, "Smaller batches gave other advice. Keep all state in `learned`.")


@check
def ignores_order_and_repeats(bench: Bench) -> None:
    require_same(
        bench.ask(damage.shuffled_and_repeated(bench.history, np.random.default_rng(0))),
        bench.expected,
        "Repeated or reordered rows gave other advice. Read `heat.samples` and settled tags, not the log.",
    )


@check
def seeks_as_it_plays(bench: Bench) -> None:
    half = len(bench.questions) // 2
    station, restarted = bench.station(), bench.station()
    bench.ask(bench.history, station, bench.questions[:half])
    checkpoint, saved = station.checkpoint(), station.dump()
    bench.ask(bench.history, station, bench.questions[half:])
    station.restore(checkpoint)
    restarted.load(saved)
    for one in (station, restarted):
        require_same(
            bench.ask(bench.history, one, bench.questions[half:]),
            bench.expected[half:],
            "Going back to a checkpoint gave other advice. Keep everything that adapts in `learned`.",
        )


@check
def model_survives_its_file(bench: Bench) -> None:
    require_same(
        bench.ask(bench.history, Station(bench.unit, Model.from_content(bench.model.content, "The model"))),
        bench.expected,
        "The model gave other advice after saving. Make its parameters a dataclass of plain data.",
    )


@check
def copes_with_missing_signals(bench: Bench) -> None:
    for signal in bench.unit.signals.declared:
        _require_sound(bench, damage.without(bench.history, signal.name), f"without {signal.name}", step=4)
    nothing = bench.station().advise("no such heat", bench.history.end)
    require(nothing.abstained and not nothing.action, "An unknown heat must get a reason and no action.")


@check
def copes_with_bad_input(bench: Bench) -> None:
    for seed, share in enumerate((0.02, 0.1, 0.3)):
        history = damage.spoiled(bench.history, np.random.default_rng(seed), share)
        _require_sound(bench, history, "with lost, late, bad and wild samples")
        for review in reviews(bench.unit, bench.station().settings, history):
            list(bench.unit.checks(review))
            bench.unit.outcome(review)


def _require_sound(bench: Bench, history: History, when: str, step: int = 1) -> None:
    station = bench.station()
    for question in bench.questions[::step]:
        (advice,) = bench.ask(history, station, [question])
        require(
            advice.predictions or advice.action or advice.abstained,
            f"The advice {when} is empty. Say why in `abstained`.",
        )
        require(
            not (advice.abstained or "").startswith(IMPOSSIBLE),
            f"The advice {when} has a number that is not finite, an interval out of order or a dose that is "
            "not positive. Abstain instead.",
        )
        pickle.dumps(station.display(question.heat, question.time, advice))


@check
def keeps_memory_bounded(bench: Bench) -> None:
    """The same heats come round again and again; what the tracker holds must stop growing."""
    tracker, sizes = bench.unit.tracker(bench.station().settings, bench.model), []
    station = Station(replace(bench.unit, tracker=lambda *_: tracker), bench.model)
    history = bench.history.between(until=bench.history.start + (24 if bench.unit.has_heats else 4) * HOUR_S)
    for lap in range(LAPS):
        station.update(damage.moved(history, lap))
        sizes.append(_size(tracker, set()))
    growth = sizes[-1] - sizes[LAPS // 2]
    require(
        growth <= LARGEST_GROWTH_BYTES or growth < (sizes[LAPS // 2] - sizes[1]) / 2,
        f"The tracker keeps growing: by {growth:,} bytes in the last {LAPS // 2} laps of the same heats. "
        "Keep a window of fixed length, and drop what you hold on a heat once it has left `known.heats`.",
    )


def _size(value: object, seen: set[int]) -> int:
    """The bytes of the arrays, containers and attributes that a value holds."""
    if id(value) in seen or callable(value) or isinstance(value, ModuleType):
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return value.nbytes
    return sys.getsizeof(value) + sum(_size(part, seen) for part in gc.get_referents(value))


@check
def is_light_to_discover(bench: Bench) -> None:
    for plugin in (state.name for state in Plugins.load().states if state.unit == bench.unit.name):
        command = [sys.executable, "-P", str(Path(__file__).with_name("discovery.py")), plugin]
        heavy = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
        require(not heavy, f"Describing the unit imports {heavy}, which slows every start-up. Use `Lazy`.")


@check
def view_opens_and_closes(bench: Bench) -> None:
    exercise_view(bench)
