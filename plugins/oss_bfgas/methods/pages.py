"""The wizard's pages that every method has, and the two measures of error on them."""

import numpy as np

from oss_bfgas import gaps
from oss_bfgas.frame import Frame
from oss_bfgas.settings import GasSettings
from oss_bfgas.signals import BY_NAME, title
from oss_desktop.sdk import Figure, Floats, Line, Plot, Table


def nrmse_percent(forecast: Floats, measured: Floats) -> float:
    """The paper's measure: each horizon's root mean square error over the range, averaged."""
    span = float(np.nanmax(measured) - np.nanmin(measured)) or 1.0
    return 100 * float(gaps.mean(np.sqrt(gaps.mean(((forecast - measured) ** 2).T)))) / span


def skill(forecast: Floats, measured: Floats, start: Floats) -> float:
    """The share of the absolute error of "stays as it is" that the forecast removes."""
    error, naive = (
        float(gaps.mean(np.abs(guess - measured).ravel())) for guess in (forecast, start[:, None])
    )
    return 1 - error / naive if naive else 0.0


def error_pages(frame: Frame, origins: np.ndarray, forecasts: dict[str, Floats]) -> list[Figure]:
    note = "On the later part of the history, by a fit on the earlier part."
    plots, rows = [], []
    for name, forecast in forecasts.items():
        measured, start = frame.ahead(name, origins), frame.start_of_forecast(name, origins)
        lines = tuple(
            Line(label, frame.layout.minutes, gaps.mean(np.abs(guess - measured).T))
            for label, guess in (("Forecast", forecast), ("Stays as it is", start[:, None]))
        )
        y_label = f"Mean absolute error ({BY_NAME[name].unit})"
        if not np.allclose(lines[0].y, lines[1].y, equal_nan=True):  # the baseline is not drawn beside itself
            plots.append(Plot(f"{title(name)}: error by horizon", "Minutes ahead", y_label, lines, note))
        scores = round(skill(forecast, measured, start), 3), round(nrmse_percent(forecast, measured), 2)
        rows.append((title(name), *scores))
    return [Table("Skill over two hours", ("Quantity", "Skill", "NRMSE (%)"), tuple(rows), note), *plots]


def limits_page(given: GasSettings, used: GasSettings) -> Table:
    names = (
        "holder_minimum_nm3",
        "holder_flare_nm3",
        "least_export_nm3_h",
        "most_export_nm3_h",
        "export_ramp_nm3_h_min",
    )
    rows = tuple(
        (
            GasSettings.model_fields[name].title or name,
            round(getattr(used, name)),
            "the history" if getattr(given, name) is None else "the settings",
        )
        for name in names
    )
    note = "A limit that the history never reached is wider than shown. Enter it in the station's settings."
    return Table("Limits of the network", ("Limit", "Value", "From"), rows, note)
