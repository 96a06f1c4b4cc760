"""Tags and their values as the Set-up page shows them."""

from oss_desktop.sdk import Quality
from oss_desktop.sources.opcua.inspector import Present
from oss_desktop.widgets import number, theme

FAULT = theme.SHAPES["high"]


def shown(present: Present) -> str:
    value = present.change.value
    if present.change.bad:
        return "no value"
    text = number(value) if isinstance(value, float) else str(value)[:80]
    return f"{text} (uncertain)" if present.change.quality == Quality.UNCERTAIN else text


def short(node: str) -> str:
    """A node without its namespace."""
    return node.partition(";")[2].removeprefix("s=") if node.startswith("ns") else node
