"""What the engineer has chosen so far, as plain data that the other process can be given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from oss_desktop.engine.plant import Plant
from oss_desktop.history.mapping import FileMapping
from oss_desktop.training.train import Recipe


@dataclass(frozen=True)
class Files:
    paths: tuple[Path, ...]


@dataclass(frozen=True)
class Journal:
    """A station's last `days`. It is read again when `asked_at` changes."""

    station: str
    days: int
    asked_at: float


@dataclass(frozen=True)
class Twin:
    size: int
    seed: int
    plant_seed: int


@dataclass
class Plan:
    """With `suggesting`, the columns that `mapping` does not name get a suggested rule.

    `loop_size` is how much of the twin to run in closed loop. `disabled` are the plugins not to load.
    """

    plant: Plant
    home: Path
    unit: str = ""
    disabled: tuple[str, ...] = ()
    station: str = ""
    origin: Files | Journal | Twin = Files(())
    mapping: FileMapping = field(default_factory=FileMapping)
    suggesting: bool = True
    settings: Mapping[str, Any] = field(default_factory=dict)
    recipes: tuple[Recipe, ...] = ()
    loop_size: int = 0
