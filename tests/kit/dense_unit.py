"""A small unit with 130 dense tags: each batch's purity follows the mean of three of them."""

import ctypes
import os
import time
from dataclasses import dataclass, replace

import numpy as np

from oss_desktop import sdk
from oss_desktop.learning.intervals import Calibrator

TAGS = [f"tag.T{number}" for number in range(130)]
BATCH_S = 1800.0


class DenseSettings(sdk.Settings):
    size_t: float = 10.0
    limit: float = 60.0


@dataclass(frozen=True)
class Weights:
    weights: sdk.Floats
    calibrator: Calibrator


def twin(simulation):
    random = np.random.default_rng(simulation.seed)
    times = simulation.start + 60 * np.arange(1, simulation.size * 30 + 1)
    values = np.repeat(random.normal(size=(130, simulation.size)), 30, axis=1)
    values += random.normal(0, 0.1, values.shape)
    samples = []
    for number in range(simulation.size):
        heat, end = str(simulation.first_heat + number), simulation.start + (number + 1) * BATCH_S
        purity = (
            50 + 3 * values[:3, number * 30 : number * 30 + 30].mean(axis=1).sum() + random.normal(0, 0.5)
        )
        samples += [
            sdk.Sample.of(end, heat, "start", 1),
            sdk.Sample.of(end + 60, heat, "purity", purity, end + 600),
        ]
    tags = {name: sdk.Series.of(times, column) for name, column in zip(TAGS, values, strict=True)}
    return sdk.History(sdk.History.of(samples).rows, tags)


def inputs(tags, ends):
    means = tags.window(TAGS, np.subtract(ends, BATCH_S), ends).mean
    return np.column_stack([np.nan_to_num(means), np.ones(len(means))])


def train(job, columns=slice(None)):
    heats = [heat for heat in job.heats if heat.latest("purity")]
    rows = np.zeros((len(heats), 131))
    rows[:, columns] = inputs(job.tags, [heat.opened for heat in heats])[:, columns]
    purity = np.array([heat.value("purity") for heat in heats])
    cut = len(heats) * 3 // 4
    weights = np.linalg.lstsq(rows[:cut], purity[:cut])[0]
    return sdk.Fit(Weights(weights, Calibrator.of(purity[cut:] - rows[cut:] @ weights)))


class Tracker:
    def __init__(self, settings, model):
        self.settings, self.model = settings, model.load(Weights)
        self.learned = self.model.calibrator

    def predict(self, known, heat):
        return float(inputs(known.tags, [heat.opened])[0] @ self.model.weights)

    def learn(self, known, changed):
        for heat in changed:
            if (result := heat.latest("purity")) and result.known_at == known.now:
                self.learned = self.learned.after(result.value - self.predict(known, heat))

    def advise(self, known, heat, trying):
        value, half = self.predict(known, heat), self.learned.half_width()
        return sdk.Advice(
            (sdk.Prediction("purity", value, value - half, value + half, "%"),),
            sdk.Action("wait", 1, "min") if heat.all("flux") else trying or sdk.Action("flux", 5, "kg"),
            margins={"high": (heat.value("purity") or value) - self.settings.limit},
        )

    def display(self, known, heat, advice):
        return sdk.Display()


UNIT = sdk.Unit(
    name="dense",
    title="Dense",
    api=1,
    signals=sdk.Signals(
        sdk.Signal("tag.", "Tag", sdk.Kind.STATE, low=-50, high=50, plantwide=True),
        sdk.Signal("start", "Start", sdk.Kind.EVENT),
        sdk.Signal("grade", "Grade", sdk.Kind.STATE, form="text"),
        sdk.Signal("flux", "Flux", sdk.Kind.EVENT, "kg", 0, 100),
        sdk.Signal("purity", "Purity", sdk.Kind.READING, "%", 1, 100, essential=True),
        sdk.Signal("done", "Done", sdk.Kind.EVENT, ends_heat=True),
    ),
    methods=(
        sdk.Method("default", "Least squares", lambda job: train(job, [0, 1, 2, 3, 130])),
        sdk.Method("baseline", "Mean", lambda job: train(job, [130])),
    ),
    tracker=Tracker,
    checks=lambda review: [sdk.Check(review.start, "purity", s.value) for s in review.heat.all("purity")],
    outcome=lambda review: sdk.Outcome("made", True, kpis={"purity": review.heat.value("purity") or 0}),
    trends=(
        sdk.Trend("purity", "Purity", "%", ("purity",), ("flux",)),
        sdk.Trend("tags", "Tags", "", ("tag.T0",)),
    ),
    settings=DenseSettings,
    bound_settings=("size_t",),
    kpis=(sdk.Kpi("purity", "Purity", "%"),),
    alarms=(sdk.Alarm("high", "Purity is high", "Check the feed.", deadband=2, on_delay_s=0),),
    doses={"flux": ("flux",)},
    twin=twin,
    twin_size=160,
    period_s=900,
    memory_s=2 * sdk.HOUR_S,
)


class Raising(Tracker):
    def learn(self, known, changed):
        raise ZeroDivisionError("a fault in the plugin")


class Hanging(Tracker):
    def advise(self, known, heat, trying):
        time.sleep(3600)


def variant(name, **changes):
    """A plugin object for a unit like this one."""

    class Plugin:
        @sdk.hookimpl
        def oss_unit(self):
            return replace(UNIT, name=name, **changes)

    return Plugin()


dense = variant("dense")
raising = variant("raising", tracker=Raising)
hanging = variant("hanging", tracker=Hanging)
future = variant("future", api=99)


class Spinning(Tracker):
    def advise(self, known, heat, trying):
        while True:
            pass


class Freezing(Tracker):
    def advise(self, known, heat, trying):
        ctypes.PyDLL(None).sleep(3600)  # keeps the interpreter's lock


spinning = variant("spinning", tracker=Spinning)
freezing = variant("freezing", tracker=Freezing)


class Pace(sdk.Settings):
    per_s: int = 20
    per_heat: int = 20


class Ticking:
    """A live source: a tag at each tick, and a heat every so many. It is down while a file `down` exists."""

    def __init__(self, connection):
        self.flag = connection.home / "down"
        self.pace = connection.options
        self.count = int(time.time() * self.pace.per_s)

    def drain(self):
        rate, length = self.pace.per_s, self.pace.per_heat
        first, self.count = self.count, int(time.time() * rate)
        samples = []
        for tick in range(first, self.count):
            heat, step = divmod(tick, length)
            samples.append(sdk.Sample.of(tick / rate, "", "tag.T0", tick % 7 / 7))
            if step in (0, length // 2):
                samples.append(
                    sdk.Sample.of(
                        tick / rate, str(heat), *(("purity", 48 + tick % 9) if step else ("start", 1))
                    )
                )
        return sdk.History.of(samples)

    def health(self):
        return sdk.Health(False, "The cable is out. Plug it in.") if self.flag.exists() else sdk.Health(True)

    def publish(self, heat, advice):
        self.flag.with_name(f"published by {os.getpid()}").write_text(str(advice and advice.action))

    def close(self):
        pass


@sdk.hookimpl
def oss_source():
    return sdk.SourceKind("ticking", "Ticking", Pace, Ticking)
