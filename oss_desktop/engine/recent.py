"""The last few heats: what was predicted, what was measured, and how each ended."""

from collections.abc import Collection
from dataclasses import replace

from oss_desktop.engine.messages import RecentHeat
from oss_desktop.engine.running import Running
from oss_desktop.sdk import HOUR_S, Checked, Heat, Known, Review

SHOWN = 8
UNSEEN_HOURS = 2  # the latest hours' forecasts have not come true yet


class Recent:
    def __init__(self) -> None:
        self._rows: dict[tuple[object, ...], RecentHeat] = {}

    def rows(self, running: Running, now: float, on_screen: Collection[str]) -> tuple[RecentHeat, ...]:
        """The latest first. For a unit without heats, hours stand in."""
        station = running.station
        known = station.known(now)
        if station.unit.has_heats:
            heats = [h for h in known.heats.values() if h.id not in on_screen]
            spans = [(h, h.opened, h.last) for h in sorted(heats, key=lambda h: -h.opened)[:SHOWN]]
        else:
            ends = ((now // HOUR_S - UNSEEN_HOURS - hours) * HOUR_S for hours in range(SHOWN))
            spans = [(Heat(""), end - HOUR_S, end) for end in ends]
        keyed = {
            (id(station), heat.id, len(heat.log), start): (heat, start, end) for heat, start, end in spans
        }
        self._rows = {key: self._rows.get(key) or _row(running, known, *span) for key, span in keyed.items()}
        return tuple(
            row
            for row in self._rows.values()
            if row.measured is not None or (row.heat and row.good is not None)
        )


def _row(running: Running, known: Known, heat: Heat, start: float, end: float) -> RecentHeat:
    station = running.station
    unit = station.unit
    review = Review(heat, start, end, known.tags, station.settings)
    checks = [check for check in unit.checks(review) if unit.trends and check.name == unit.trends[0].name]
    checked = []
    for check in checks[-1:]:
        learned = next((lesson for time, lesson in reversed(running.lessons) if time <= check.time), None)
        checked.append(Checked(check, station.recall(heat.id, check.time, check.action, learned)))
    outcome = unit.outcome(replace(review, checked=checked))
    prediction = checked[0].prediction if checked else None
    measured = checks[-1].measured if checks else None
    return RecentHeat(heat.id, end, prediction and prediction.value, measured, outcome.label, outcome.good)
