"""What the user has chosen to replay."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oss_desktop.history.questions import Question

DEMO = "demo"


@dataclass(frozen=True)
class Choices:
    """An empty `unit` is detected. `model` is a file, DEMO, or an id in the registry of `station`."""

    files: tuple[Path, ...] = ()
    unit: str = ""
    model: Path | str | None = DEMO
    station: str = ""
    answers: tuple[tuple["Question", str], ...] = ()
