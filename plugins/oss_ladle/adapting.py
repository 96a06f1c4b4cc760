"""What a running station learns from each probe and each arrival at the caster."""

from dataclasses import replace
from itertools import takewhile

from oss_desktop.sdk import MINUTE_S, Heat, Sample
from oss_ladle.cooling import Cooling
from oss_ladle.course import course_of
from oss_ladle.forecast import Estimate, Journey, foretold
from oss_ladle.parameters import Learned, Parameters
from oss_ladle.transport import LONGEST_WAY_MIN

MOST_TAUGHT = 2000
DRIFT_RATE, DRIFT_C = 0.008, 4.0
WILD_WIDTHS, WILD_C = 5.0, 40.0  # beyond both, the probe was false and says nothing of the intervals
TEACHING = frozenset({"temperature", "caster_temperature", "departed", "ladle_id"})


def learn_from(heat: Heat, now: float, model: Parameters, learned: Learned, travel_min: float) -> None:
    """Changes `learned` by the heat's news of this instant. Each reading teaches once."""
    news = takewhile(lambda sample: sample.known_at == now, reversed(heat.log))
    if TEACHING.isdisjoint(sample.signal for sample in news):
        return
    probed, arrived = learned.taught.pop(heat.id, (0.0, 0.0))
    probes, arrivals = heat.all("temperature"), heat.all("caster_temperature")
    if probes and probes[-1].time > probed:
        probed = probes[-1].time
        if len(probes) > 1:
            _learn_probe(heat, probes[-1], model, learned)
    if arrivals and arrived < heat.opened:
        arrived = arrivals[0].time
        _learn_arrival(heat, arrivals[0], model, learned, travel_min)
    learned.taught[heat.id] = probed, arrived
    if len(learned.taught) > MOST_TAUGHT:
        del learned.taught[next(iter(learned.taught))]
    learned.ledger.note(heat)


def _learn_probe(heat: Heat, probe: Sample, model: Parameters, learned: Learned) -> None:
    course = course_of(heat, learned.ledger).before(probe.time)
    if estimate := foretold(model, course, probe.time, learned.drift):
        error, spread = probe.value - estimate.value(probe.time), estimate.spread(probe.time)
        if abs(error) <= max(WILD_WIDTHS * learned.errors.half_width(spread), WILD_C):
            learned.errors = learned.errors.after(error, spread)
            learned.drift = _bounded(learned.drift + DRIFT_RATE * _bounded(error))


def _bounded(degrees: float) -> float:
    return min(max(degrees, -DRIFT_C), DRIFT_C)


def _learn_arrival(
    heat: Heat, arrival: Sample, model: Parameters, learned: Learned, travel_min: float
) -> None:
    course, transport = course_of(heat, learned.ledger), learned.transport
    if not (transport and course.probes) or course.departed is None or arrival.time <= course.departed:
        return
    estimate = Estimate(model, course, course.departed, learned.drift, ahead=False)
    trip = estimate.trip(course.departed)
    minutes = (arrival.time - trip.start) / MINUTE_S
    if not estimate.usable or not 0 < minutes < LONGEST_WAY_MIN:
        return
    plans = tuple(sample for sample in heat.log if sample.signal == "casting_time")
    then = Heat(heat.id, plans).as_of(course.departed)
    value, spread = Journey(estimate, transport, then, course.departed, travel_min).arrival(course.departed)
    drops = transport.drops
    if isinstance(drops, Cooling):
        drops = drops.after(trip, minutes, trip.temperature - arrival.value)
    learned.transport = replace(
        transport, drops=drops, errors=transport.errors.after(arrival.value - value, spread)
    )
