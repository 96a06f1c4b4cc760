"""Turns a raw heat into the paper's episode: one state for each action, and the state it ended in."""

from typing import NamedTuple

from oss_casob import physics
from oss_casob.composition import Content, shortfalls
from oss_casob.methods.mdp import GOOD, State, action_of, composition_code, state_of
from oss_casob.treatment import Dose, Treatment
from oss_desktop.sdk import MINUTE_S

USUAL_OXYGEN_PPM = 5.18
OUTLIER_K = 150.0
WITHIN_AN_INSTANT = {"reheat": 0, "aluminium": 1, "alloy": 2, "scrap": 3}


class Episode(NamedTuple):
    """There is one more state than actions."""

    states: list[State]
    actions: list[int]


class _Bath:
    """The last measurements, moved on by the consequences of each action since."""

    def __init__(self, treatment: Treatment, target_c: float, cooling_k_per_min: float) -> None:
        self.treatment, self.target_c, self.cooling_k_per_min = treatment, target_c, cooling_k_per_min
        self.time, self.celsius = treatment.probes[0]
        self.oxygen_ppm = treatment.oxygen_ppm[0].value if treatment.oxygen_ppm else USUAL_OXYGEN_PPM
        first = {
            name: Content(lab[0].value, True) for name, lab in treatment.analyses.items() if name != "Al"
        }
        self.composition = composition_code(shortfalls(first, treatment.limits).values())

    def state(self) -> State:
        waiting_min = ((self.treatment.departure or self.time) - self.time) / MINUTE_S
        difference = self.celsius - self.cooling_k_per_min * waiting_min - self.target_c
        treatment = self.treatment
        return state_of(treatment.mass_t, self.oxygen_ppm, difference, self.composition, treatment.group)

    def take(self, dose: Dose) -> None:
        kg_t = dose.kg / self.treatment.mass_t
        if dose.kind == "reheat":
            self.celsius += kg_t * physics.REHEAT_K_PER_KG_T
        elif dose.kind == "scrap":
            self.celsius -= kg_t * physics.SCRAP_K_PER_KG_T
        elif dose.kind == "alloy":
            self.celsius -= kg_t * dose.chill
            self.composition = GOOD
        else:
            percent = physics.equilibrium_aluminium_percent(self.oxygen_ppm, self.celsius)
            added = kg_t * physics.PERCENT_PER_KG_T * physics.RECOVERY["Al"]
            self.oxygen_ppm *= (percent / (percent + added)) ** (2 / 3)


def episode(treatment: Treatment, cooling_k_per_min: float = 0.0) -> Episode | None:
    """None for a heat that cleaning drops. Doses of one kind between two probes are one action.

    With a cooling rate, each temperature difference allows for the wait until departure.
    """
    target_c = treatment.target_c
    if target_c is None or any(abs(probe.value - target_c) > OUTLIER_K for probe in treatment.probes):
        return None
    bath = _Bath(treatment, target_c, cooling_k_per_min)
    oxygen = dict(treatment.oxygen_ppm)
    doses = sorted(
        (dose for dose in treatment.doses if dose.kind in WITHIN_AN_INSTANT),
        key=lambda dose: (dose.time, WITHIN_AN_INSTANT[dose.kind]),
    )
    found = Episode([], [])
    ends = [*(probe.time for probe in treatment.probes[1:]), float("inf")]
    for (time, celsius), end in zip(treatment.probes, ends, strict=True):
        bath.time, bath.celsius = time, celsius
        earlier = [at for at in oxygen if abs(at - time) <= MINUTE_S]
        bath.oxygen_ppm = oxygen[earlier[-1]] if earlier else bath.oxygen_ppm
        by_kind: dict[str, list[Dose]] = {}
        for dose in doses:
            if time <= dose.time < end:
                by_kind.setdefault(dose.kind, []).append(dose)
        for kind, same in by_kind.items():
            found.states.append(bath.state())
            found.actions.append(action_of(kind, sum(dose.kg for dose in same)))
            for dose in same:
                bath.take(dose)
    if any(dose.time < treatment.probes[0].time and dose.kind == "alloy" for dose in doses):
        return None
    found.states.append(bath.state())
    return found
