"""Turns the user's files and choice of model into a replay that the engine can open. Slow, and free of Qt."""

from collections.abc import Sequence
from pathlib import Path

from oss_desktop.engine.messages import OpenReplay
from oss_desktop.engine.plant import Plant
from oss_desktop.engine.plugins import Plugins
from oss_desktop.engine.site import Site
from oss_desktop.history.files import OtherLayout, read_history
from oss_desktop.history.importer import import_files
from oss_desktop.history.mapping import FileMapping, read_mapping
from oss_desktop.history.questions import Question
from oss_desktop.history.report import Fate
from oss_desktop.history.saving import write_import
from oss_desktop.sdk import Progress, Refusal, Unit
from oss_desktop.shell.replay.choices import Choices, Prepared, Registered
from oss_desktop.shell.replay.models import load_model, model_file, registered, settings_of

STATION = "Replay ‹file›"  # no station of a plant file can have this name


def prepare(
    choices: Choices, plugins: Plugins, plant: Plant, home: Path, scratch: Path
) -> Prepared | Question:
    try:
        unit, history, note = as_history(choices, plugins, plant, scratch)
    except Question as question:
        return question
    model = model_file(load_model(choices.model, unit.name, plant, home), scratch)
    settings = dict(settings_of(choices.model, plant))
    return Prepared(OpenReplay(STATION, unit.name, history, model, settings), note)


def prepare_at(
    site: Site, plant: Plant, disabled: tuple[str, ...], choices: Choices, scratch: Path, progress: Progress
) -> Prepared | Question:
    """The same, as a job for another process."""
    return prepare(choices, Plugins.load(disabled), plant, site.home, scratch)


def models_at(site: Site, plant: Plant, progress: Progress) -> dict[Registered, str]:
    return registered(plant, site.home)


def as_history(choices: Choices, plugins: Plugins, plant: Plant, scratch: Path) -> tuple[Unit, Path, str]:
    """The unit, the history's file, and how plant files were read. It may raise a `Question`."""
    mappings = [path for path in choices.files if path.suffix.lower() == ".toml"]
    files = [path for path in choices.files if path not in mappings]
    if len(mappings) > 1 or not files:
        raise Refusal("Choose a history or the plant's files, with one mapping file at most.")
    mapping = read_mapping(mappings[0]) if mappings else FileMapping(timezone=str(plant.timezone))
    history, note, names = files[0], "", list[str]()
    if len(files) == 1 and not mappings:
        if (read := plugins.read_file(files[0])) is not None:
            write_import(read, history := scratch / f"{files[0].stem}.parquet")
        names = _signals_of(history)
    unit = _unit(choices.unit or mapping.unit, names, plugins)
    if not any(map(unit.signals.find, names)):
        for question, answer in choices.answers:
            mapping = mapping.answered(question, answer)
        imported = import_files(
            files, mapping, unit.signals, suggested=not mappings, other_reader=plugins.read_file
        )
        write_import(imported.history, history := scratch / f"{files[0].stem}.parquet")
        pairs = [f"{name} → {rule.signal}" for name, rule in imported.mapping.columns.items() if rule.signal]
        counts = [
            f"{count:,} {fate}" for fate in (Fate.DROPPED, Fate.BAD) if (count := imported.report.count(fate))
        ]
        note = "; ".join([f"Imported in {imported.mapping.timezone or 'UTC'}", *counts, *pairs])
    return unit, history, note


def _signals_of(path: Path) -> list[str]:
    try:
        return sorted(read_history(path).signals)
    except OtherLayout:
        return []


def _unit(chosen: str, names: Sequence[str], plugins: Plugins) -> Unit:
    """The unit that was chosen, or else the one that knows most of the signals. A family counts once."""
    if chosen:
        return plugins.unit(chosen)
    fits = {
        unit: len({name.partition(".")[0] for name in names if unit.signals.find(name)})
        for unit in plugins.units.values()
    }
    best = [unit for unit, fit in fits.items() if fit == max(fits.values()) > 0]
    if len(best) != 1:
        raise Refusal("These files do not say which unit they are from. Choose the unit above.")
    return best[0]
