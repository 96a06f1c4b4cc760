"""The shifts by which a unit without heats is reviewed."""

import re
from datetime import UTC, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

import numpy as np
from pydantic import Field, field_validator

from oss_desktop.sdk.history import History
from oss_desktop.sdk.methods import Settings
from oss_desktop.sdk.times import MINUTE_S


class ShiftSettings(Settings):
    """The base of the settings of a unit without heats."""

    shift_starts: str = Field("00:00, 08:00, 16:00", title="Shifts start at (hh:mm)")
    shift_timezone: ZoneInfo | None = Field(None, title="Time zone of the shifts, if not the plant's")

    @field_validator("shift_starts", mode="before")
    @classmethod
    def _times_of_day(cls, given: object) -> str:
        """Takes "6, 14.00; 22:00" or a TOML list."""
        text = " ".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
        words = text.replace(",", " ").replace(";", " ").split()
        found = [re.fullmatch(r"([01]?\d|2[0-4])(?:[:.]?([0-5]\d)(?::00)?)?", word) for word in words]
        if not found or not all(found):
            raise ValueError('give the times of day at which the shifts start, as in "06:00, 14:00, 22:00"')
        return ", ".join(sorted({f"{int(one[1]) % 24:02}:{one[2] or '00'}" for one in found if one}))

    def shifts(self, history: History, plant_zone: tzinfo = UTC) -> list[tuple[float, float]]:
        """The start and end of each shift in which a sample became known, by the clock on the wall."""
        zone, arrivals = self.shift_timezone or plant_zone, history.periods(MINUTE_S)
        quarters = np.unique(arrivals // (15 * MINUTE_S)) * 15 * MINUTE_S  # no zone's day begins within one
        days = {datetime.fromtimestamp(quarter, zone).date() for quarter in quarters.tolist()}
        days = {day + timedelta(later) for day in days for later in (-1, 0, 1)}
        starts = [time.fromisoformat(start) for start in self.shift_starts.split(", ")]
        edges = np.unique(
            [datetime.combine(day, start, zone).timestamp() for day in days for start in starts]
        )
        return [(float(edges[n - 1]), float(edges[n])) for n in np.unique(edges.searchsorted(arrivals))]
