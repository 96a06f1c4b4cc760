"""The paper's 2,520 states, 28 actions and rewards."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

LOW_MASS_BELOW_T = 110.0
OXYGEN_EDGES_PPM = (1, 2, 3.5, 5, 7, 10)
SHORTFALL_EDGES_PERCENT = (0.03, 0.1, 0.25)
COMPOSITIONS = ("Good", "Very close", "Close", "Far", "Very far")
GOOD, CLOSE = 0, 2
STATES = 2 * 7 * 9 * 5 * 4

REHEAT_KG = tuple(range(10, 151, 10))
ALUMINIUM_KG = (5, *range(10, 101, 10))
ACTIONS = (
    *(("reheat", kg) for kg in REHEAT_KG),
    *(("aluminium", kg) for kg in ALUMINIUM_KG),
    ("scrap", 0),
    ("alloy", 0),
)
WRONG_COMPOSITION = -100.0
TEMPERATURE_REWARDS = {-3: -80, -2: -60, -1: -10, 0: 100, 1: 60, 2: -30, 3: -50, 4: -60, 5: -70}
OXYGEN_PENALTIES = (0, 0, 0, 4, 12, 25, 50)


class State(NamedTuple):
    high_mass: int
    oxygen: int
    difference: int
    composition: int
    group: int

    @property
    def number(self) -> int:
        cell = (self.high_mass * 7 + self.oxygen) * 9 + self.difference + 3
        return (cell * 5 + self.composition) * 4 + self.group - 1

    @classmethod
    def numbered(cls, number: int) -> State:
        return cls(number // 1260, number // 180 % 7, number // 20 % 9 - 3, number // 4 % 5, number % 4 + 1)


def state_of(mass_t: float, oxygen_ppm: float, difference_k: float, composition: int, group: int) -> State:
    oxygen = bisect_right(OXYGEN_EDGES_PPM, oxygen_ppm)
    return State(int(mass_t >= LOW_MASS_BELOW_T), oxygen, difference_code(difference_k), composition, group)


def difference_code(measured_less_target_k: float) -> int:
    if measured_less_target_k <= 2:
        return bisect_right((-20, -10, -2), measured_less_target_k) - 3
    return 1 + bisect_right((10, 20, 30, 40), measured_less_target_k)


def composition_code(shortfalls_percent: Iterable[float]) -> int:
    total = sum(shortfalls_percent)
    return 1 + bisect_right(SHORTFALL_EDGES_PERCENT, total) if total else GOOD


def action_of(kind: str, kg: float) -> int:
    """Amounts go to the nearest ten, which closes the gaps between the paper's bins."""
    tens = max(math.floor(kg / 10 + 0.5), 1)
    if kind == "reheat":
        return min(tens, len(REHEAT_KG)) - 1
    if kind == "aluminium":
        return len(REHEAT_KG) + (0 if kg < 6 else min(tens, len(ALUMINIUM_KG) - 1))
    return ACTIONS.index((kind, 0))


def action_title(action: int) -> str:
    kind, kg = ACTIONS[action]
    return f"{kind} {kg} kg" if kg else kind


def end_reward(state: State) -> float:
    """Every state can be an end. Slightly hot is next best to on target."""
    if state.composition != GOOD:
        return WRONG_COMPOSITION
    return max(TEMPERATURE_REWARDS[state.difference] - OXYGEN_PENALTIES[state.oxygen], WRONG_COMPOSITION + 5)


def step_reward(reached: State, penalty: float) -> float:
    """Each action costs a little, and more if it leaves the steel cold."""
    return -penalty * (1 + max(-reached.difference, 0))
