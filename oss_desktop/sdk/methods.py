"""The ways to train a unit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict

from oss_desktop.sdk.figures import Figure
from oss_desktop.sdk.heats import Heat, heats_of
from oss_desktop.sdk.history import History
from oss_desktop.sdk.model import Model
from oss_desktop.sdk.signals import Signals
from oss_desktop.sdk.tags import Tags

Progress = Callable[[float, str], None]


def quietly(share: float, step: str) -> None:
    """The progress callback for when nobody is watching."""


class Settings(BaseModel):
    """The base of a unit's settings and a method's options. Each field needs a default.

    Give fields a `title` with the unit of measure, and bounds: the forms are built from them.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True)


@dataclass(frozen=True, eq=False)
class Training:
    """What a method is given. `progress` takes the share done and a few words on the step.

    `previous` is a model to go on learning from. `storage` is the database URL where a search is kept,
    so that it can be resumed or shared.
    """

    history: History
    signals: Signals
    settings: Any
    options: Any = None
    seed: int = 0
    progress: Progress = quietly
    previous: Model | None = None
    storage: str | None = None

    @cached_property
    def heats(self) -> list[Heat]:
        return heats_of(self.history, self.signals)

    @cached_property
    def tags(self) -> Tags:
        return Tags(self.history.tags, self.signals)

    def settings_with(self, inferred: Mapping[str, Any]) -> Any:
        """The settings as the model will have them: those that the user gave win."""
        given = self.settings.model_dump(include=self.settings.model_fields_set)
        return self.settings.model_validate({**inferred, **given})


@dataclass(frozen=True, eq=False)
class Fit:
    """What a method returns.

    `parameters` is a dataclass of numbers, text, arrays, and tuples, dicts or dataclasses of those.
    `inferred` holds settings that were read off the history; those that the user gave win.
    """

    parameters: Any
    figures: tuple[Figure, ...] = ()
    inferred: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Method:
    """`train` raises `Refusal`, saying what it needs, if the data cannot feed it.

    It runs on the earlier heats, to be scored on the later ones, and then on all of them unless `refit`
    is off. `continues` says that it uses `Training.previous`; `needs` names an optional module.
    """

    name: str
    title: str
    train: Callable[[Training], Fit]
    options: type[Settings] = Settings
    refit: bool = True
    continues: bool = False
    needs: str | None = None
