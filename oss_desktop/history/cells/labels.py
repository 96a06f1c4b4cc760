"""Reads cells as names and heat ids, as they were before a spreadsheet took them for numbers."""

import re
import unicodedata

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oss_desktop.history.cells.numbers import Cells, distinct

NO_HEAT = ("-", "NULL", "null", "NaN", "nan", "N/A", "n/a", "#N/A", "#DIV/0!", "#VALUE!", "#REF!")
EXPONENT = re.compile(r"\d[.,](\d+)[Ee]\+(\d\d)")
GROUPED = re.compile(r"[1-9]\d{0,2}(?:([,. ])\d{3})+")
ROUNDED = "is a heat id that a spreadsheet has rounded. Use the original file."


def label(text: str) -> str:
    """A spreadsheet's 4711.0 is 4711."""
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ").strip("\0 ")
    return text[:-2] if text[-2:] in (".0", ",0") and text[:-2].isdigit() else text


def coded_labels(cells: Cells) -> tuple[NDArray[np.int32], NDArray[np.object_]]:
    """Each cell as an index into the distinct labels."""
    codes, texts = distinct(cells)
    merged, names = pd.factorize(np.array([label(text) for text in texts], object))
    return merged.astype(np.int32).take(codes), names


def labels(cells: Cells) -> NDArray[np.object_]:
    codes, names = coded_labels(cells)
    return names.take(codes)


def is_rounded(text: str) -> bool:
    """Whether a long id has lost digits, as 2.40325E+11 has."""
    match = EXPONENT.fullmatch(text)
    return bool(match and len(match[1]) < int(match[2]) > 10)


def heat_id(text: str, points_group: bool = False) -> str:
    """Empty for none. 24.001 is an id as it stands, unless the file's `points_group` thousands."""
    if text.isascii() and text.isdigit():
        return text
    text = label(unicodedata.normalize("NFKC", text))
    if EXPONENT.fullmatch(text) and not is_rounded(text):
        return f"{float(text.replace(',', '.')):.0f}"
    if (grouped := GROUPED.fullmatch(text)) and (grouped[1] != "." or points_group):
        return text.replace(grouped[1], "")
    return "" if text in NO_HEAT else text
