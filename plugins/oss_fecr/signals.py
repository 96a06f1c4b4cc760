"""What a ferrochrome furnace reports: taps with their analyses, daily recipes and dense tags."""

from oss_desktop.sdk import DAY_S, Kind, Signal, Signals

TAP_START = "tap_start"
TEMPERATURE = "temperature"
SILICON = "analysis.Si"
RECIPE = "recipe."
TAG = "tag."
TAP_RESULTS = (TEMPERATURE, "analysis.", "slag.")
MOST_SILICON_PERCENT = 15.0
MEMORY_S = 4.5 * DAY_S  # reaches the recipe of the day before last, from a tap that opened hours ago
LARGEST_READING = 1e15  # historians write 1e38 and the like for a failed sensor

SIGNALS = Signals(
    Signal(
        TAP_START,
        "Tap opened",
        Kind.EVENT,
        low=1,
        high=1,
        essential=True,
        aliases=("tap start", "tap open", "tap opened", "taphole open"),
    ),
    Signal(
        TEMPERATURE,
        "Tap temperature",
        Kind.READING,
        "°C",
        1200,
        2100,
        aliases=("temp", "tap temperature", "metal temperature", "alloy temperature"),
    ),
    Signal(
        SILICON,
        "Alloy Si",
        Kind.READING,
        "%",
        0,
        MOST_SILICON_PERCENT,
        essential=True,
        aliases=("Si", "%Si", "silicon", "alloy Si", "metal Si"),
    ),
    Signal("analysis.", "Alloy", Kind.READING, "%", 0, 100, aliases=("alloy", "metal")),
    Signal("slag.", "Slag", Kind.READING, "%", 0, 100, aliases=("slag",)),
    Signal(RECIPE, "Recipe", Kind.STATE, "", -LARGEST_READING, LARGEST_READING, plantwide=True),
    Signal(TAG, "", Kind.READING, "", -LARGEST_READING, LARGEST_READING, plantwide=True),
)


def plain_name(name: str) -> str:
    """A signal's name as an operator would say it."""
    label = SIGNALS.label(name).replace("_", " ")
    return label[:1].upper() + label[1:]
