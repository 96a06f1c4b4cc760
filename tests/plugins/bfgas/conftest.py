from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from oss_bfgas import oss_unit
from oss_desktop.sdk import DAY_S, History, Model, Simulation, Station, Training
from oss_desktop.sdk.plain import to_plain

UNIT = oss_unit()
QUICK = {"default": {"trees": 10, "origins": 1000}}


def twin(days, seed=0, plant=0, advisor=None):
    return UNIT.twin(Simulation(UNIT.settings(), days, seed, plant, advisor=advisor))


def fit(history, method="default", settings=None, storage=None, **options):
    chosen = UNIT.method(method)
    options = chosen.options(**QUICK.get(method, {}) | options)
    job = Training(history, UNIT.signals, UNIT.settings(**settings or {}), options, storage=storage)
    result = chosen.train(job)
    model = Model(UNIT.name, method, to_plain(result.parameters), result.inferred, figures=result.figures)
    return Model.from_content(model.content, "The model")


def fed(model, history, now, **settings):
    station = Station(UNIT, model, settings)
    station.update(history.between(now - DAY_S / 4, now))
    return station


def altered(history, name, start, end, change):
    """The history with `change` applied to one signal's values after `start` and up to `end`."""
    series = history.tags[name]
    value, span = series.value.copy(), (start < series.time) & (series.time <= end)
    value[span] = change(value[span])
    return replace(history, tags={**history.tags, name: series._replace(value=value)})


def only(history, *names, every=1):
    return History(tags={name: history.tags[name].take(slice(None, None, every)) for name in names})


def forecast(advice, name):
    """Rows of value, low and high."""
    return np.array([p[1:4] for p in advice.predictions if p.name == name]).T


@pytest.fixture(scope="session")
def gas():
    """The unit, and the ways in which these tests drive it."""
    tools = {tool.__name__: tool for tool in (twin, fit, fed, altered, only, forecast)}
    return SimpleNamespace(unit=UNIT, **tools)


@pytest.fixture(scope="session")
def earlier():
    return twin(6, seed=1)


@pytest.fixture(scope="session")
def model(earlier):
    return fit(earlier)


@pytest.fixture(scope="session")
def later():
    return twin(1, seed=3)


@pytest.fixture(scope="session")
def calm(model, later):
    """A moment with nothing wrong and no change of wind."""
    for now in later.start + 3600.0 * np.arange(6, 22):
        flow = later.tags["bfg_flow"].between(now - 7200, now + 7200).value
        if len(flow) == 240 and np.ptp(flow) < 0.12 * flow.mean():
            advice = fed(model, later, now).advise("", now)
            if advice.action and not advice.warnings:
                return float(now)
    raise AssertionError("the twin's day has no calm hours")
