"""The ways in which real data goes wrong, applied to a clean history."""

import numpy as np

from oss_desktop.sdk import DAY_S, History, Quality, Rows, Series

WILD_VALUES = (np.nan, 0.0, -1.0, 9999.0, 65535.0, 1e30, np.inf)


def shuffled_and_repeated(history: History, random: np.random.Generator) -> History:
    """The same facts: each instant's rows in another order, and some samples twice."""

    def again(count: int) -> np.ndarray:
        return random.permutation(
            np.concatenate([np.arange(count), np.flatnonzero(random.random(count) < 0.1)])
        )

    return History(
        Rows.of(*history.rows.take(again(len(history.rows.time)))),
        {name: Series.of(*tag.take(np.sort(again(len(tag.time))))) for name, tag in history.tags.items()},
    )


def without(history: History, signal: str) -> History:
    """Less one signal, or one family of them."""

    def stays(name: str) -> bool:
        return not name.startswith(signal) if signal.endswith(".") else name != signal

    kept = np.array([*map(stays, history.rows.signal)], bool)
    tags = {name: series for name, series in history.tags.items() if stays(name)}
    return History(history.rows.take(kept), tags)


def spoiled(history: History, random: np.random.Generator, share: float = 0.05) -> History:
    """With a share each of the samples lost, late, marked bad and wild."""

    def spoil(part: Rows | Series) -> dict[str, np.ndarray]:
        lost, late, bad, wild = random.random((4, len(part.time))) < share
        columns = part._asdict() | {
            "known_at": part.known_at + late * random.integers(1, 1800, len(late)),
            "quality": np.where(bad, Quality.BAD, part.quality),
            "value": np.where(wild, random.choice(WILD_VALUES, len(wild)), part.value),
        }
        return {name: column[~lost] for name, column in columns.items()}

    tags = {name: Series.of(**spoil(series)) for name, series in history.tags.items()}
    return History(Rows.of(**spoil(history.rows)), tags)


def moved(history: History, laps: int) -> History:
    """The same history with other heat ids, later by so many times its own length in whole days."""
    shift = laps * np.ceil((history.end - history.start + 1) / DAY_S) * DAY_S
    heats = np.array([heat and f"{heat}/{laps}" for heat in history.rows.heat], object)
    rows = history.rows._replace(
        time=history.rows.time + shift, known_at=history.rows.known_at + shift, heat=heats
    )
    tags = {n: s._replace(time=s.time + shift, known_at=s.known_at + shift) for n, s in history.tags.items()}
    return History(rows, tags)
