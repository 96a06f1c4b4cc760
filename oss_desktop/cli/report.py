"""The `report` command."""

import math
import time
from pathlib import Path
from typing import Annotated
lazy from dataclasses import replace
lazy from datetime import UTC, tzinfo
lazy from zoneinfo import ZoneInfo

import typer

from oss_desktop.cli import terminal
lazy from oss_desktop.cli.journal import existing_store
lazy from oss_desktop.engine.plant import Plant, read_plant
lazy from oss_desktop.engine.site import Site
lazy from oss_desktop.reports import compose
lazy from oss_desktop.reports.document import moment
lazy from oss_desktop.reports.findings import Selection, read_period, read_shift
lazy from oss_desktop.reports.saving import check_report_name, write_report
lazy from oss_desktop.reports.stations import journal_subject, serving
lazy from oss_desktop.reports.study import Study, Subject
lazy from oss_desktop.sdk import DAY_S, Model, Refusal

PEER_DAYS = 7  # of a journal, before the period: what its heats are compared with

app = typer.Typer()


@app.command()
def report(
    out: Annotated[Path, typer.Option(help="The report: .html, .pdf or .xlsx. {start} names the period.")],
    unit_name: Annotated[str, typer.Argument(metavar="[UNIT]", help="A name from `oss-desktop units`.")] = "",
    history: Annotated[Path | None, typer.Argument(metavar="[HISTORY]", help="A file or a folder.")] = None,
    station: Annotated[str, typer.Option(help="Read this station's journal, in place of a history.")] = "",
    model: Annotated[Path | None, typer.Option(help="The model; else the station's own, or none.")] = None,
    heat: Annotated[str, typer.Option(help="Report on this heat alone.")] = "",
    shift: Annotated[str, typer.Option(help="A shift's start; with no date, the last that is over.")] = "",
    hours: Annotated[float, typer.Option(min=0.1, max=10_000, help="The length of that shift.")] = 8.0,
    start: Annotated[str, typer.Option("--from", help="Leave out heats that began earlier.")] = "",
    end: Annotated[str, typer.Option("--to", help="Leave out heats that began later.")] = "",
    against: Annotated[Path | None, typer.Option(help="A second model to compare with the first.")] = None,
    timezone: Annotated[str, typer.Option(help="Such as Europe/Helsinki; else the plant's, or UTC.")] = "",
    settings: terminal.SettingsFile = None,
    plant: terminal.PlantFile = None,
    home: terminal.HomeFolder = None,
) -> None:
    """Write a report on a model, a shift or one heat, from a history or from a station's journal."""
    if unit_name if station else not history or plant or home:
        raise Refusal("Give either UNIT and HISTORY, or --station with its --plant and --home.")
    if shift and (heat or start or end):
        raise Refusal("--shift sets the period itself. Leave out --heat, --from and --to.")
    check_report_name(out)
    terminal.check_output(out, history, model, against, settings)
    site = Site.find(plant, home) if station else None
    described = read_plant(site.plant_file) if site else None
    zone = _zone(timezone) if timezone else described.timezone if described else UTC
    first, last = read_shift(shift, hours, zone, time.time()) if shift else read_period(start, end, zone)
    selection = Selection(start=first, end=last)
    out = _dated(out, first, zone)
    with terminal.progress_bar() as progress:
        if site and described:
            subject, ours = _journal(described, site.home, station, selection)
        else:
            unit = terminal.find_unit(unit_name)
            assert history is not None
            subject, ours = Subject(unit, terminal.open_history(history, unit), history.name), None
        given = {**subject.settings, **terminal.read_settings(settings, subject.unit)}
        ours = terminal.read_model(model, subject.unit, given) if model else ours
        if against and not ours:
            raise Refusal("--against needs a first model to compare with. Give --model too.")
        theirs = terminal.read_model(against, subject.unit, given) if against else None
        study = Study(replace(subject, settings=given, zone=zone), ours, progress, selection, heat.strip())
        rival = study.replay(theirs, progress) if theirs else None
        progress(1.0, "Writing the report")
        if heat:
            content = compose.heat_report(study, study.named(heat, selection), rival)
        else:
            content = (compose.shift_report if shift else compose.model_report)(study, selection, rival)
        write_report(content, out)
    print(f"Wrote {out}.")


def _journal(plant: Plant, home: Path, station: str, period: Selection) -> tuple[Subject, Model | None]:
    """The journal around the period, and the station's own model."""
    unit = terminal.find_unit(plant.station(station).unit)
    with existing_store(plant.database, home) as store:
        since, until = period.start - PEER_DAYS * DAY_S, period.end + DAY_S  # results come late
        model = serving(store, station)
        subject = journal_subject(store, plant, unit, station, since, until)
        return subject, store.models.get(model) if model else None


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise Refusal(f"There is no time zone {name!r}. Give one such as Europe/Helsinki.") from None


def _dated(out: Path, start: float, zone: tzinfo) -> Path:
    if "{start}" not in out.name:
        return out
    if not math.isfinite(start):
        raise Refusal(f"{out.name} names the period's start, and there is none. Give --shift or --from.")
    return out.with_name(out.name.replace("{start}", moment(start, zone, "%Y-%m-%d_%H%M")))
