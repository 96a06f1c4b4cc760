"""Writes a large import of tags that share their times in the wide form, which is many times quicker."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from oss_desktop.history.files import KEYS, LONG
from oss_desktop.history.output import whole_file
from oss_desktop.history.saving import write_history
from oss_desktop.sdk import History, Quality

DENSE_SAMPLES = 500_000


def write_import(history: History, path: Path) -> None:
    """In the wide form a bad sample is an empty cell."""
    if path.suffix.lower() != ".parquet" or not _is_dense(history):
        write_history(history, path)
        return
    micros = np.round(next(iter(history.tags.values())).time * 1e6).astype(np.int64)
    columns = {"time": pa.array(micros, pa.timestamp("us", "UTC"))}
    for name, series in history.tags.items():
        failed = (series.quality == Quality.BAD) | np.isnan(series.value)
        columns[name] = pa.array(series.value, mask=failed if failed.any() else None)
    with whole_file(path) as temporary:
        pyarrow.parquet.write_table(
            pa.table(columns), temporary, use_dictionary=False, write_statistics=False
        )


def _is_dense(history: History) -> bool:
    if len(history.rows.time) or len(history) < DENSE_SAMPLES:
        return False
    time = next(iter(history.tags.values())).time
    return all(
        name.lower() not in KEYS + LONG
        and not name.startswith("__index")
        and np.array_equal(series.time, time)
        and np.array_equal(series.known_at, time)
        and not (series.quality == Quality.UNCERTAIN).any()
        for name, series in history.tags.items()
    )
