"""The default policy: the sure part of each dose early, probes late, and a trim after the last probe."""

from oss_casob.dosing import alloy, aluminium_dose, temperature_dose
from oss_casob.limits import within_limits
from oss_casob.physics import REHEAT_K_PER_KG_T
from oss_casob.planner import MEASURE, Step, fits, probe_ready_at
from oss_casob.situation import Situation
from oss_desktop.sdk import MINUTE_S, Action

HELD_BACK_SIGMAS = 1.3  # of an early dose, so that scrap seldom has to undo a reheat or the reverse
HELD_BACK_ONCE_ALLOYED = 2.3  # as no reheat can undo the scrap then
LEAST_EARLY_K = 5.0
LEAST_TRIM_K = 0.8
SAFE_SIGMAS = 3.0
PROBE_GAP_MIN = 6.5
SLACK_MIN = 1.5  # probes and doses often take longer than the history's promptest
ON_COURSE_SIGMAS = 0.35
FRESH_MIN = 2.5
BLIND_AIM = 0.65  # of Al's range: it only fades, so an unknown fade leaves it low, not high
NOISY_SHARE = 1 / 3  # of the window: past this error, two probes together beat two apart


def choose(situation: Situation) -> Step | None:
    return _before_last_probe(situation) or _after_last_probe(situation)


def _before_last_probe(situation: Situation) -> Step | None:
    """None if no further probe is allowed, needed or in time."""
    settings, ready = situation.settings, probe_ready_at(situation)
    known_well = 4 * situation.excess_k.sigma < settings.window_k
    probes_left = situation.probes_left - _keeps_a_probe(situation)
    if probes_left <= 0 or known_well or not fits(situation, MEASURE, ready):
        return None
    if step := _early_dose(situation):
        after = situation.after(step.action)
        if probe_ready_at(after) <= _last_probe_at(after) + MINUTE_S / 2:
            return step
    last = _last_probe_at(situation)
    time, why = last, "A last probe, as late as still leaves time for a trim."
    if probes_left > 1:
        time = last - (probes_left - 1) * PROBE_GAP_MIN * MINUTE_S
        why = "A probe shows how fast this ladle cools and what the doses did."
        noisy = situation.plant.temperature.noise[0] > (NOISY_SHARE * settings.window_k) ** 2
        if noisy or time < max(ready - MINUTE_S, situation.probes[-1] + PROBE_GAP_MIN * MINUTE_S):
            time = last - (probes_left - 1) * (settings.probe_min + 1) * MINUTE_S
            why = "One of two late probes, which together say more than one."
    time = max(time, ready)
    if time > last + MINUTE_S / 2 and time - situation.probes[-1] < FRESH_MIN * MINUTE_S:
        return None
    return Step(time, MEASURE, why)


def _keeps_a_probe(situation: Situation) -> bool:
    """A heat that arrived on course needs no probe after an early dose, so that one is kept for a failure."""
    value, sigma = situation.on_arrival.estimate(situation.balances.temperature(situation.departure, ()))
    on_course = abs(value - situation.target_c) < ON_COURSE_SIGMAS * sigma
    none_failed = len(situation.treatment.attempts) == len(situation.treatment.probes)
    return situation.settings.most_probes > 2 and on_course and none_failed


def _last_probe_at(situation: Situation) -> float:
    """Leaves time for the trim, for the alloys if they are still due, and for Al if it may be."""
    settings, excess = situation.settings, situation.excess_k
    minutes = settings.addition_min
    if not situation.alloyed and (short_k := 1.5 * excess.sigma - excess.value) > 0:
        likely_k = min(short_k, max(-excess.value, 0) + 4)
        kg = likely_k / REHEAT_K_PER_KG_T * situation.treatment.mass_t
        minutes = max(minutes, situation.minutes_for(Action("reheat", kg)))
    top_up = bool(situation.treatment.oxygen_ppm) and _aluminium_margin(situation) < SAFE_SIGMAS
    further = bool(situation.mix) + top_up
    minutes += further * (settings.addition_min + settings.mixing_min / 2)
    return situation.departure - (settings.probe_min + minutes + settings.mixing_min + SLACK_MIN) * MINUTE_S


