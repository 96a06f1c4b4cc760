"""Plain data for the screen: what a unit's view and trends are drawn from."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import Any, Literal, NamedTuple

from oss_desktop.sdk.advice import Advice
from oss_desktop.sdk.heats import Heat
from oss_desktop.sdk.history import Floats


@dataclass(frozen=True)
class Trend:
    """One plot on the station's time axis.

    The shell draws `signals` (readings as points, the rest as lines), a mark for each sample of
    `marks`, and the timed predictions called `name` as a forecast band. Families work in both.
    """

    name: str
    title: str
    unit: str
    signals: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Curve:
    """A line or points on the trend of that name, with a band if `low` and `high` are given."""

    trend: str
    label: str
    time: Floats
    value: Floats
    low: Floats | None = None
    high: Floats | None = None
    role: Literal["measured", "reading", "estimate", "forecast", "earlier", "pending"] = "estimate"


class Target(NamedTuple):
    """The range that the prediction and the trend called `name` should be in."""

    name: str
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Display:
    """What a tracker adds to its advice for the screen alone.

    `state` is a frozen dataclass for the unit's own view. The window imports its module, so keep that
    free of heavy libraries. `facts` go in the header, such as the grade and the mass.
    """

    state: Any = None
    curves: tuple[Curve, ...] = ()
    targets: tuple[Target, ...] = ()
    facts: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Scene:
    """All that a state view is given. With no model or no heat, `display.state` is None.

    `others` has the advice for the other heats on screen. `tried` answers the view's last what-if.
    """

    now: float
    heat: Heat
    advice: Advice
    display: Display
    others: tuple[tuple[Heat, Advice], ...] = ()
    tried: Advice | None = None
    zone: tzinfo = UTC
