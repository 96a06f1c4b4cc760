"""The wizard's long steps. They run in the other process, and send back only what is shown."""

from dataclasses import dataclass, replace
from pathlib import Path

from oss_desktop.engine.messages import OpenReplay
from oss_desktop.history.saving import write_import
from oss_desktop.sdk import History, Model, Progress, Simulation, Table, settings_for
from oss_desktop.shell.models.shelf import export
from oss_desktop.shell.replay.preparing import STATION
from oss_desktop.shell.wizard.loading import loaded, unit_of
from oss_desktop.shell.wizard.plan import Plan, Twin
from oss_desktop.store.database import search_storage
from oss_desktop.training.comparison import train_and_compare
from oss_desktop.training.findings import Finding, findings, on_the_twin
from oss_desktop.training.process import part_of
from oss_desktop.training.quality import Survey, survey
from oss_desktop.training.scoring import reviews

UNSEEN_SEED = 1000


@dataclass(frozen=True, eq=False)
class Results:
    """`findings` and `refused` are by method."""

    findings: dict[str, Finding]
    refused: dict[str, str]
    scores: Table
    closed_loop: Table | None


def surveyed(plan: Plan, progress: Progress) -> tuple[Survey, Table | None]:
    """The history's quality; and for files, what their import dropped or doubted."""
    history, report = loaded(plan, part_of(progress, 0, 0.9))
    progress(0.9, "Summing up each signal")
    return survey(unit_of(plan), history), report.table() if report else None


def save_report(plan: Plan, path: Path, progress: Progress) -> None:
    if report := loaded(plan, progress)[1]:
        report.save(path)


def trained(plan: Plan, progress: Progress) -> Results:
    unit, (history, _) = unit_of(plan), loaded(plan, part_of(progress, 0, 0.02))
    storage = search_storage(plan.plant.database, plan.home)
    recipes = [replace(recipe, storage=storage) for recipe in plan.recipes]
    twin = plan.origin if isinstance(plan.origin, Twin) and plan.loop_size else None
    share = 0.6 if twin else 1.0
    comparison = train_and_compare(unit, history, recipes, part_of(progress, 0.02, share))
    kpis = None
    if twin:
        models = {method: result.model for method, result in comparison.trained.items()}
        settings = settings_for(unit, plan.settings, next(iter(models.values())))
        simulation = Simulation(settings, plan.loop_size, twin.seed + UNSEEN_SEED, twin.plant_seed)
        kpis = on_the_twin(
            unit, models, replace(simulation, progress=part_of(progress, share, 1)), plan.settings
        )
    return Results(findings(comparison), comparison.refused, comparison.table(), kpis)


def replay_of(plan: Plan, model: Model, folder: Path, progress: Progress) -> OpenReplay:
    history, _ = loaded(plan, part_of(progress, 0, 0.5))
    progress(0.5, "Writing the history")
    history_file, model_file = (
        folder / "training-data.parquet",
        folder / f"{model.method}-{model.id}.ossmodel",
    )
    write_import(history, history_file)
    export(model, model_file)
    return OpenReplay(STATION, plan.unit, history_file, model_file, at=_first_check(plan, model, history))


def _first_check(plan: Plan, model: Model, history: History) -> float | None:
    """An early moment at which the model has something to say."""
    unit = unit_of(plan)
    warm = history.start + (unit.memory_s if history.tags else 0)
    heats = reviews(unit, settings_for(unit, {}, model), history)
    return next((check.time for heat in heats for check in unit.checks(heat) if check.time >= warm), None)
