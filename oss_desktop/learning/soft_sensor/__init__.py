"""A whole unit from nothing but its signals and the reading to predict."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from pydantic import Field

from oss_desktop import sdk

PACKAGE = __name__
MOST_TRENDS = 3


class Limits(sdk.Settings):
    low: float | None = Field(default=None, title="Lowest acceptable value")
    high: float | None = Field(default=None, title="Highest acceptable value")

    def excess(self, value: float) -> float | None:
        """How far the value is outside the limits (negative: inside); None if there are none."""
        sides = [] if self.low is None else [self.low - value]
        return max(sides if self.high is None else [*sides, value - self.high], default=None)


def soft_sensor(
    name: str,
    title: str,
    signals: Sequence[sdk.Signal],
    target: str,
    *,
    api: int,
    twin: Callable[[sdk.Simulation], sdk.History] | None = None,
    view: Callable[[], Any] | None = None,
) -> sdk.Unit:
    """A unit that estimates what a reading of `target` would show now, from all the other signals."""
    declared = sdk.Signals(*signals)
    goal = declared.find(target)
    if goal is None or goal.kind is not sdk.Kind.READING or goal.plantwide or goal.form != "number":
        raise ValueError(f"the target {target!r} must be one of the signals: a numeric reading of a heat")
    marks = tuple(s.name for s in signals if s.kind is sdk.Kind.EVENT)
    others = [s for s in signals if s.name not in (target, *marks) and s.form == "number"][: MOST_TRENDS - 1]
    return sdk.Unit(
        name=name,
        title=title,
        api=api,
        signals=declared,
        methods=(
            sdk.Method("default", "Soft sensor", partial(sdk.Lazy(f"{PACKAGE}.fitting:fit_sensor"), target)),
            sdk.Method("baseline", "Last reading", partial(sdk.Lazy(f"{PACKAGE}.fitting:fit_last"), target)),
        ),
        tracker=partial(sdk.Lazy(f"{PACKAGE}.tracker:SensorTracker"), declared),
        checks=partial(_checks, target),
        outcome=partial(_outcome, target),
        trends=(
            sdk.Trend(target, goal.label(target), goal.unit, (target,), marks),
            *(sdk.Trend(s.name, s.title, s.unit, (s.name,)) for s in others),
        ),
        settings=Limits,
        kpis=(
            sdk.Kpi("last", f"Last {goal.label(target).lower()}", goal.unit),
            sdk.Kpi("within", "Ended within limits", "%", "higher"),
            sdk.Kpi("error", "Prediction error", goal.unit, "lower"),
        ),
        alarms=(
            sdk.Alarm("limits", f"{goal.label(target)} is outside its limits", "Measure it.", on_delay_s=60),
        ),
        twin=twin,
        view=view,
    )


def _checks(target: str, review: sdk.Review) -> Iterator[sdk.Check]:
    """A second before each reading, once the heat has begun."""
    for reading in review.heat.all(target):
        if reading.time - 1 >= review.heat.log[0].known_at:
            yield sdk.Check(reading.time - 1, target, reading.value)


def _outcome(target: str, review: sdk.Review) -> sdk.Outcome:
    last = review.heat.value(target)
    if last is None:
        return sdk.Outcome("Not measured", None)
    errors = [abs(p.value - one.check.measured) for one in review.checked if (p := one.prediction)]
    kpis = {"last": last} | ({"error": sum(errors) / len(errors)} if errors else {})
    excess = review.settings.excess(last)
    if excess is None:
        why = f"The last reading was {last:.4g}. No limits are set, so heats rank by their prediction error."
        return sdk.Outcome("Measured", None, max(errors, default=0.0), why, kpis)
    label = "Outside limits" if excess > 0 else "Within limits"
    why = f"The last reading was {last:.4g}: {label.lower()} by {abs(excess):.3g}."
    return sdk.Outcome(label, excess <= 0, excess, why, kpis | {"within": 100.0 * (excess <= 0)})
