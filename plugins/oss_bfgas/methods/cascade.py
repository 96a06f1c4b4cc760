"""The paper's arrangement: a recurrent network for each quantity, that for coke oven gas fed by another's."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from oss_bfgas import gaps
from oss_bfgas.frame import Frame
from oss_bfgas.signals import NCV, SCHEDULE
from oss_desktop.learning.reservoir import Readout, Reservoir
from oss_desktop.sdk import HOUR_S, MINUTE_S, Floats

NCV_AHEAD = "forecast of the calorific value"
BLOCK_S = 5 * MINUTE_S  # what lies ahead is fed in as means over blocks of this length
WASHOUT_S = 4 * HOUR_S
SETTLING_S = HOUR_S
LARGEST_INPUT = 10.0  # standard deviations


@dataclass(frozen=True, eq=False)
class Echo:
    reservoir: Reservoir
    readout: Readout

    def states(self, inputs: np.ndarray, start: np.ndarray | None = None) -> np.ndarray:
        return self.reservoir.states(inputs, start)

    def outputs(self, states: np.ndarray) -> np.ndarray:
        return self.readout(states)


@dataclass(frozen=True, eq=False)
class Lstm:
    """One LSTM layer with torch's order of gates, then dense layers. It runs without torch."""

    feed: Readout
    loop: np.ndarray
    dense: tuple[Readout, ...]

    def states(self, inputs: np.ndarray, start: np.ndarray | None = None) -> np.ndarray:
        """The output and the memory of the cells, side by side, after each row."""
        cells = len(self.loop)
        states = np.empty((len(inputs), 2 * cells), np.float32)
        output, memory = np.split(np.zeros(2 * cells, np.float32) if start is None else start, 2)
        halves = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), cells)  # a sigmoid is a shifted tanh
        for step, drive in enumerate(self.feed(inputs)):
            gates = np.tanh((drive + output @ self.loop) * halves) * halves + (1 - halves)
            admit, keep, news, show = gates.reshape(4, cells)
            states[step, cells:] = memory = keep * memory + admit * news
            states[step, :cells] = output = show * np.tanh(memory)
        return states

    def outputs(self, states: np.ndarray) -> np.ndarray:
        values = states[:, : len(self.loop)]
        for layer in self.dense[:-1]:
            values = layer(values).clip(0)
        return self.dense[-1](values)


@dataclass(frozen=True, eq=False)
class Standard:
    """Takes a variable to zero mean and unit deviation. A missing value becomes its mean."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, values: Floats) -> Standard:
        known = values[~np.isnan(values)]
        return cls(float(known.mean()), float(known.std()) or 1.0) if len(known) else cls(0.0, 1.0)

    def __call__(self, values: Floats) -> np.ndarray:
        """A variable of many columns weighs no more than a few of one."""
        scaled = gaps.or_else((values - self.mean) / self.deviation).clip(-LARGEST_INPUT, LARGEST_INPUT)
        return (scaled / values.shape[1] ** 0.25).astype(np.float32)

    def undone(self, values: np.ndarray) -> Floats:
        return values.astype(float) * self.deviation + self.mean


@dataclass(frozen=True, eq=False)
class Network:
    variables: dict[str, Standard]
    target: Standard
    core: Echo | Lstm


@dataclass(frozen=True, eq=False)
class Carried:
    """Each network's state after the step at `time`."""

    time: float
    states: dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Cascade:
    networks: dict[str, Network]

    def run(
        self, frame: Frame, first: int, starts: Mapping[str, np.ndarray]
    ) -> tuple[dict[str, Floats], Carried]:
        """The forecasts from every step from `first` on."""
        steps = np.arange(first, len(frame))
        wanted = {name for network in self.networks.values() for name in network.variables} - {NCV_AHEAD}
        columns = {name: variable(frame, name, steps) for name in wanted}
        forecasts, ends = {}, {}
        for name, network in self.networks.items():
            inputs = np.hstack([standard(columns[each]) for each, standard in network.variables.items()])
            states = network.core.states(inputs, starts.get(name))
            forecasts[name], ends[name] = (
                network.target.undone(network.core.outputs(states)),
                states[-1].copy(),
            )
            if name == NCV:
                columns[NCV_AHEAD] = in_blocks(frame, forecasts[name])
        return forecasts, Carried(frame.end, ends)

    def fully_fed(self, frame: Frame) -> list[str]:
        """The networks whose inputs have all been there lately. The others are running on guesses."""
        lost = set(frame.lost_schedules)
        gappy = np.isnan(frame.bridged[:, -frame.layout.steps(SETTLING_S) :]).any(axis=1)
        lost.update(frame.layout.names[row] for row in np.flatnonzero(gappy))
        if NCV in self.networks and lost & self.networks[NCV].variables.keys():
            lost.add(NCV_AHEAD)
        return [name for name, network in self.networks.items() if not lost & network.variables.keys()]

    def resumed(self, frame: Frame, carried: Carried | None) -> tuple[dict[str, Floats], Carried | None]:
        """The forecast from the last step: on from the carried state, or else from rest after a washout."""
        count, starts = frame.layout.steps(WASHOUT_S), {}
        if carried and 0 < (since := round((frame.end - carried.time) / frame.layout.step_s)) <= count:
            count, starts = since, carried.states
        forecasts, carried = self.run(frame, len(frame) - count, starts)
        return {name: forecast[-1].copy() for name, forecast in forecasts.items()}, carried


def variable(frame: Frame, name: str, steps: np.ndarray) -> Floats:
    """A measurement now, in one column; or a schedule over the horizon, in several."""
    if name.startswith(SCHEDULE):
        return in_blocks(frame, frame.planned(name, steps, frame.layout.horizons))
    return frame.start_of_forecast(name, steps)[:, None]


def in_blocks(frame: Frame, ahead: Floats) -> Floats:
    starts = np.arange(0, ahead.shape[1], frame.layout.steps(BLOCK_S))
    return np.add.reduceat(ahead, starts, axis=1) / np.diff(starts, append=ahead.shape[1])
