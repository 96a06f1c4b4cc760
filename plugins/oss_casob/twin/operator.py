"""The twin's operator: rules of thumb, round amounts, and now and then a slip."""

from random import Random

from oss_casob import physics
from oss_casob.twin.bay import Bay
from oss_desktop.sdk import MINUTE_S


def operate(bay: Bay, random: Random) -> None:
    cooling = (bay.ladle.constants.cooling_k_per_min + 0.15) * random.gauss(1, 0.1)  # from experience
    celsius, _ = _good_probe(bay)
    probed = bay.now
    bay.wait((bay.analysis_due - bay.now) / MINUTE_S)
    alloys = _alloys(bay, random)
    chill_k = sum(kg * bay.settings.materials[name].chill for name, kg in alloys.items()) / bay.ladle.mass_t
    excess = celsius - cooling * (bay.departure - probed) / MINUTE_S - chill_k - bay.target_c
    reheated = excess < -1
    if reheated:
        _reheat(bay, 4 - excess, random)
        bay.wait(2)
    aluminium = _aluminium_kg(bay, bay.analysis["Al"], random)
    scrap = _scrap_kg(bay, excess - 5, random) if excess > 9 else 0.0
    if alloys or aluminium or scrap:
        bay.add(aluminium, scrap, alloys)
    bay.wait(3)
    checks = (random.uniform(14, 18),) * (random.random() < 0.5) + (random.uniform(6, 10),)
    for minutes_left in checks:
        if bay.left_min < 4:
            break
        bay.wait(bay.left_min - minutes_left)
        celsius, ppm = _good_probe(bay)
        excess = celsius - cooling * bay.left_min - bay.target_c
        probed_al = physics.equilibrium_aluminium_percent(ppm / bay.ladle.constants.oxygen_factor, celsius)
        aluminium = _aluminium_kg(bay, probed_al + 0.003, random)
        scrap = _scrap_kg(bay, excess, random) if excess > 4 else 0.0
        if excess < -5 and not bay.alloyed_at:
            _reheat(bay, -excess, random)
            bay.wait(2)
        elif aluminium or scrap:
            bay.add(aluminium, scrap)
            bay.wait(2)
    bay.wait(bay.left_min + (random.uniform(1, 4) if random.random() < 0.04 else 0))


def _good_probe(bay: Bay) -> tuple[float, float]:
    while not (reading := bay.measure())[0]:
        pass
    return reading


def _reheat(bay: Bay, rise_k: float, random: Random) -> None:
    kg = max(round(rise_k / physics.REHEAT_K_PER_KG_T * bay.ladle.mass_t * random.gauss(1, 0.12), -1), 10)
    bay.reheat(kg, round(kg * physics.OXYGEN_NM3_PER_KG_AL, 1))


def _scrap_kg(bay: Bay, fall_k: float, random: Random) -> float:
    return 50.0 * max(
        round(fall_k / physics.SCRAP_K_PER_KG_T * bay.ladle.mass_t * random.gauss(1, 0.15) / 50), 1
    )


def _aluminium_kg(bay: Bay, percent: float, random: Random) -> float:
    low, high = bay.limits["Al"]
    short = (low + high) / 2 - percent
    kg = (
        short / physics.PERCENT_PER_KG_T / physics.RECOVERY["Al"] * bay.ladle.mass_t * random.gauss(1.1, 0.25)
    )
    return max(round(kg, -1), 5.0) if short > 0.005 else 0.0


def _alloys(bay: Bay, random: Random) -> dict[str, float]:
    """An element at a time, mostly from its richest material, heedless of what else that carries."""
    alloys: dict[str, float] = {}
    materials = bay.settings.materials
    for element, (low, high) in bay.limits.items():
        percent = bay.analysis[element]
        carriers = [name for name, material in materials.items() if material.content.get(element, 0) > 10]
        if element == "Al" or not low or not carriers or percent > low + 0.15 * (high - low):
            continue
        name = max(carriers, key=lambda carrier: materials[carrier].content[element])
        if element in ("Mn", "Cr") and bay.analysis["C"] < bay.limits.get("C", (0.0,))[0]:
            name = random.choice(carriers)  # with carbon low, the cheaper grades will do
        gain = materials[name].content[element] * physics.RECOVERY.get(element, physics.USUAL_RECOVERY)
        kg = ((low + high) / 2 - percent) * 1000 / gain * bay.ladle.mass_t * random.gauss(1, 0.12)
        if kg >= 1 and random.random() > 0.005:
            alloys[name] = alloys.get(name, 0.0) + round(kg)
    return alloys
