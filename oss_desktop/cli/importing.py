"""The command that turns plant files into a history."""

from pathlib import Path
from typing import Annotated

import typer

from oss_desktop.cli.terminal import progress_bar
lazy from oss_desktop.engine.plugins import Plugins
lazy from oss_desktop.history.importer import Imported, build, explain, files_in, read_files, suggest
lazy from oss_desktop.history.mapping import FileMapping, TableRule, read_mapping, save_mapping
lazy from oss_desktop.history.report import Fate
lazy from oss_desktop.history.saving import check_history_name, write_import
lazy from oss_desktop.sdk import Refusal, validated

app = typer.Typer()

MOST_FINDINGS = 30


def _text(help: str, *flags: str) -> typer.models.OptionInfo:
    return typer.Option(*flags, help=help, show_default=False)


@app.command("import")
def import_plant_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="CSV, Excel, Parquet or folders.")],
    out: Annotated[Path, _text("The history to write: .csv or .parquet.")],
    mapping_file: Annotated[Path | None, _text("A mapping file.", "--mapping")] = None,
    timezone: Annotated[str, _text("The zone of times without an offset, such as Europe/Helsinki.")] = "",
    unit: Annotated[str, _text("Map the columns to this unit's signals, by suggestion.")] = "",
    save_to: Annotated[Path | None, _text("Write the mapping that was used.", "--save-mapping")] = None,
    report: Annotated[Path | None, _text("Write every dropped or doubtful line to this CSV file.")] = None,
    date_order: Annotated[str, _text("day-first, month-first or year-first.")] = "",
    decimal: Annotated[str, _text("The decimal mark: point or comma.")] = "",
    quality_codes: Annotated[str, _text("opc-da, opc-ua, ignition or validity.")] = "",
    encoding: Annotated[str, _text("The encoding of text files, such as cp1250.")] = "",
    time: Annotated[str, _text("The column of times.")] = "",
    heat: Annotated[str, _text("The column of heat ids.")] = "",
    value: Annotated[str, _text("The column of values, in a file with a tag on each row.")] = "",
) -> None:
    """Read plant files into a history. With no mapping, a signal keeps its column's or tag's name."""
    check_history_name(out)
    _check_outputs(files, [path for path in (out, report, save_to) if path])
    answers = {"date_order": date_order, "decimal": decimal, "quality_codes": quality_codes}
    mapping = _with_options(
        read_mapping(mapping_file) if mapping_file else FileMapping(),
        {"unit": unit, "timezone": timezone, "encoding": encoding, **answers},
        {"time": time, "heat": heat, "value": value},
    )
    plugins = Plugins.load()
    signals = plugins.unit(mapping.unit).signals if mapping.unit else None
    with progress_bar() as progress:
        reading = read_files(files, mapping, other_reader=plugins.read_file, progress=progress)
        reasons = {}
        if unit and signals:
            reasons = explain(reading, signals, mapping)
            mapping = suggest(reading, signals, mapping)
        progress(0.9, "Checking the samples")
        imported = build(reading, mapping, signals)
        del reading
        progress(0.95, f"Writing {out.name}")
        write_import(imported.history, out)
    if save_to:
        save_mapping(mapping, save_to)
    if report:
        imported.report.save(report)
    for name, suggestion in reasons.items():
        check = "" if suggestion.sure else " (check this)"
        typer.echo(f"{name} -> {suggestion.rule.signal or 'left out'}: {suggestion.reason}{check}")
    _summarise(imported, out)


def _check_outputs(files: list[Path], outputs: list[Path]) -> None:
    taken = {path.resolve() for path in files_in(files)}
    for path in outputs:
        if path.resolve() in taken:
            raise Refusal(f"{path} is one of the files to read or write already. Write to another place.")
        taken.add(path.resolve())


def _with_options(mapping: FileMapping, answers: dict[str, str], roles: dict[str, str]) -> FileMapping:
    values = dict(mapping) | {key: answer for key, answer in answers.items() if answer}
    mapping = validated(FileMapping, values, "The command's options")
    if given := {role: column for role, column in roles.items() if column}:
        everywhere = mapping.tables.get("*", TableRule()).model_copy(update=given)
        return mapping.changed(tables={**mapping.tables, "*": everywhere})
    return mapping


def _summarise(imported: Imported, out: Path) -> None:
    history, report = imported.history, imported.report
    findings = sorted(report.findings, key=lambda finding: (list(Fate).index(finding.fate), -finding.count))
    for line in (*report.notes, *findings[:MOST_FINDINGS]):
        typer.echo(line)
    if len(findings) > MOST_FINDINGS:
        typer.echo(f"And {len(findings) - MOST_FINDINGS:,} more findings: --report FILE lists them all.")
    heats = len(set(history.rows.heat.tolist()) - {""})
    typer.echo(
        f"Wrote {out}. Samples: {len(history):,}; signals: {len(history.signals):,}; heats: {heats:,}. "
        f"Dropped: {report.count(Fate.DROPPED):,}. Marked bad: {report.count(Fate.BAD):,}. "
        f"Doubtful: {report.count(Fate.DOUBTFUL):,}."
    )
