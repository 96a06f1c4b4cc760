"""Reads a file of questions."""

import csv
from pathlib import Path

from oss_desktop.sdk import Refusal, from_iso


def read_questions(path: Path, needs_heat: bool) -> list[tuple[float, str]]:
    """The times and heats of a CSV file, in its order."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
        separator = max(",;\t", key=next(filter(str.strip, lines), "").count)
        rows = [
            (n, [cell.strip() for cell in row])
            for n, row in enumerate(csv.reader(lines, delimiter=separator), 1)
        ]
    except (OSError, UnicodeError, csv.Error) as error:
        raise Refusal(f"Cannot read {path}: {error}. It must be a UTF-8 CSV of time,heat.") from error
    (_, header), *rows = [(number, row) for number, row in rows if any(row)] or [(0, [])]
    names = [name.lower() for name in header]
    if "time" not in names or (needs_heat and "heat" not in names):
        raise Refusal(f"{path} does not start with the header time,heat. Add it.")
    questions = []
    for number, row in rows:
        cells = dict(zip(names, row, strict=False))
        try:
            questions.append((from_iso(cells.get("time", "")), cells.get("heat", "")))
        except ValueError:
            raise Refusal(f"{path}, line {number}: write the time like 2024-03-05T14:02:10+00:00.") from None
    return questions
