"""What the user has chosen to replay or to study."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, Literal, NamedTuple

from oss_desktop.engine.messages import OpenReplay
from oss_desktop.history.questions import Question

USUAL: Final = "usual"
NO_MODEL = "No model"
DEMO_MODEL = "Demo model, twin-trained"
KINDS = "Histories, plant files and mappings (*.csv *.parquet *.xlsx *.xls *.txt *.tsv *.toml);;All files (*)"


class Registered(NamedTuple):
    """A model in a station's registry. It runs with that station's settings."""

    station: str
    id: str


ModelChoice = Path | Registered | Literal["usual"] | None
"""USUAL is a journal's own model, and for files the demo model."""


@dataclass(frozen=True)
class Choices:
    """An empty `unit` is detected. `answers` are to the importer's questions."""

    files: tuple[Path, ...] = ()
    unit: str = ""
    model: ModelChoice = USUAL
    answers: tuple[tuple[Question, str], ...] = field(default=(), compare=False)


class Prepared(NamedTuple):
    """The choices, ready to play. `note` says how plant files were read."""

    replay: OpenReplay
    note: str
