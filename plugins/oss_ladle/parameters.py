"""What every method trains, and what goes on adapting while a station runs."""

from dataclasses import dataclass

from oss_desktop.learning.boosting import Trees
from oss_desktop.learning.intervals import Calibrator
from oss_ladle.balance import Balance
from oss_ladle.cooling import Cooling
from oss_ladle.ledger import Ledger
from oss_ladle.metamodel import Metamodel
from oss_ladle.state import Section
from oss_ladle.transport import Line, Timing


@dataclass(frozen=True, eq=False)
class Transport:
    timing: Timing
    drops: Cooling | Metamodel | Line
    errors: Calibrator


@dataclass(frozen=True, eq=False)
class Parameters:
    """Unless it `follows` the heat balance, a model takes the last reading for the temperature.

    `transport` is None if the history had too few temperatures from the caster.
    """

    balance: Balance
    follows: bool
    residual: Trees | None
    errors: Calibrator
    transport: Transport | None
    section: Section


@dataclass(eq=False)
class Learned:
    """`taught` has, for recent heats, the times of the last probe and caster reading learned from.

    `drift` is the °C by which recent probes have been above their estimates.
    """

    errors: Calibrator
    transport: Transport | None
    ledger: Ledger
    taught: dict[str, tuple[float, float]]
    drift: float = 0.0
