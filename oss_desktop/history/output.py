"""Outputs appear whole or not at all."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from oss_desktop.sdk import Figure, Refusal, Table


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A temporary file with the same extension, which takes the path's place once it is written."""
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Give the name of a file.")
    temporary = path.with_name(f".{path.stem}.{os.getpid()}.part{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        temporary.replace(path)
    except OSError as error:
        cause = error.strerror or error
        raise Refusal(f"Cannot write {path}: {cause}. Check the folder and its free space.") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_tables(figures: Iterable[Figure], folder: Path) -> None:
    """Each of the figures that is a table, as a CSV file named after its title."""
    for table in (figure for figure in figures if isinstance(figure, Table)):
        name = "-".join(re.findall(r"\w+", table.title.lower()))
        with whole_file(folder / f"{name}.csv") as temporary:
            temporary.write_text(table.as_csv(), encoding="utf-8-sig", newline="")
