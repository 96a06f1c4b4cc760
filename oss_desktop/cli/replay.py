"""The `replay` command."""

from pathlib import Path
from typing import Annotated

import typer
lazy from pydantic_core import to_json

from oss_desktop.cli import terminal
lazy from oss_desktop.cli.launch import require_display
lazy from oss_desktop.engine.messages import OpenReplay
lazy from oss_desktop.engine.site import Site
lazy from oss_desktop.history.asking import read_questions
lazy from oss_desktop.history.output import whole_file
lazy from oss_desktop.sdk import Station, to_iso
lazy from oss_desktop.shell.app import open_window
lazy from oss_desktop.training.replay import Question, answers, moments

app = typer.Typer()


@app.command()
def replay(
    unit_name: terminal.UnitName,
    history_path: terminal.HistoryPath,
    model: Annotated[Path, typer.Option(help="The model file.")],
    out: Annotated[
        Path | None, typer.Option(help="The JSON Lines file; without it, the window opens.")
    ] = None,
    ask: Annotated[Path | None, typer.Option(help="A CSV of time,heat to answer.")] = None,
    settings: terminal.SettingsFile = None,
) -> None:
    """Write the advice that a model would have given, or watch it in the window."""
    terminal.check_output(out, history_path, model, ask, settings)
    unit = terminal.find_unit(unit_name)
    given = terminal.read_settings(settings, unit)
    station = Station(unit, terminal.read_model(model, unit, given), given)
    history = terminal.open_history(history_path, unit)
    if out is None:
        require_display("Give --out to write the advice to a file.")
        opening = OpenReplay(history_path.name, unit.name, history_path.resolve(), model.resolve(), given)
        raise typer.Exit(open_window(Site.find(), opening))

    questions = (
        [Question(*asked) for asked in read_questions(ask, not unit.continuous)]
        if ask
        else moments(unit, history)
    )
    waiting: dict[int, bytes] = {}  # answers that came before their turn
    written = 0
    with (
        whole_file(out) as temporary,
        temporary.open("wb") as lines,
        terminal.progress_bar() as progress,
    ):
        for position, advice in answers(station, history, questions, progress):
            time, heat, _ = questions[position]
            answer = {"time": to_iso(time), "heat": heat, **advice.as_json()}
            waiting[position] = to_json(answer, ensure_ascii=True, inf_nan_mode="null", fallback=float)
            while written in waiting:
                lines.write(waiting.pop(written) + b"\n")
                written += 1
    print(f"Wrote {written:,} answers to {out}.")
