"""Turns the gas network's samples into forecasts and an export set point."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oss_bfgas import dispatch
from oss_bfgas.display import display_of
from oss_bfgas.frame import BRIDGED_S, Frame, latest_time
from oss_bfgas.health import WARM_S
from oss_bfgas.holder import Balance, minutes_until, within
from oss_bfgas.limits import Limits
from oss_bfgas.outlook import Learned, Outlook, recalibrated
from oss_bfgas.parameters import Parameters
from oss_bfgas.settings import HORIZON_S, LOOK_BACK_S, GasSettings
from oss_bfgas.signals import EXPORT, FLOW, HOLDER, PER_HOUR, STOVE_BFG, title
from oss_desktop.sdk import MINUTE_S, Action, Advice, Display, Heat, Known, Model

SET_EXPORT = "set_export"
LONGEST_SILENCE_S = 10 * MINUTE_S  # beyond one sampling period


class GasTracker:
    def __init__(self, settings: GasSettings, model: Model) -> None:
        self._settings = settings
        self._model = model.load(Parameters)
        self._limits = Limits.of(settings) if HOLDER in self._model.bands else None
        self.learned = Learned({name: band.calibrators for name, band in self._model.bands.items()})

    def learn(self, known: Known, changed: Sequence[Heat]) -> None:
        end = latest_time(known.tags)
        if end is None or end <= self.learned.until:
            return
        outlook = self._outlook(known, end)
        waiting = (issued for issued in self.learned.issued if issued.origin + HORIZON_S > end - BRIDGED_S)
        calibrators = recalibrated(self.learned, outlook.frame)
        self.learned = Learned(calibrators, (*waiting, outlook.issued)[-8:], end, outlook.carried)

    def advise(self, known: Known, heat: Heat, trying: Action | None) -> Advice:
        end = latest_time(known.tags)
        if end is None or known.now - end >= HORIZON_S + self._model.layout.step_s:
            return Advice(
                abstained="No gas data has come for two hours or more. Check the station's sources."
            )
        outlook = self._outlook(known, end)
        values, balance, limits = outlook.issued.values, outlook.balance, self._limits
        if balance and limits and trying and trying.amount is not None:
            path = self._path_with(balance, np.full(dispatch.BLOCKS, trying.amount))
            values = values | {HOLDER: within(balance.level_nm3[0], path, limits)}
        advice = Advice(
            tuple(
                p for name, value in values.items() for p in outlook.predictions(name, value, self.learned)
            ),
            abstained=self._reason_for_no_action(outlook, known.now),
            warnings=outlook.health.warnings,
            margins={"frozen": 1.0 if "frozen" in outlook.health.doubts.values() else -1.0},
        )
        if advice.abstained or balance is None or limits is None:
            return advice
        return self._with_set_point(
            self._with_minutes(advice, outlook, balance, limits), outlook, balance, limits
        )

    def display(self, known: Known, heat: Heat, advice: Advice) -> Display:
        return display_of(known, advice, self._model, self._limits, self.learned.issued)

    def _outlook(self, known: Known, end: float) -> Outlook:
        frame = Frame.read(self._model.layout, known.tags, end, LOOK_BACK_S)
        return Outlook.of(frame, self._model, self._limits, self.learned.carried)

    def _reason_for_no_action(self, outlook: Outlook, now: float) -> str | None:
        frame, health = outlook.frame, outlook.health
        if (silent_s := now - frame.end) > LONGEST_SILENCE_S + frame.layout.step_s:
            return f"No gas data has come for {silent_s / MINUTE_S:.0f} minutes. Check the station's sources."
        if not outlook.issued.values.keys() - {HOLDER}:
            return (
                "There is no sound gas measurement. If the furnace is blowing, have its instruments checked."
            )
        if not health.is_warm:
            minutes = health.warm_s / MINUTE_S, WARM_S / MINUTE_S
            return "Warming up: {:.0f} of {:.0f} minutes of data. The bands are wider until then.".format(
                *minutes
            )
        if self._limits is None:
            return "Forecasts only. For a set point, train on a history with the gas flow and holder_volume."
        for name in (name for name in (FLOW, HOLDER, STOVE_BFG, EXPORT) if name in frame.layout.names):
            if frame.age(name)[-1] > frame.layout.steps(LONGEST_SILENCE_S):
                return (
                    f"{title(name)} is not being measured. Dispatch by hand, and have its instrument checked."
                )
            if health.doubts.get(name) == "unusual":
                return f"{title(name)} is far above anything in training. Check its meter and its unit."
        if outlook.balance is None:
            return "The holder has been at a limit for hours, which hides the draw on it. Dispatch by hand."
        return None

    def _with_minutes(self, advice: Advice, outlook: Outlook, balance: Balance, limits: Limits) -> Advice:
        """When the holder meets each limit if the export stays: as expected, and at the edge of the band."""
        level, path, half = (
            balance.level_nm3[0],
            balance.path_nm3[0],
            outlook.half_width(HOLDER, self.learned),
        )
        ahead = self._model.layout.minutes
        figures, margins, reasons = {}, {}, []
        for name, limit, sign, event in (
            ("flare", limits.flare_nm3, 1, "the flare opens"),
            ("minimum", limits.minimum_nm3, -1, "the holder runs dry"),
        ):
            expected, soonest = (
                minutes_until(sign * limit, sign * level, sign * path + b, ahead) for b in (0, half)
            )
            margins[name] = self._settings.alarm_minutes - (np.inf if expected is None else expected)
            margins[name] = float(max(margins[name], -HORIZON_S / MINUTE_S))
            if soonest is not None:
                figures[f"soonest_minutes_to_{name}"] = soonest
            if expected is not None:
                figures[f"minutes_to_{name}"] = expected
                when = "now" if expected < 1 else f"in {expected:.0f} min ({soonest:.0f} at the soonest)"
                reasons.append((expected, f"If the export stays, {event} {when}."))
        said = tuple(text for _, text in sorted(reasons)) or (
            "If the export stays, no limit is met for two hours.",
        )
        return replace(advice, reasons=said, figures=figures, margins={**advice.margins, **margins})

    def _with_set_point(self, advice: Advice, outlook: Outlook, balance: Balance, limits: Limits) -> Advice:
        minutes, export = np.append(0, self._model.layout.minutes), float(balance.export_nm3_h[0])
        path = np.interp(dispatch.ENDS_MIN, minutes, np.append(balance.level_nm3, balance.path_nm3))
        margin = np.interp(dispatch.ENDS_MIN, minutes, np.append(0, outlook.half_width(HOLDER, self.learned)))
        exports = dispatch.planned_exports(path, margin, export, limits)
        first, *later = (Action(SET_EXPORT, amount, PER_HOUR) for amount in exports.tolist())
        what = "The export" if EXPORT in self._model.layout.names else "All the draw beyond the stoves"
        reasons = (*advice.reasons, f"{what} is now {round(export, -2):,.0f} {PER_HOUR}.")
        planned, warnings = self._path_with(balance, exports), advice.warnings
        if (excess := planned.max() - max(limits.flare_nm3, balance.level_nm3[0])) > 0.02 * limits.room_nm3:
            warnings = (*warnings, f"Even so, about {round(excess, -2):,.0f} Nm³ will be flared.")
        if (lack := min(limits.minimum_nm3, balance.level_nm3[0]) - planned.min()) > 0.02 * limits.room_nm3:
            warnings = (*warnings, f"Even so, consumers will be about {round(lack, -2):,.0f} Nm³ short.")
        figures = {**advice.figures, "export_now": export}
        return replace(
            advice, action=first, plan=tuple(later), reasons=reasons, warnings=warnings, figures=figures
        )

    def _path_with(self, balance: Balance, exports: np.ndarray) -> np.ndarray:
        taken = dispatch.taken_nm3(exports, balance.export_nm3_h[0], self._model.layout.minutes)
        return balance.path_nm3[0] - taken
