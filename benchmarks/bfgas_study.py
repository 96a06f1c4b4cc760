"""`python -m benchmarks.bfgas_study [SEED]`: the gas unit's methods and set point on 30 simulated days."""

import sys
from collections.abc import Sequence

import numpy as np

from oss_bfgas import oss_unit
from oss_bfgas.frame import Frame
from oss_bfgas.methods.pages import nrmse_percent, skill
from oss_bfgas.parameters import Parameters
from oss_bfgas.signals import FLARE, HOLDER, QUANTITIES, SHORTFALL, title
from oss_desktop.sdk import DAY_S, HOUR_S, History, Model, Simulation, Station, Tags, Training
from oss_desktop.sdk.plain import to_plain
from oss_desktop.training.replay import Question, answers
from oss_desktop.training.twins import simulate

UNIT = oss_unit()
DAYS = 30
OPTIONS = {
    "baseline": {},
    "lstm": {"trials": 3},
    "paper": {"trials": 25, "sensitivity": False},
    "default": {},
}


def trained(name: str, history: History) -> Model:
    """On the first half, as in the paper."""
    method, half = UNIT.method(name), history.between(until=history.start + DAYS / 2 * DAY_S - 1)
    fit = method.train(Training(half, UNIT.signals, UNIT.settings(), method.options(**OPTIONS[name])))
    return Model(UNIT.name, name, to_plain(fit.parameters), fit.inferred)


def scores(model: Model, history: History) -> list[str]:
    """NRMSE, skill and coverage of a station that is asked every half hour of the second half."""
    layout, tags = model.load(Parameters).layout, Tags(history.tags, UNIT.signals)
    frame = Frame.read(layout, tags, history.end, history.end - history.start)
    first = history.start + DAYS / 2 * DAY_S + 2 * HOUR_S
    origins = np.flatnonzero((frame.times >= first) & (frame.times % 1800 == 0) & np.isfinite(frame[HOLDER]))
    questions = [Question(time, "") for time in frame.times[origins]]
    said = [advice for _, advice in answers(Station(UNIT, model), history.between(first - DAY_S), questions)]
    cells = []
    for name in (*QUANTITIES, HOLDER):
        bands = [[p[1:4] for p in advice.predictions if p.name == name] for advice in said]
        value, low, high = np.array(bands).transpose(2, 0, 1)
        measured, start = frame.ahead(name, origins), frame.start_of_forecast(name, origins)
        covered = ((low <= measured) & (measured <= high))[np.isfinite(measured)].mean()
        cells.append(
            f"{nrmse_percent(value, measured):.2f} / {skill(value, measured, start):.3f} / {covered:.2f}"
        )
    return cells


def losses(model: Model | None, seed: int) -> list[str]:
    history = simulate(UNIT, Simulation(UNIT.settings(), DAYS, seed, advisor=model and Station(UNIT, model)))
    return [f"{history.tags[name].value.sum() / 60 / DAYS:,.0f}" for name in (FLARE, SHORTFALL)]


def show(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main(seed: int, methods: Sequence[str] = tuple(OPTIONS)) -> None:
    history = simulate(UNIT, Simulation(UNIT.settings(), DAYS, seed))
    show("NRMSE % / skill / coverage", *map(title, (*QUANTITIES, HOLDER)))
    for name in methods:
        model = trained(name, history)
        show(name, *scores(model, history))
    show("30 other days, Nm³ a day", "Flared", "Short")
    show("Level-only rule", *losses(None, seed + 100))
    show(f"Set point of {model.method}", *losses(model, seed + 100))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 0)
