"""A soft sensor in service."""

import math
from collections.abc import Sequence

import numpy as np

from oss_desktop import sdk
from oss_desktop.learning.soft_sensor import Limits
from oss_desktop.learning.soft_sensor.sensor import Sensor

TRAIL_POINTS = 24


class SensorTracker:
    def __init__(self, signals: sdk.Signals, limits: Limits, model: sdk.Model) -> None:
        self._signals, self._limits = signals, limits
        self._sensor = model.load(Sensor)
        self._target = self._sensor.inputs.target
        self._labels = np.array(self._sensor.inputs.labels(signals))
        self._unit = signal.unit if (signal := signals.find(self._target)) else ""
        self.learned = self._sensor.calibrator

    def learn(self, known: sdk.Known, changed: Sequence[sdk.Heat]) -> None:
        for heat in changed:
            for reading in heat.all(self._target):
                if heat.log[0].known_at <= reading.time - 1 <= known.now == heat.first_known(reading):
                    rows = self._rows(known, heat, [reading.time - 1])
                    error = reading.value - float(self._sensor.regression.predict(rows)[0])
                    self.learned = self.learned.after(error, self._sensor.spread(rows[0]))

    def advise(self, known: sdk.Known, heat: sdk.Heat, trying: sdk.Action | None) -> sdk.Advice:
        if heat.ended is not None:
            return sdk.Advice(abstained="This heat has ended.")
        for signal in self._signals.declared:
            if signal.essential and signal.name != self._target and not self._has(known, heat, signal):
                return sdk.Advice(abstained=f"{signal.title} is missing. Enter it, or check its source.")
        rows = self._rows(known, heat, [known.now])
        value = float(self._sensor.regression.predict(rows)[0])
        half = self.learned.half_width(self._sensor.spread(rows[0]))
        strange = sdk.listed(self._labels[self._sensor.regression.strange(rows[0])])
        excess = self._limits.excess(value)
        return sdk.Advice(
            (sdk.Prediction.around(self._target, value, half, self._unit, known.now),),
            reasons=("What a reading would show now.",),
            warnings=(f"Less sure than usual. Missing or unlike training: {strange}.",) if strange else (),
            margins={} if excess is None else {"limits": excess},
        )

    def display(self, known: sdk.Known, heat: sdk.Heat, advice: sdk.Advice) -> sdk.Display:
        low, high = self._limits.low, self._limits.high
        band = sdk.Target(self._target, -math.inf if low is None else low, math.inf if high is None else high)
        targets = () if low is None and high is None else (band,)
        if not advice.predictions:
            return sdk.Display(targets=targets)
        times = np.linspace(heat.log[0].known_at, known.now, TRAIL_POINTS)
        trail = self._sensor.regression.predict(self._rows(known, heat, times.tolist()))
        return sdk.Display(curves=(sdk.Curve(self._target, "Estimate", times, trail),), targets=targets)

    def _rows(self, known: sdk.Known, heat: sdk.Heat, times: Sequence[float]) -> sdk.Floats:
        earlier = [
            other for other in known.heats.values() if (other.opened, other.id) < (heat.opened, heat.id)
        ]
        earlier.sort(key=lambda other: (other.opened, other.id))
        return np.array([self._sensor.inputs.row(heat, earlier, known.tags, time) for time in times])

    @staticmethod
    def _has(known: sdk.Known, heat: sdk.Heat, signal: sdk.Signal) -> bool:
        if not signal.plantwide:
            return bool(heat.all(signal.name))
        return bool(np.isfinite(known.tags.at(known.tags.names(signal.name), known.now, sdk.HOUR_S)).any())
