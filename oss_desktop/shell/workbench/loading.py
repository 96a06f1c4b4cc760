"""Reads a source and indexes it. It runs in the page's own process, which keeps the latest of each."""

import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from oss_desktop.engine.plant import read_plant
from oss_desktop.engine.plugins import Plugins
from oss_desktop.engine.site import DEMO_PLANT
from oss_desktop.history.opening import open_history
from oss_desktop.history.questions import Question
from oss_desktop.history.saving import write_history
from oss_desktop.reports.logbook import Logbook
from oss_desktop.reports.runs import Run, model_name
from oss_desktop.reports.study import Study, Subject
from oss_desktop.sdk import DAY_S, Model, Progress, Refusal, Unit
from oss_desktop.shell.replay.choices import Choices
from oss_desktop.shell.replay.preparing import prepare
from oss_desktop.shell.workbench.messages import USUAL, ModelChoice, Source
from oss_desktop.store.database import Store

WARM_UP_S = 3 * DAY_S

_studies: dict[Source, Study] = {}
_rivals: dict[ModelChoice, Run] = {}


class Read(NamedTuple):
    """`file` is what the engine replays. The journal keeps its notes under `owner`."""

    subject: Subject
    file: Path
    owner: str


def store_of(source: Source) -> Store:
    return Store.open(read_plant(source.site.plant_file).database, source.site.home)


def study_of(source: Source, progress: Progress) -> Study:
    if source not in _studies:
        _studies.clear()
        _rivals.clear()
        progress(0.0, "Reading the samples")
        subject = read(source).subject
        study = Study(subject, load_model(source, chosen_model(source, subject.unit)), progress)
        read_logbook(source, study)
        _studies[source] = study
    return _studies[source]


def rival_of(source: Source, choice: ModelChoice, progress: Progress) -> Run:
    study = study_of(source, progress)
    if choice not in _rivals:
        _rivals.clear()
        _rivals[choice] = study.replay(load_model(source, choice), progress)
    return _rivals[choice]


def read_logbook(source: Source, study: Study) -> None:
    with store_of(source) as store:
        study.logbook = Logbook.read(store.journal, read(source).owner, with_alarms=bool(source.station))


def read(source: Source) -> Read:
    return _read(replace(source, model=None))


def chosen_model(source: Source, unit: Unit) -> ModelChoice:
    if source.model != USUAL:
        return source.model
    if not source.station:
        return _demo_model(unit)
    with store_of(source) as store:
        listing = store.models.listing(source.station)
    played = (c.body["model"] for c in reversed(listing.changes) if c.who == "the plant file")
    return listing.in_service or next(played, None)


def load_model(source: Source, choice: ModelChoice) -> Model | None:
    if isinstance(choice, str):
        with store_of(source) as store:
            return store.models.get(choice)
    return Model.read(choice) if choice else None


def model_choices(source: Source, unit: Unit) -> dict[ModelChoice, str]:
    choices: dict[ModelChoice, str] = {None: "No model"}
    stations = read_plant(source.site.plant_file).stations
    with store_of(source) as store:
        for station in sorted(stations, key=lambda name: name != source.station):
            listing = store.models.listing(station)
            for model in reversed(listing.added) if stations[station].unit == unit.name else ():
                role = ", in service" * (model == listing.in_service) + ", shadow" * (model == listing.shadow)
                choices.setdefault(model, f"{station}: {model_name(store.models.get(model))}{role}")
    if demo := _demo_model(unit):
        choices[demo] = "Demo model, twin-trained"
    return choices


def _demo_model(unit: Unit) -> Path | None:
    path = DEMO_PLANT.with_name(f"{unit.name}.ossmodel")
    return path if path.exists() else None


@lru_cache(maxsize=1)
def _read(source: Source) -> Read:
    plant, plugins = read_plant(source.site.plant_file), Plugins.load(source.disabled_plugins)
    if source.station:
        entry = plant.station(source.station)
        with store_of(source) as store:
            since = store.journal.end(source.station) - source.days * DAY_S
            history = store.journal.history(source.station, since - WARM_UP_S)
        for earlier in source.scratch.glob("journal-*.parquet"):
            earlier.unlink()
        write_history(history, file := source.scratch / f"journal-{os.getpid()}-{source.reading}.parquet")
        name = f"The journal of {entry.title or source.station}"
        subject = Subject(plugins.unit(entry.unit), history, name, entry.settings, plant.timezone, since)
        return Read(subject, file, source.station)
    choices = Choices(source.files, source.unit, None)
    prepared = prepare(choices, plugins, plant, source.site.home, source.scratch)
    if isinstance(prepared, Question):
        raise Refusal(f"{prepared.text} Convert the files with `oss-desktop import`, which takes the answer.")
    unit, file = plugins.unit(prepared.replay.unit), prepared.replay.history
    name = source.files[0].name + f" and {len(source.files) - 1} more" * (len(source.files) > 1)
    subject = Subject(unit, open_history(file, unit.signals, plant.timezone.key), name, {}, plant.timezone)
    return Read(subject, file, f"{unit.name}: {name}")
