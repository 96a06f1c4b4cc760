"""How much to heat and when to leave, so that the ladle reaches the caster on target."""

from dataclasses import dataclass
from functools import cached_property

from oss_desktop.sdk import HOUR_S, MINUTE_S, Action
from oss_ladle.course import MIXING_S
from oss_ladle.forecast import Journey
from oss_ladle.limits import allowed_mwh
from oss_ladle.settings import LadleSettings

CLOSE_ENOUGH = 0.3  # of the allowed miss: nearer than this, trimming costs more than it gains
TRIM_S = 8 * MINUTE_S  # the time before leaving that is kept for a probe and a last trim
EARLIEST_HEATING_S = 45 * MINUTE_S  # before leaving; any sooner holds superheat for nothing

MEASURE, DEPART = Action("measure"), Action("depart")


@dataclass(frozen=True)
class Step:
    action: Action
    reason: str
    leaves: float
    then: tuple[Action, ...] = ()


class Plan:
    """For a ladle that is still at the furnace. `short` is how far below target it would arrive."""

    def __init__(self, journey: Journey, target: float, settings: LadleSettings) -> None:
        self.journey, self.target, self.settings = journey, target, settings
        self.estimate, self.now = journey.estimate, journey.now
        self.power_mw = self.estimate.model.balance.power_mw
        self.short = self._short(journey.leaves)

    def _short(self, leaves: float, mwh: float = 0.0) -> float:
        return self.target - self.journey.arrival(leaves, mwh)[0]

    def leaves_after(self, mwh: float) -> float:
        busy = mwh / self.power_mw * HOUR_S + MIXING_S if mwh > 0 else 0.0
        return max(self.journey.leaves, self.now + busy)

    @cached_property
    def needed_mwh(self) -> float:
        """Heating takes time and a hotter ladle loses more, so the first guess is corrected once."""
        if self.short <= 0:
            return 0.0
        mwh = self.short / self.estimate.gain
        return max(mwh + self._short(self.leaves_after(mwh), mwh) / self.estimate.gain, 0.0)

    @property
    def departure_temperature(self) -> float:
        leaves, mwh = self.leaves_after(self.needed_mwh), self.needed_mwh
        return self.estimate.value(leaves) + (mwh * self.estimate.gain if mwh else self.short)

    @property
    def short_at_best(self) -> float:
        """How far below target it arrives with the arc on until the latest departure."""
        mwh = max(self.journey.latest - self.now, 0.0) / HOUR_S * self.power_mw
        room = self.settings.highest_temperature_c - self.estimate.value(self.now)
        return self.short - max(min(mwh * self.estimate.gain, room), 0.0)

    def step(self, must_measure: str | None) -> Step:
        course, leaves = self.estimate.course, self.journey.leaves
        if course.arcing:
            if self.needed_mwh < 0.01:
                return Step(
                    Action.wait(MIXING_S), "Stop the arc: the steel is hot enough.", leaves, (MEASURE,)
                )
            reason = f"The arc is on, with {self.needed_mwh:.2f} MWh to go."
            return Step(Action.wait(self.needed_mwh / self.power_mw * HOUR_S), reason, leaves, (MEASURE,))
        probed = course.disturbed <= self.estimate.last.time and not self.estimate.unmeasured
        if not probed and (mixing := course.disturbed + MIXING_S - self.now) > 0:
            return Step(Action.wait(mixing), "The bath is still mixing.", leaves)
        if must_measure:
            return Step(MEASURE, must_measure, leaves)
        step = self._by_temperature()
        trimming = step.action.name == "heat" and self.short < 2 * self.settings.window_c
        leaving = step.action == DEPART or leaves - self.now <= TRIM_S
        if not probed and (trimming or (leaving and step.action.name != "heat")):
            return Step(MEASURE, "The steel has not been probed since the arc or an addition.", step.leaves)
        return step

    def _by_temperature(self) -> Step:
        journey, now, window = self.journey, self.now, self.settings.window_c
        leaves, close = journey.leaves, CLOSE_ENOUGH * window
        may_leave = journey.planned - now <= journey.transport.timing.longest_min * MINUTE_S
        if may_leave and abs(self.short if leaves == now else self._short(now)) <= close:
            return Step(DEPART, "Leaving now, it arrives on target.", now)
        in_time = self.leaves_after(self.needed_mwh) <= journey.latest
        if close < self.short <= window and leaves - now > TRIM_S + MINUTE_S:
            reason = f"It would arrive {self.short:.0f} °C cold, which is best trimmed just before it leaves."
            return Step(Action.wait(leaves - now - TRIM_S), reason, leaves, (MEASURE,))
        if self.short > (close if in_time else window):
            return self._heat()
        if leaves - now > TRIM_S + MINUTE_S:
            return Step(
                Action.wait(leaves - now - TRIM_S), "It needs no heat, and it is too early to leave.", leaves
            )
        if leaves - now > MINUTE_S / 2:
            return Step(
                Action.wait(leaves - now),
                "It needs no heat, and it is too early to leave.",
                leaves,
                (DEPART,),
            )
        if self.short < -close and (spare := journey.latest - now) > MINUTE_S / 2:
            relief = self._short(journey.latest) - self.short
            if relief > 0.5:
                seconds = spare * min(-self.short / relief, 1.0)
                reason = (
                    f"It would arrive {-self.short:.0f} °C hot, and it cools faster here than on the way."
                )
                return Step(Action.wait(seconds), reason, now + seconds, (DEPART,))
        side = "cold" if self.short > 0 else "hot"
        return Step(DEPART, f"It is time to leave. It arrives {abs(self.short):.0f} °C {side}.", now)

    def _heat(self) -> Step:
        leaves, needed = self.leaves_after(self.needed_mwh), self.needed_mwh
        reason = f"Without heat it arrives {self.short:.0f} °C cold."
        mwh = allowed_mwh(needed, self.estimate, self.settings)
        early = leaves - self.now - needed / self.power_mw * HOUR_S - EARLIEST_HEATING_S
        spare_c = self.estimate.value(self.now) - self.target
        if early > MINUTE_S and spare_c > 4 * self.settings.window_c:
            seconds = min(early, self.settings.oldest_probe_min * MINUTE_S, spare_c / 2 * MINUTE_S)
            return Step(Action.wait(seconds), "The caster is far off: heat later.", leaves, (MEASURE,))
        if mwh >= min(needed / 2, 0.1) and mwh > 0:
            return Step(Action("heat", mwh, "MWh"), reason, leaves, (MEASURE, DEPART))
        reason += " No more heat is allowed now."
        if (spare := self.journey.latest - self.now) > MINUTE_S:
            return Step(Action.wait(min(spare, TRIM_S / 2)), reason, leaves)
        return Step(DEPART, reason, self.now)
