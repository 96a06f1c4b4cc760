"""The paper's procedure, for either kind of network: select the variables, search, then fit on all."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from oss_bfgas import gaps
from oss_bfgas.frame import Frame
from oss_bfgas.methods.cascade import NCV_AHEAD, Cascade, Echo, Lstm, Network, Standard, in_blocks, variable
from oss_bfgas.methods.features import DOWNSTREAM
from oss_bfgas.methods.pages import nrmse_percent
from oss_bfgas.methods.selection import selected
from oss_bfgas.methods.study import Study
from oss_bfgas.settings import HORIZON_S
from oss_bfgas.signals import BLAST, FLOW, NCV, OXYGEN, PRESSURE, STOVE_BFG, STOVE_COG, title
from oss_desktop.learning.search import Range, Search, Trial, best, study_name
from oss_desktop.sdk import MINUTE_S, Figure, Fit, Floats, Line, Plot, Refusal, Table, Training

FITTED_SHARE = 0.6
FOLDS = 3
FEWEST_ROWS = 10
PAPERS_INPUTS = {  # each with the schedules
    FLOW: (OXYGEN, BLAST, PRESSURE, FLOW),
    NCV: (OXYGEN, BLAST, PRESSURE, FLOW, "co", "h2", NCV),
    STOVE_BFG: (BLAST, STOVE_BFG, STOVE_COG),
    STOVE_COG: (BLAST, STOVE_BFG, STOVE_COG, NCV_AHEAD),
}

Values = Mapping[str, float]
Fitter = Callable[[np.ndarray, np.ndarray, np.ndarray, Values], Echo | Lstm]
"""Takes the inputs and labels of every step, the rows to learn from, and the hyperparameters."""


class TooFewRows(Refusal):
    """The history is too short or too broken for a network."""


@dataclass(frozen=True, eq=False)
class Task:
    """One quantity's inputs and labels at every step, standardised, and the steps to fit and to check on."""

    name: str
    inputs: np.ndarray
    labels: np.ndarray
    fitted: np.ndarray
    checked: np.ndarray
    usable: np.ndarray
    fitter: Fitter

    def fit(self, rows: np.ndarray, values: Values) -> Echo | Lstm:
        return self.fitter(self.inputs[: rows[-1] + 1], self.labels, rows, values)

    def forecast(self, rows: np.ndarray, values: Values) -> np.ndarray:
        """From every step, by a network that has learnt from the rows alone."""
        core = self.fit(rows, values)
        return core.outputs(core.states(self.inputs))

    def error(self, values: Values) -> float:
        return nrmse_percent(self.forecast(self.fitted, values)[self.checked], self.labels[self.checked])


def train_cascade(
    training: Training,
    label: str,
    space: Mapping[str, Range],
    fitter: Fitter,
    last_pages: Callable[[Task, Values], tuple[Figure, ...]] = lambda task, values: (),
) -> Fit:
    """`label` names the kind of network with whatever options change its errors."""
    study, options = Study.of(training, FITTED_SHARE), training.options
    count = len(study.frame.layout.targets)
    searches: dict[str, list[Trial]] = {}
    pages: list[Figure] = []

    def searched(task: Task) -> Values:
        done = len(searches)

        def progress(share: float, step: str) -> None:
            training.progress((done + 0.8 * share) / count, f"{title(task.name)}: {step.lower()}")

        name = study_name(f"bfgas-{task.name}", label, space, training.seed, task.inputs, task.labels)
        seconds = options.minutes * MINUTE_S / count
        search = Search(name, space, options.trials, seconds, training.seed, training.storage)
        searches[task.name] = search.run(task.error, progress)
        progress(1, "Fitting")
        values = best(searches[task.name]).values
        if len(searches) == count:
            pages.extend(last_pages(task, values))
        return values

    cascade, forecasts = fitted_cascade(study, fitter, searched, options.generations, training.seed)
    return study.finish(forecasts, (*_search_pages(searches, cascade.networks), *pages), cascade=cascade)


