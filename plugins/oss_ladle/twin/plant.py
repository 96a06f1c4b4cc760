"""The constants of a simulated steelworks, which no model is told."""

from dataclasses import dataclass

import numpy as np

from oss_ladle.settings import LadleSettings

GRADES = (
    "B500SP",
    "S235JR",
    "S355J2",
    "B500B",
    "C45E",
    "30MnB4",
    "16MnCrS5",
    "STRETCH500",
    "42CrMo4",
    "C70D",
)
CHILLS_C_PER_KG_PER_T = {"lime": 2.2, "FeMn": 2.0, "FeSi": -0.3, "SiMn": 1.5, "carbon": 4.5, "CaSi wire": 2.8}
USUAL_KG_PER_T = {"lime": 4.0, "FeMn": 2.0, "FeSi": 1.0, "SiMn": 2.0, "carbon": 0.4, "CaSi wire": 0.6}
LADLES = 6


@dataclass(frozen=True)
class Grade:
    """Grades differ in their slag, in how well it covers the steel, and in their tundish practice."""

    name: str
    share: float
    target_c: float
    slag_factor: float
    open_share: float
    tundish_c: float


@dataclass(frozen=True)
class Plant:
    """Open and stirred steel are shares of the surface. `wear` is each ladle's share of lining left."""

    grades: tuple[Grade, ...]
    wear: tuple[float, ...]
    chills: dict[str, float]
    conductivity_factor: float
    efficiency: float
    power_mw: float
    stirred_share: float
    probe_error_c: float
    caster_error_c: float
    way_min: float

    @classmethod
    def of(cls, seed: int, settings: LadleSettings) -> Plant:
        random = np.random.default_rng([seed, 7])
        shares = 1 / np.arange(1, len(GRADES) + 1) ** 1.2
        tundish_c = random.uniform(10, 22)
        grades = tuple(
            Grade(
                name,
                float(share),
                round(random.uniform(1520, 1560)),
                random.uniform(0.7, 1.3),
                random.uniform(0.0, 0.25),
                tundish_c + random.normal(0, 2),
            )
            for name, share in zip(GRADES, shares / shares.sum(), strict=True)
        )
        return cls(
            grades=grades,
            wear=tuple(random.uniform(0.6, 1.05, LADLES)),
            chills={
                name: chill * random.uniform(0.75, 1.25) for name, chill in CHILLS_C_PER_KG_PER_T.items()
            },
            conductivity_factor=random.uniform(0.6, 1.2),
            efficiency=random.uniform(0.45, 0.7),
            power_mw=settings.arc_power_mw * random.uniform(0.9, 1.25),
            stirred_share=random.uniform(0.15, 0.45),
            probe_error_c=random.uniform(1.8, 3.0),
            caster_error_c=random.uniform(1.2, 2.0),
            way_min=random.uniform(22, 32),
        )
