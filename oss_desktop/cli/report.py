"""The `report` command."""

from pathlib import Path
from typing import Annotated

import typer

from oss_desktop.cli import terminal

app = typer.Typer()


@app.command()
def report(
    unit_name: terminal.UnitName,
    history: terminal.HistoryPath,
    out: Annotated[Path, typer.Option(help="The report to write: .html, .pdf or .xlsx.")],
    model: Annotated[Path | None, typer.Option(help="The model to replay; else no predictions.")] = None,
    heat: Annotated[str, typer.Option(help="Report on this heat alone.")] = "",
    shift: Annotated[str, typer.Option(help="Report on the shift that starts at this time.")] = "",
    hours: Annotated[float, typer.Option(min=0.1, max=10_000, help="The length of that shift.")] = 8.0,
    start: Annotated[str, typer.Option("--from", help="Leave out heats that began earlier.")] = "",
    end: Annotated[str, typer.Option("--to", help="Leave out heats that began later.")] = "",
    against: Annotated[Path | None, typer.Option(help="A second model to compare with the first.")] = None,
    timezone: Annotated[str, typer.Option(help="Plant time, such as Europe/Helsinki.")] = "UTC",
    settings: terminal.SettingsFile = None,
) -> None:
    """Write a report on a model over a whole history, on a shift, or on one heat."""
    from zoneinfo import ZoneInfo

    from oss_desktop.reports import compose
    from oss_desktop.reports.findings import Selection, read_period
    from oss_desktop.reports.saving import check_report_name, write_report
    from oss_desktop.reports.study import Study, Subject
    from oss_desktop.sdk import HOUR_S, Refusal

    check_report_name(out)
    if shift and (heat or start or end):
        raise Refusal("--shift sets the period itself. Leave out --heat, --from and --to.")
    if against and not model:
        raise Refusal("--against needs a first model to compare with. Give --model too.")
    if out.resolve() == history.resolve():
        raise Refusal(f"The report would replace the history {history}. Give --out another name.")
    try:
        zone = ZoneInfo(timezone)
    except (KeyError, ValueError, OSError):
        raise Refusal(f"There is no time zone {timezone!r}. Give one such as Europe/Helsinki.") from None
    first, last = read_period(shift or start, end, zone)
    selection = Selection(start=first, end=first + hours * HOUR_S if shift else last)
    unit = terminal.find_unit(unit_name)
    given = terminal.read_settings(settings, unit)
    ours, theirs = (terminal.read_model(path, unit, given) if path else None for path in (model, against))
    with terminal.progress_bar() as progress:
        subject = Subject(unit, terminal.open_history(history, unit), history.name, given, zone)
        study = Study(subject, ours, progress)
        rival = study.replay(theirs, progress) if theirs else None
        progress(1.0, "Writing the report")
        if heat:
            content = compose.heat_report(study, study.named(heat, selection), rival)
        else:
            content = (compose.shift_report if shift else compose.model_report)(study, selection, rival)
        write_report(content, out)
    print(f"Wrote {out}.")
