"""Says what is wrong with the data now, and how much that widens the bands."""

from dataclasses import dataclass

import numpy as np

from oss_bfgas import gaps
from oss_bfgas.frame import BRIDGED_S, Frame
from oss_bfgas.settings import HORIZON_S
from oss_bfgas.signals import FLOW, HOLDER, NCV, OXYGEN, TAG, title
from oss_desktop.sdk import HOUR_S, MINUTE_S, Floats, listed

WARM_S = HOUR_S  # of data within the last two hours
LATE_S = 5 * MINUTE_S
SPIKE_SHOWN_S = 15 * MINUTE_S
FAR_ABOVE_TRAINING = 1.5
JOLT_STEPS = 2
COLD_WIDENING = 1.5
DOUBT_WIDENING = 1.15

SENTENCES = {
    "frozen": "Frozen, and not used: {}.",
    "spike": "A spike was left out: {}.",
    "missing": "Missing: {}.",
    "derived": "Worked out from the gas analysis while the meter is out: {}.",
    "unusual": "Far above anything in training: {}.",
}


@dataclass(frozen=True, eq=False)
class Health:
    """`doubts` has one of the words of `SENTENCES` for each signal that is not sound."""

    doubts: dict[str, str]
    warm_s: float

    @classmethod
    def of(cls, frame: Frame, highest: dict[str, float]) -> Health:
        layout = frame.layout
        doubts = {name: word for name in layout.names if (word := _doubt(frame, name, highest))}
        doubts |= dict.fromkeys(frame.lost_schedules, "missing")
        recent = [frame.latest(name)[-layout.steps(HORIZON_S) - 1 :] for name in layout.targets]
        return cls(doubts, float(np.isfinite(np.array(recent)).any(axis=0).sum() - 1) * layout.step_s)

    @property
    def is_warm(self) -> bool:
        return self.warm_s >= WARM_S

    @property
    def warnings(self) -> tuple[str, ...]:
        named = {
            word: [title(name) for name, its in self.doubts.items() if its == word] for word in SENTENCES
        }
        return tuple(SENTENCES[word].format(listed(names, 4)) for word, names in named.items() if names)

    def widened(self, frame: Frame, name: str, spread: Floats) -> Floats:
        """A forecast that sets out from an old value reaches that much further ahead."""
        horizons = frame.layout.horizons
        doubted = any(word != "spike" for word in self.doubts.values())
        factor = (1 if self.is_warm else COLD_WIDENING) * (DOUBT_WIDENING if doubted else 1)
        return spread * factor * np.sqrt(1 + frame.age(name)[-1] / horizons) + _jolt(frame, name)


def _jolt(frame: Frame, name: str) -> float:
    """A real jump as large as a spike. The model has hardly seen one, so it may stay or be undone."""
    screen, recent = frame.layout.screen, frame.latest(name)[-JOLT_STEPS - 1 :]
    jolt = float(np.abs(gaps.or_else(recent - recent[-1])).max())
    return jolt if screen and jolt > screen.jump[frame.layout.names.index(name)] else 0.0


def _doubt(frame: Frame, name: str, highest: dict[str, float]) -> str | None:
    layout, row = frame.layout, frame.layout.names.index(name)
    if name in (FLOW, NCV) and name not in layout.targets:
        return None
    late = layout.steps(BRIDGED_S if name == OXYGEN or name.startswith(TAG) else LATE_S) + 1
    if frame.frozen[row, -late:].any() and not frame.metered[row, -1]:
        return "frozen"
    if frame.age(name)[-1] >= late:
        return "missing"
    if frame.spikes[row, -layout.steps(SPIKE_SHOWN_S) :].any():
        return "spike"
    if name != HOLDER and frame[name][-1] > FAR_ABOVE_TRAINING * highest.get(name, np.inf):
        return "unusual"
    return "derived" if frame.metered[row].any() and not frame.metered[row, -late:].any() else None
