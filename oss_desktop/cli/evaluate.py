"""The `evaluate` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from oss_desktop.cli import terminal
from oss_desktop.cli.units import PlantSeed, Size
lazy from oss_desktop.sdk import Model, Refusal, Simulation, Station
lazy from oss_desktop.training import scoring, tables, twins

app = typer.Typer()


@app.command()
def evaluate(
    unit_name: terminal.UnitName,
    model: Annotated[list[Path], typer.Option(help="A model file; give several to compare them.")],
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[HISTORY]", help="Else the twin.")] = None,
    settings: terminal.SettingsFile = None,
    size: Size = None,
    seed: terminal.Seed = 1000,
    plant_seed: PlantSeed = 0,
) -> None:
    """Compare models on a history, or in closed loop on the twin."""
    unit = terminal.find_unit(unit_name)
    given = terminal.read_settings(settings, unit)
    more_models = [path for path in paths or () if path.suffix == ".ossmodel"]  # as in `--model A B`
    histories = [path for path in paths or () if path not in more_models]
    if len(histories) > 1:
        raise Refusal(f"Give one history, not {len(histories)}. Put several files in a folder.")
    models = _named([*model, *more_models], unit, given)
    chosen = Station(unit, next(iter(models.values())), given).settings
    with terminal.progress_bar() as progress:
        if histories:
            history = terminal.open_history(histories[0], unit)
            heats = scoring.reviews(unit, chosen, history)
            runs = {
                n: scoring.replayed(Station(unit, m, given), history, heats, progress)
                for n, m in models.items()
            }
            where = f"{histories[0]}{' (simulated)' if history.simulated else ''}"
        else:
            simulation = Simulation(
                chosen, size or min(unit.twin_size, 300), seed, plant_seed, progress=progress
            )
            runs = {
                n: twins.closed_loop(unit, m, simulation, given)
                for n, m in {"operator": None, **models}.items()
            }
            where = "the twin in closed loop (simulated)"

    checked = {name: scoring.all_checked(runs[name]) for name in models}
    scores = {name: scoring.scores(theirs) for name, theirs in checked.items()}
    outcomes = {name: [unit.outcome(review) for review in run] for name, run in runs.items()}
    terminal.print_table(tables.score_table(f"Predictions on {where}", scores))
    terminal.print_table(
        tables.kpi_table(f"KPIs on {where}", unit, outcomes, "± is the 95% confidence interval.")
    )
    if histories:
        first, *others = models
        for name in others:
            for score in scores[name]:
                print(f"{name}: {scoring.verdict(checked[name], checked[first], score.name, first)}")
        if any(m.data_start < history.end and history.start < m.data_end for m in models.values()):
            print(
                "This history overlaps a model's training period. If it is the same data, the scores flatter."
            )


def _named(paths: list[Path], unit: Any, settings: dict[str, Any]) -> dict[str, Model]:
    unique = len({path.stem for path in paths}) == len(paths)
    return {path.stem if unique else str(path): terminal.read_model(path, unit, settings) for path in paths}
