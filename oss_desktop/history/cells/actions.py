"""An accepted action in CSV, whose one cell holds both its name and its amount: `blow = 42`."""

import re

import numpy as np
from numpy.typing import NDArray

from oss_desktop.history.cells.numbers import PLAIN
from oss_desktop.sdk import Floats

BEFORE_AMOUNT = " = "


def with_amounts(texts: NDArray[np.object_], values: Floats) -> tuple[NDArray[np.object_], Floats]:
    """The actions' names, and their amounts. One that is written without an amount keeps its value."""
    names, amounts = texts.copy(), values.copy()
    for row, text in enumerate(texts):
        name, _, amount = text.rpartition(BEFORE_AMOUNT)
        if name and re.match(PLAIN, amount):
            names[row], amounts[row] = name, float(amount)
    return names, amounts
