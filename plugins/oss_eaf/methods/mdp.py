"""The paper's decision process: 405 states, 12 actions for each size of heat, and the rewards."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from oss_desktop.learning.qlearning import NO_ACTION, Ints, Mask
from oss_desktop.sdk import Floats
from oss_eaf.parameters import Agent
from oss_eaf.physics import Amount
from oss_eaf.settings import Grade
from oss_eaf.stages import Melt

# A letter each for C, P, S, H and O: Exceeded far, Lightly exceeded, Target, Close, Far.
STATES = tuple("".join(letters) for letters in product("ELTCF", *["TCF"] * 4))
SIZES = ("medium", "large")
MEDIUM, LARGE = 0, 1
LARGE_FROM_KG = 6000.0
MASSES_KG = ((4000.0, 5600.0), (LARGE_FROM_KG, 8000.0))
ACTIONS_NM3 = np.array(
    [
        (2, 4, 8, 10, 20, 30, 35, 40, 45, 50, 55, 60),
        (3, 6, 12, 15, 30, 45, 50, 60, 65, 75, 80, 90),  # the paper's, scaled from 4.8 t to 7 t
    ],
    float,
)
MOST_BLOWS = 6
ON_AIM, UNDER_AIM, NOT_THERE, OVERBLOWN = 10.0, 0.0, -10.0, -50.0
WORST_RETURN = (MOST_BLOWS - 1) * NOT_THERE + OVERBLOWN

# Where "far" begins, against the limits of G22Mn7. Other grades keep the distances and the ratios.
CARBON_FAR_ABOVE = 0.35 - 0.235
FAR_RATIO = {"P": 0.03 / 0.0219, "S": 0.0125 / 0.01, "O": 0.25 / 0.1}


def size_of(mass_kg: float) -> int:
    return LARGE if mass_kg >= LARGE_FROM_KG else MEDIUM


def state_of(analysis: Mapping[str, Amount], grade: Grade) -> Ints:
    """Hydrogen's F is "not measured" (NaN), which is how every heat starts; any measured excess is C."""
    carbon = np.asarray(analysis["C"])
    state = (carbon >= grade.carbon_overblown).astype(np.int64) + (carbon >= grade.carbon_low)
    state = state + (carbon > grade.carbon_high) + (carbon >= round(grade.carbon_high + CARBON_FAR_ABOVE, 9))
    for element, limit in grade.maxima.items():
        value = np.asarray(analysis[element])
        if element == "H":
            state = 3 * state + (value > limit) + 2 * np.isnan(value)
        else:
            state = 3 * state + (value > limit) + (value >= round(limit * FAR_RATIO[element], 9))
    return state


def analysis_of(melt: Melt, usual: Mapping[str, float]) -> dict[str, float]:
    """Missing contents take the history's means. Carbon never does, and hydrogen stays unknown."""
    return {**usual, "H": np.nan, **melt.analysis, "C": melt.carbon}


def action_of(nm3: float, size: int) -> int:
    """The nearest action; halfway rounds down."""
    return int(np.abs(ACTIONS_NM3[size] - nm3).argmin())


def is_final(state: Ints) -> Mask:
    """At or below aim no more oxygen may be blown, whatever the other elements are."""
    return state < STATES.index("CTTTT")


def reward_of(state: Ints) -> Floats:
    """Hydrogen that was never measured is not held against a heat."""
    return _REWARDS[state]


def advised_nm3(agent: Agent, melt: Melt, grade: Grade) -> float | None:
    size = size_of(melt.mass_kg)
    action = int(agent.tables[size].best(state_of(analysis_of(melt, agent.usual), grade)))
    return None if action == NO_ACTION else float(ACTIONS_NM3[size, action])


_SUCCESSES = {"TTTTT": ON_AIM, "TTTFT": ON_AIM, "LTTTT": UNDER_AIM, "LTTFT": UNDER_AIM}
_REWARDS = np.array([OVERBLOWN if name[0] == "E" else _SUCCESSES.get(name, NOT_THERE) for name in STATES])
