"""What no method may say, and when a prediction is not to be relied on."""

from oss_desktop.sdk import Prediction
from oss_fecr.features import Moment
from oss_fecr.signals import MOST_SILICON_PERCENT

MOST_PENDING_TAPS = 4  # by then the hearth has been renewed, and the last result says nothing more
LONGEST_USUAL_GAP_PERIODS = 2
NO_RESULTS = (
    "No new Si result has come for the recent taps, so there is no early warning. "
    "Check the link to the laboratory, or enter the last result."
)


def plausible(value: float, low: float, high: float) -> Prediction:
    value, low, high = (min(max(x, 0.0), MOST_SILICON_PERCENT) for x in (value, low, high))
    return Prediction("Si", value, min(low, value), max(high, value), "%")


def pending_taps(moment: Moment, period_s: float) -> float:
    """The taps whose results are still out or, after a stop, those that would have been made."""
    if moment.pending is None:
        return MOST_PENDING_TAPS
    periods = (moment.time - moment.earlier[moment.pending].start) / period_s
    return min(max(moment.pending, periods - LONGEST_USUAL_GAP_PERIODS), MOST_PENDING_TAPS)


def reason_for_no_warning(moment: Moment) -> str | None:
    return NO_RESULTS if moment.pending is None or moment.pending >= MOST_PENDING_TAPS else None
