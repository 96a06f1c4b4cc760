"""Finds spikes and frozen instruments, from earlier samples alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oss_bfgas import gaps
from oss_bfgas.signals import ANALYSER, BLAST, FLOW, HOLDER, PRESSURE, QUANTITIES, STOVE_BFG, STOVE_COG
from oss_desktop.sdk import MINUTE_S, Floats

WATCHED = (*QUANTITIES, *ANALYSER, BLAST, PRESSURE, HOLDER)
NEVER_STEADY = (FLOW, *ANALYSER, HOLDER)
INSTRUMENT = dict.fromkeys(ANALYSER, "analyser") | dict.fromkeys((STOVE_BFG, STOVE_COG), "stoves")
JUMP = 2.5  # times the jump that one sample in a hundred makes
HOLDER_JUMP = 8.0  # in a stop, the level moves several times faster than on any ordinary day
LONGEST_SPIKE_S = 2 * MINUTE_S
SHORTEST_FREEZE_S = 8 * MINUTE_S
SHORTEST_FREEZE_STEPS = 5
HOLDER_FREEZE_S = 30 * MINUTE_S
HOLDER_ENDS = 0.1  # of its range: a full or empty holder does stand still


@dataclass(frozen=True, eq=False)
class Screen:
    """For each signal, the jump that is too large and the number of equal samples that is too many.

    Equal samples count only above the first row of `moving` and below the second.
    """

    jump: Floats
    repeats: Floats
    moving: Floats

    @classmethod
    def fit(cls, names: Sequence[str], raw: Floats, step_s: float) -> Screen:
        jumps = _jumps(raw)
        jump, repeats = np.full((2, len(names)), np.inf)
        moving = np.array([[0], [np.inf]]).repeat(len(names), axis=1)
        for row, name in enumerate(names):
            if name in WATCHED and (jumps[row] > 0).any():
                jump[row] = (HOLDER_JUMP if name == HOLDER else JUMP) * gaps.typical_size(jumps[row], 0.99)
            if name in NEVER_STEADY:
                lengths = np.diff(np.flatnonzero(np.diff(raw[row][~np.isnan(raw[row])])))
                usual = gaps.typical_size(lengths.astype(float), 0.95)
                shortest_s = HOLDER_FREEZE_S if name == HOLDER else SHORTEST_FREEZE_S
                repeats[row] = max(SHORTEST_FREEZE_STEPS, shortest_s / step_s, 3 * usual)
            if name == HOLDER:
                ends = np.nanquantile(raw[row], [0.001, 0.999])
                moving[:, row] = np.interp([HOLDER_ENDS, 1 - HOLDER_ENDS], [0, 1], ends)
        return cls(jump, repeats, moving)

    def faults(self, names: Sequence[str], raw: Floats, step_s: float) -> tuple[np.ndarray, np.ndarray]:
        """Where the spikes are, and where an instrument is frozen."""
        spikes, frozen = np.zeros((2, *raw.shape), bool)
        rows = [row for row, name in enumerate(names) if name in WATCHED]
        for row in rows:
            if self.repeats[row] < np.inf:
                frozen[row, _repeating(raw[row], self.repeats[row], *self.moving[:, row])] = True
        jumped = _jumps(raw[rows]) > self.jump[rows, None]
        instruments = np.array([INSTRUMENT.get(names[row], names[row]) for row in rows])
        longest = max(int(LONGEST_SPIKE_S / step_s), 1)
        for row, step in zip(*np.divmod(np.flatnonzero(jumped), jumped.shape[1]), strict=True):
            # A jump that lasts, or that a second instrument sees, is the furnace.
            lasting = jumped[row, max(step - longest, 0) : step].all()
            seconded = jumped[instruments != instruments[row], max(step - 1, 0) : step + 1].any()
            spikes[rows[row], step] = not (lasting or seconded)
        return spikes, frozen


def _jumps(raw: Floats) -> Floats:
    """How far each sample is from the median of the three before it."""
    latest, _ = gaps.held(raw)
    first, second, third = latest[:, :-3], latest[:, 1:-2], latest[:, 2:-1]
    middle = np.maximum(np.minimum(first, second), np.minimum(np.maximum(first, second), third))
    jumps = np.zeros(raw.shape)
    jumps[:, 3:] = np.abs(raw[:, 3:] - middle)
    return jumps


def _repeating(raw: Floats, repeats: float, low: float, high: float) -> np.ndarray:
    """The steps that end a run of that many equal samples between `low` and `high`."""
    steps = np.flatnonzero(~np.isnan(raw))
    values, back = raw[steps], math.ceil(repeats) - 1
    changes = np.append(0, (values[1:] != values[:-1]).cumsum())
    ends = steps[np.flatnonzero(changes[back:] == changes[:-back]) + back]
    return ends[(low < raw[ends]) & (raw[ends] < high)]