def fitted_cascade(
    study: Study, fitter: Fitter, values_for: Callable[[Task], Values], generations: int, seed: int
) -> tuple[Cascade, dict[str, Floats]]:
    """The networks, and their forecasts from the checked origins before they were fitted on those too."""
    frame, layout = study.frame, study.frame.layout
    names = (*(name for name in layout.names if name not in DOWNSTREAM), *layout.schedules)
    columns = {name: variable(frame, name, np.arange(len(frame))) for name in names}
    networks, forecasts = {}, {}
    for name in layout.targets:
        offered = {each: values for each, values in columns.items() if each != NCV_AHEAD or name == STOVE_COG}
        task, variables, target = _task(study, name, offered, fitter, generations, seed)
        values = values_for(task)
        forecast = task.forecast(task.fitted, values)
        forecasts[name] = target.undone(forecast[study.checked])
        if name == NCV and STOVE_COG in layout.targets:
            columns[NCV_AHEAD] = in_blocks(frame, target.undone(_out_of_fold(task, values, forecast)))
        networks[name] = Network(variables, target, task.fit(task.usable, values))
    return Cascade(networks), forecasts


def _task(
    study: Study, name: str, offered: Mapping[str, Floats], fitter: Fitter, generations: int, seed: int
) -> tuple[Task, dict[str, Standard], Standard]:
    frame, until = study.frame, study.fitted_until
    target = Standard.of(frame[name][:until])
    labels = ((_labels(frame, name) - target.mean) / target.deviation).astype(np.float32)
    usable = np.flatnonzero(np.isfinite(labels).all(axis=1) & np.isfinite(frame.latest(name)))
    usable = usable[usable >= frame.layout.steps(HORIZON_S)]  # the washout
    fitted, checked = usable[usable < until], usable[usable >= study.checked_from]
    if min(len(fitted), len(checked)) < FEWEST_ROWS:
        raise TooFewRows(f"{title(name)} has too few unbroken hours for this method. Give a longer history.")
    standards = {each: Standard.of(values[:until]) for each, values in offered.items()}
    scaled = {each: standards[each](values) for each, values in offered.items()}
    papers = (*PAPERS_INPUTS[name], *frame.layout.schedules)
    chosen = selected(scaled, labels, usable, papers, generations, seed)
    if NCV_AHEAD in offered and NCV_AHEAD not in chosen:
        chosen.append(NCV_AHEAD)
    task = Task(name, np.hstack([scaled[each] for each in chosen]), labels, fitted, checked, usable, fitter)
    return task, {each: standards[each] for each in chosen}, target


def _labels(frame: Frame, name: str) -> Floats:
    """All of a row's outputs share one fit, so short gaps in them are bridged."""
    return gaps.around(frame.latest(name), np.arange(len(frame)), frame.layout.horizons)


def _out_of_fold(task: Task, values: Values, forecast: np.ndarray) -> np.ndarray:
    """The forecasts, with those of the fitted rows made again by networks that have not seen them."""
    horizon, forecast = task.labels.shape[1], forecast.copy()
    for fold in np.array_split(np.arange(task.fitted[-1] + 1), FOLDS):
        others = task.fitted[(task.fitted < fold[0] - horizon) | (task.fitted > fold[-1] + horizon)]
        if len(others):
            forecast[fold] = task.forecast(others, values)[fold]
    return forecast


def _search_pages(searches: Mapping[str, list[Trial]], networks: Mapping[str, Network]) -> tuple[Figure, ...]:
    lines = []
    rows: list[tuple[str | float, ...]] = []
    for name, trials in searches.items():
        errors, found = np.array([trial.error for trial in trials]), best(trials)
        lines.append(Line(title(name), np.arange(1.0, len(trials) + 1), np.minimum.accumulate(errors)))
        rows.append(
            (title(name), len(trials), *(float(f"{v:.3g}") for v in (found.error, *found.values.values())))
        )
    headings = (
        "Quantity",
        "Trials",
        "NRMSE (%)",
        *(key.replace("_", " ").capitalize() for key in found.values),
    )
    inputs = tuple(
        (title(name), *("kept" if name in network.variables else "" for network in networks.values()))
        for name in dict.fromkeys(name for network in networks.values() for name in network.variables)
    )
    return (
        Plot("The search", "Trial", "Best NRMSE so far (%)", tuple(lines), "On the last 40% of the history."),
        Table("The best trials", headings, tuple(rows)),
        Table("Variables that the genetic algorithm kept", ("Input", *map(title, networks)), inputs),
    )
