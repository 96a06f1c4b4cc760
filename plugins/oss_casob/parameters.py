"""What a CAS-OB model holds."""

from dataclasses import dataclass, field

from oss_casob.balances import OxygenProbe
from oss_casob.filtering import Law
from oss_desktop.learning.intervals import Calibrator


@dataclass(frozen=True, eq=False)
class Plant:
    """How a station's steel answers to time and doses. `recovery` and `burnt` override the textbook's."""

    temperature: Law
    aluminium: Law
    mixing_tau_min: float = 1.0
    oxygen_probe: OxygenProbe = field(default_factory=OxygenProbe)
    recovery: dict[str, float] = field(default_factory=dict)
    burnt: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Widths:
    """The calibration of the two intervals, which goes on while the station runs."""

    temperature: Calibrator
    aluminium: Calibrator


@dataclass(frozen=True, eq=False)
class Parameters:
    plant: Plant
    widths: Widths
