"""What a trained model of any of the three methods holds."""

from dataclasses import dataclass

from oss_desktop.learning.qlearning import QTable
from oss_eaf.methods.forecast import Forecaster, Learned


@dataclass(frozen=True)
class Scope:
    """The heats that training covered."""

    lightest_kg: float
    heaviest_kg: float
    highest_carbon: float


@dataclass(frozen=True, eq=False)
class Agent:
    """For one grade, a table for medium heats and one for large ones.

    `usual` stands in for a missing P, S or O. `seen` identifies the real heats that were learned from.
    """

    tables: tuple[QTable, ...]
    usual: dict[str, float]
    seen: tuple[int, ...]
    grade: str


@dataclass(frozen=True, eq=False)
class Parameters:
    """The dose comes from `agent`, from `fixed_nm3` (first blow, later blows), or else by risk."""

    forecaster: Forecaster
    learned: Learned
    scope: Scope
    fixed_nm3: tuple[float, float] | None = None
    agent: Agent | None = None
