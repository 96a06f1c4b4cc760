"""Turns the gas network's samples into forecasts and an export set point."""

from collections.abc import Sequence

from oss_bfgas.dispatch import BLOCKS, path_with
from oss_bfgas.display import display_of
from oss_bfgas.frame import Frame, latest_time
from oss_bfgas.health import WARM_S
from oss_bfgas.holder import within
from oss_bfgas.learned import Learned
from oss_bfgas.limits import Limits
from oss_bfgas.outlook import Outlook
from oss_bfgas.parameters import Parameters
from oss_bfgas.set_point import with_set_point
from oss_bfgas.settings import HORIZON_S, LOOK_BACK_S, GasSettings
from oss_bfgas.signals import EXPORT, FLOW, HOLDER, STOVE_BFG, title
from oss_desktop.sdk import MINUTE_S, Action, Advice, Display, Heat, Known, Model

LONGEST_SILENCE_S = 10 * MINUTE_S  # beyond one sampling period


class GasTracker:
    def __init__(self, settings: GasSettings, model: Model) -> None:
        self._settings = settings
        self._model = model.load(Parameters)
        self._limits = Limits.of(settings) if HOLDER in self._model.bands else None
        self._last: tuple[object, Outlook] | None = None
        self._said: tuple[object, Advice] | None = None
        self.learned = Learned.of(self._model)

    def learn(self, known: Known, changed: Sequence[Heat]) -> None:
        outlook = self._outlook(known)
        if outlook and outlook.frame.end > self.learned.until:
            self.learned = self.learned.after(outlook.frame, self._model, outlook.issued)

    def advise(self, known: Known, heat: Heat, trying: Action | None) -> Advice:
        outlook = self._outlook(known)
        if outlook is None:
            return Advice(
                abstained="No gas data has come in the last two hours. Check the station's sources."
            )
        basis = outlook, self._reason_for_no_action(outlook, known.now), trying
        if self._said is None or self._said[0] != basis:
            self._said = basis, self._advice(*basis)
        return self._said[1]

    def display(self, known: Known, heat: Heat, advice: Advice) -> Display:
        outlook, units = self._outlook(known), self._settings.schedule_units
        if outlook is None:
            return Display()
        return display_of(known.now, advice, outlook, self._limits, self.learned.issued, units)

    def _advice(self, outlook: Outlook, abstained: str | None, trying: Action | None) -> Advice:
        values, course, limits = outlook.issued.values, outlook.course, self._limits
        if course and limits and trying and trying.amount is not None:
            exports = limits.reached([trying.amount] * BLOCKS, course.export_nm3_h)
            values = values | {HOLDER: within(course.level_nm3, path_with(exports, course), limits)}
        advice = Advice(
            outlook.predictions(values),
            abstained=abstained,
            warnings=outlook.health.warnings,
            margins={"frozen": 1.0 if "frozen" in outlook.health.doubts.values() else -1.0},
        )
        if abstained or course is None or limits is None:
            return advice
        return with_set_point(advice, course, limits, self._settings)

    def _outlook(self, known: Known) -> Outlook | None:
        """Worked out once for each new sample, however often the station is asked."""
        layout, end = self._model.layout, latest_time(known.tags)
        if end is None or known.now - end >= HORIZON_S:
            return None
        arrived = [
            its.known_at[: its.known_at.searchsorted(known.now, "right")]
            for its in known.tags.series.values()
        ]
        basis = self.learned, end, [(len(times), times[-1:].tolist()) for times in arrived]
        if self._last is None or self._last[0] != basis:
            frame = Frame.read(layout, known.tags, end, LOOK_BACK_S)
            self._last = basis, Outlook.of(frame, self._model, self._limits, self.learned)
        return self._last[1]

    def _reason_for_no_action(self, outlook: Outlook, now: float) -> str | None:
        frame, health = outlook.frame, outlook.health
        if (silent_s := now - frame.end) > LONGEST_SILENCE_S + frame.layout.step_s:
            return f"No gas data has come for {silent_s / MINUTE_S:.0f} minutes. Check the station's sources."
        if not outlook.issued.values.keys() - {HOLDER}:
            return (
                "There is no sound gas measurement. If the furnace is blowing, have its instruments checked."
            )
        if not health.is_warm:
            have, need = health.warm_s / MINUTE_S, WARM_S / MINUTE_S
            return f"Warming up: {have:.0f} of {need:.0f} minutes of data. The bands are wider until then."
        if self._limits is None:
            return "Forecasts only. For a set point, train on a history with the gas flow and holder_volume."
        for name in (name for name in (FLOW, HOLDER, STOVE_BFG, EXPORT) if name in frame.layout.names):
            frozen = health.doubts.get(name) == "frozen" and frame.age(name)[-1] > 0
            if frozen or frame.age(name)[-1] > frame.layout.steps(LONGEST_SILENCE_S):
                return (
                    f"{title(name)} is not being measured. Dispatch by hand, and have its instrument checked."
                )
            if health.doubts.get(name) == "unusual":
                return f"{title(name)} is far above anything in training. Check its meter and its unit."
        if outlook.balance is None:
            return "The holder has been at a limit for hours, which hides the draw on it. Dispatch by hand."
        return None
