"""The plant file: which stations there are, and where their samples come from."""

import getpass
import platform
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from oss_desktop.sdk import Refusal, Settings, read_toml, validated

FORMAT = 1
MOST_STATIONS = 100
StationName = Annotated[str, StringConstraints(pattern=r"^\w[\w .-]*$", max_length=64)]
UnitName = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]


class SourceEntry(BaseModel):
    """A source's `kind`; its other keys are checked by that kind."""

    model_config = ConfigDict(extra="allow", frozen=True)
    kind: str

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class StationEntry(Settings):
    """`model` is a file that serves a replay or a twin until a model is approved. Live stations ignore it."""

    unit: UnitName
    title: str = ""
    model: Path | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    sources: tuple[SourceEntry, ...] = ()


class JournalEntry(Settings):
    """Nothing is deleted unless `keep_days` is given."""

    keep_days: float | None = Field(default=None, ge=7)
    backup_folder: Path | None = None
    backups_kept: int = Field(default=7, ge=1)


class Plant(Settings):
    format: int = Field(default=FORMAT, ge=1, le=FORMAT)
    name: str = ""
    timezone: ZoneInfo = ZoneInfo("UTC")
    database: str | None = Field(default=None, repr=False)
    engineers: tuple[str, ...] | None = None
    runners: tuple[str, ...] | None = None
    disabled_plugins: tuple[str, ...] = ()
    journal: JournalEntry = JournalEntry()
    stations: dict[StationName, StationEntry] = Field(default_factory=dict, max_length=MOST_STATIONS)

    def station(self, name: str) -> StationEntry:
        if name not in self.stations:
            raise Refusal(f"The plant has no station {name!r}. Choose one of: {', '.join(self.stations)}.")
        return self.stations[name]

    @property
    def user_is_engineer(self) -> bool:
        """Everyone is, unless the plant file names the engineers' system accounts."""
        return self.engineers is None or getpass.getuser().casefold() in map(str.casefold, self.engineers)

    @property
    def may_run_here(self) -> bool:
        """Any PC may run stations, unless the plant file names those that do."""
        return self.runners is None or platform.node().casefold() in map(str.casefold, self.runners)

    def require_engineer(self, deed: str) -> None:
        if not self.user_is_engineer:
            raise Refusal(f"Only an engineer named in the plant file may {deed}. Ask one to do it.")


def read_plant(path: Path) -> Plant:
    return validated(Plant, read_toml(path), str(path))
