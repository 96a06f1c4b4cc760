"""Reads a source and indexes it. It runs in the page's own process, which keeps the latest of each."""

import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from oss_desktop.engine.plant import Plant, read_plant
from oss_desktop.engine.plugins import Plugins
from oss_desktop.history.opening import open_history
from oss_desktop.history.saving import write_history
from oss_desktop.reports.logbook import Logbook
from oss_desktop.reports.runs import Run
from oss_desktop.reports.stations import journal_subject, serving
from oss_desktop.reports.study import Study, Subject
from oss_desktop.sdk import DAY_S, Progress, Unit, listed
from oss_desktop.shell.replay import models
from oss_desktop.shell.replay.choices import DEMO_MODEL, NO_MODEL, USUAL, ModelChoice, Registered
from oss_desktop.shell.replay.preparing import as_history
from oss_desktop.shell.workbench.messages import Source
from oss_desktop.store.database import Store

_studies: dict[Source, Study] = {}
_rivals: dict[ModelChoice, Run] = {}


class Read(NamedTuple):
    """`file` is what the engine replays, and `note` says how plant files were read."""

    subject: Subject
    plant: Plant
    file: Path
    note: str = ""


def store_of(source: Source) -> Store:
    return Store.open(read(source).plant.database, source.site.home)


def study_of(source: Source, progress: Progress) -> Study:
    if source not in _studies:
        _studies.clear()
        _rivals.clear()
        progress(0.0, "Reading the samples")
        subject, plant, *_ = read(source)
        choice = chosen_model(source, subject.unit)
        if not source.station:
            subject = replace(subject, settings=models.settings_of(choice, plant))
        model = models.load_model(choice, subject.unit.name, plant, source.site.home)
        _studies[source] = Study(subject, model, progress)
    return _studies[source]


def rival_of(source: Source, choice: ModelChoice, progress: Progress) -> Run:
    study = study_of(source, progress)
    if choice not in _rivals:
        _rivals.clear()
        model = models.load_model(choice, study.unit.name, read(source).plant, source.site.home)
        _rivals[choice] = study.replay(model, progress)
    return _rivals[choice]


def chosen_model(source: Source, unit: Unit) -> ModelChoice:
    if source.choices.model != USUAL:
        return source.choices.model
    if not source.station:
        return models.demo_model(unit.name)
    with store_of(source) as store:
        return Registered(source.station, model) if (model := serving(store, source.station)) else None


def model_choices(source: Source, unit: Unit) -> dict[ModelChoice, str]:
    titles = models.registered(read(source).plant, source.site.home, unit.name)
    choices: dict[ModelChoice, str] = {None: NO_MODEL}
    choices.update(sorted(titles.items(), key=lambda entry: entry[0].station != source.station))
    if demo := models.demo_model(unit.name):
        choices[demo] = DEMO_MODEL
    if isinstance(file := source.choices.model, Path):
        choices.setdefault(file, file.name)
    return choices


def read(source: Source) -> Read:
    return _read(replace(source, choices=replace(source.choices, model=None)))


@lru_cache(maxsize=1)
def _read(source: Source) -> Read:
    plant, plugins = read_plant(source.site.plant_file), Plugins.load(source.disabled_plugins)
    with Store.open(plant.database, source.site.home) as store:
        return (_journal if source.station else _files)(source, plant, plugins, store)


def _journal(source: Source, plant: Plant, plugins: Plugins, store: Store) -> Read:
    unit = plugins.unit(plant.station(source.station).unit)
    since = store.journal.end(source.station) - source.days * DAY_S
    subject = journal_subject(store, plant, unit, source.station, since)
    for earlier in source.scratch.glob("journal-*.parquet"):
        earlier.unlink()
    write_history(subject.history, file := source.scratch / f"journal-{os.getpid()}-{source.reading}.parquet")
    return Read(subject, plant, file)


def _files(source: Source, plant: Plant, plugins: Plugins, store: Store) -> Read:
    unit, file, note = as_history(source.choices, plugins, plant, source.scratch)
    name = listed(sorted(path.name for path in source.choices.files if path.suffix.lower() != ".toml"), 1)
    logbook = Logbook.read(store.journal, f"{unit.name}: {name}", with_alarms=False)
    history = open_history(file, unit.signals, plant.timezone.key)
    return Read(Subject(unit, history, name, zone=plant.timezone, logbook=logbook), plant, file, note)
