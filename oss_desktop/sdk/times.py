"""Times are seconds since 1970 in UTC, to the microsecond, so that files give them back exactly."""

from datetime import UTC, datetime, tzinfo
from functools import lru_cache

MINUTE_S = 60.0
HOUR_S = 3600.0
DAY_S = 86400.0


@lru_cache(maxsize=1024)  # one forecast after another asks for the same times
def to_iso(time: float, zone: tzinfo = UTC) -> str:
    """ISO 8601 text with its offset."""
    return datetime.fromtimestamp(time, zone).isoformat()


def from_iso(text: str) -> float:
    """The time that ISO 8601 text names. Without an offset it is UTC."""
    moment = datetime.fromisoformat(text.strip())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