def _early_dose(situation: Situation) -> Step | None:
    excess, sigma = situation.excess_k
    sure_k = abs(excess) - (HELD_BACK_ONCE_ALLOYED if situation.alloyed else HELD_BACK_SIGMAS) * sigma
    if excess < 0 and sure_k >= LEAST_EARLY_K and (step := _temperature(situation, sure_k, early=True)):
        return step
    if excess > 2 * sigma and (step := _alloy(situation)):  # alloying rules out any later reheat
        return step
    if step := _aluminium(situation, early=True):
        return step
    if excess > 0 and sure_k >= LEAST_EARLY_K and not situation.awaits_lab:
        return _temperature(situation, -sure_k, early=True)
    return None


def _after_last_probe(situation: Situation) -> Step | None:
    excess, sigma = situation.excess_k
    window = situation.settings.window_k
    spare_k = min(max(window - SAFE_SIGMAS * sigma, 0.0), 1.5)  # a miss this small is not worth material
    trim = None
    if abs(excess) - spare_k >= LEAST_TRIM_K:
        trim = _temperature(situation, -excess + (spare_k if excess > 0 else -spare_k), early=False)
        if trim and abs(excess) < window and not fits(situation, trim.action, situation.now):
            trim = None
    if trim and trim.action.name == "reheat":
        return trim
    aluminium = _aluminium(situation, early=False)
    margin = _aluminium_margin(situation)
    if aluminium and margin > 0 and not fits(situation, aluminium.action, situation.now):
        aluminium = None
    return _alloy(situation) or (aluminium or trim if margin < 1.5 else trim or aluminium)


def _temperature(situation: Situation, change_k: float, early: bool) -> Step | None:
    dose = within_limits(situation, temperature_dose(situation, change_k))
    excess = situation.excess_k.value
    why = f"Left alone it would leave {abs(excess):.0f} °C too {'hot' if excess > 0 else 'cold'}."
    rest = " This is the sure part; the rest follows a probe." if early else ""
    return Step(situation.now, dose, why + rest) if dose else None


def _alloy(situation: Situation) -> Step | None:
    dose = alloy(situation)
    return (
        Step(situation.now, dose, "The cheapest mix that brings the low elements to their aims.")
        if dose
        else None
    )


def _aluminium_margin(situation: Situation) -> float:
    """How many standard deviations Al will be above its minimum."""
    limits, leaving = situation.treatment.limits.get("Al"), situation.leaving_aluminium
    return (leaving.value - limits.low) / leaving.sigma if limits and leaving else float("inf")


def _aluminium(situation: Situation, early: bool) -> Step | None:
    limits, leaving = situation.treatment.limits.get("Al"), situation.leaving_aluminium
    if limits is None or leaving is None or not limits.aim:
        return None
    low, high = limits.low + SAFE_SIGMAS * leaving.sigma, limits.high - SAFE_SIGMAS * leaving.sigma
    if low <= high:
        goal = min(max(limits.aim, low), high)
    else:  # Al cannot be taken out again, so with a probe to come it is better to be short
        probed = early and situation.treatment.oxygen_ppm
        goal = max(high, limits.low) if probed else limits.low + BLIND_AIM * (limits.high - limits.low)
    wanted = leaving.value < low or (early and leaving.value < (limits.low + limits.aim) / 2)
    if not wanted or goal - leaving.value < (0.004 if early else max(0.002, leaving.sigma / 2)):
        return None
    dose = within_limits(situation, aluminium_dose(situation, goal - leaving.value))
    why = f"Al would leave at {max(leaving.value, 0):.3f}%; its minimum is {limits.low:g}%."
    return Step(situation.now, dose, why) if dose else None
