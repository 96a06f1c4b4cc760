"""A simulated furnace: its constants, its charges, its lance and its laboratory."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from oss_eaf.physics import Amount, Bath, Kinetics

# Mean and standard deviation of the first analysis (%), from Table 6 of the paper.
FIRST_ANALYSIS = {
    "C": (0.8536, 0.1579),
    "Si": (0.1225, 0.0839),
    "Mn": (0.8603, 0.1988),
    "Al": (0.2557, 0.1714),
    "Cr": (0.1222, 0.0517),
    "P": (0.0206, 0.007),
    "S": (0.0084, 0.0025),
    "O": (0.0246, 0.0199),
}
BLOWING_FROM = (1532.0, 30.0)  # °C
LAB_ERROR = {"Si": 0.004, "Mn": 0.01, "Cr": 0.004, "P": 0.0005, "S": 0.0003, "H": 0.3, "O": 0.012}


@dataclass(frozen=True)
class Furnace:
    """Scatters are standard deviations, as shares unless they name a unit."""

    kinetics: Kinetics = field(default_factory=Kinetics)
    charge: Mapping[str, tuple[float, float]] = field(default_factory=lambda: FIRST_ANALYSIS)
    heat_scatter: float = 0.025
    blow_scatter: float = 0.012
    weighing_scatter: float = 0.012
    carbon_error_percent: float = 0.003
    probe_error_k: float = 5.0
    lance_wear: float = 0.08  # the efficiency lost over a lance's life
    lance_life_heats: int = 90
    real_aluminium: float = 0.04  # the rest of a sample's aluminium is the wire that killed it

    @classmethod
    def of(cls, plant: int) -> Furnace:
        """Plant 0 is like the paper's foundry. Any other number draws a different furnace."""
        if plant == 0:
            return cls()
        between = np.random.default_rng([plant, 0]).uniform
        kinetics = Kinetics(
            efficiency=between(0.75, 1.0),
            critical_carbon=between(0.15, 0.32),
            knee_sharpness=between(1.5, 8),
            silicon_priority=between(0.5, 0.95),
            manganese_rate=between(0.015, 0.05),
            loss_k_per_min=between(3, 9),
        )
        return cls(
            kinetics,
            heat_scatter=between(0.015, 0.04),
            carbon_error_percent=between(0.002, 0.004),
            lance_wear=between(0.02, 0.15),
            lance_life_heats=int(between(40, 200)),
            real_aluminium=between(0, 0.4),
        )

    def charges(self, rng: np.random.Generator, mass_kg: Amount) -> Bath:
        """Melted baths of about the weighed masses, hot enough to blow."""
        shape = np.shape(mass_kg) or None
        content = {name: _positive(rng, *normal, shape) for name, normal in self.charge.items()}
        content["Al"] = content["Al"] * self.real_aluminium
        return Bath(
            mass_kg=mass_kg * rng.normal(1, self.weighing_scatter, shape),
            temperature=rng.normal(*BLOWING_FROM, shape),
            H=_positive(rng, 7.5, 1.5, shape),
            lime_kg=rng.uniform(12, 18, shape),
            **content,
        )

    def lance(self, heat_number: int) -> float:
        """It wears from heat to heat, until it is replaced."""
        return 1 + self.lance_wear * (0.5 - heat_number % self.lance_life_heats / self.lance_life_heats)

    def analysis(self, rng: np.random.Generator, bath: Bath) -> dict[str, Amount]:
        """What the laboratory reports of a sample."""
        shape = np.shape(bath.C) or None
        errors = {"C": self.carbon_error_percent * np.hypot(1, bath.C / 0.3), **LAB_ERROR}
        found = {name: np.abs(rng.normal(getattr(bath, name), sd, shape)) for name, sd in errors.items()}
        wire = _positive(rng, *FIRST_ANALYSIS["Al"], shape) * (1 - self.real_aluminium)
        return found | {"Al": bath.Al + wire}


def _positive(
    rng: np.random.Generator, mean: float, deviation: float, shape: tuple[int, ...] | None
) -> Amount:
    """A normal distribution truncated at zero."""
    values = np.asarray(rng.normal(mean, deviation, shape))
    while (low := values <= 0).any():
        values = np.where(low, rng.normal(max(mean, 1e-6), deviation, shape), values)
    return values[()]
