"""Makes a `History` from a long table of the columns of `Sample`."""

import numpy as np
import pandas as pd

from oss_desktop.sdk import History, Rows, Series, Signals


def history_from_frame(frame: pd.DataFrame, signals: Signals | None = None) -> History:
    """Needs `time` (seconds), `signal` and `value`; takes `heat`, `text`, `known_at` and `quality` too.

    A signal that the unit declares plantwide goes to the tags even where it was given a heat.
    """
    size = len(frame)
    time, value = frame["time"].to_numpy(float), frame["value"].to_numpy(float)
    known_at = frame["known_at"].to_numpy(float) if "known_at" in frame else time
    quality = frame["quality"].to_numpy(np.uint8) if "quality" in frame else np.zeros(size, np.uint8)
    (signal, names), (heat, heats), (text, texts) = (_coded(frame, c) for c in ("signal", "heat", "text"))

    plantwide = np.array([bool(signals and signals.is_plantwide(name)) for name in names], bool)
    is_tag = plantwide[signal] | ((heats == "")[heat] & (texts == "")[text])
    row = np.flatnonzero(~is_tag)
    columns = (
        heats[heat[row]],
        names[signal[row]],
        value[row],
        known_at[row],
        quality[row],
        texts[text[row]],
    )

    tagged = np.flatnonzero(is_tag)
    tagged = tagged[np.argsort(signal[tagged], kind="stable")]
    groups = np.split(tagged, np.flatnonzero(np.diff(signal[tagged])) + 1) if len(tagged) else []
    tags = {names[signal[i[0]]]: Series.of(time[i], value[i], known_at[i], quality[i]) for i in groups}
    return History(Rows.of(time[row], *columns), tags)


def _coded(frame: pd.DataFrame, column: str) -> tuple[np.ndarray, np.ndarray]:
    """A text column as codes into its distinct texts, so that equal texts are one object."""
    if column not in frame:
        return np.zeros(len(frame), np.int8), np.array([""], object)
    codes, distinct = pd.factorize(frame[column])
    return codes, np.array([*map(str, distinct), ""], object)  # the code of a missing text is -1
