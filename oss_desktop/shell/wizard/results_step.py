"""The fifth step: it trains, and shows the methods side by side."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QScrollArea, QTabWidget

from oss_desktop.sdk import Figure
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.job import Job
from oss_desktop.shell.models.gallery import Gallery, Page, on_one_scale
from oss_desktop.shell.wizard import work
from oss_desktop.shell.wizard.plan import Plan
from oss_desktop.shell.wizard.step import Step, refill
from oss_desktop.training.comparison import BASELINE
from oss_desktop.widgets import Label, Panel, column, row, theme

WARNING = theme.SHAPES["medium"]


class ResultsStep(Step):
    title = "Results"
    about = "The verdicts judge predictions on unseen data, not the advice. ± is the 95% confidence interval."

    def __init__(self, desk: Desk, plan: Plan, job: Job) -> None:
        super().__init__(desk, plan, job)
        self.results: work.Results | None = None
        self.verdicts, self.tabs = QScrollArea(widgetResizable=True), QTabWidget()
        self.scores, self.plots, self.loop, self.pages = (Gallery() for _ in range(4))
        self.tabs.addTab(self.scores, "Scores")
        self.tabs.addTab(self.plots, "Predicted against measured")
        self.tabs.addTab(self.loop, "Closed loop")
        self.tabs.addTab(self.pages, "Inside the models")
        self.verdicts.setFixedHeight(150)
        self.setLayout(column(self.verdicts, Panel("", self.tabs)))

    def prepare(self, ready: Callable[[], object]) -> None:
        self.run(partial(work.trained, replace(self.plan)), self._show, ready)

    def _show(self, results: work.Results) -> None:
        self.results, found = results, results.findings
        cards = [
            _card(method, finding.headline, "\n".join(finding.verdicts), bool(finding.doubt))
            for method, finding in found.items()
            if method != BASELINE or len(found) == 1
        ]
        cards += [_card(method, "It could not be trained.", why) for method, why in results.refused.items()]
        refill(self.verdicts, layout := row(*cards))
        for index in range(len(cards)):
            layout.setStretch(index, 1)
        plots: dict[str, list[Figure]] = {}
        for finding in found.values():
            for name, plot in finding.plots.items():
                plots.setdefault(name, []).append(plot)
        pages: list[Page] = []
        for method, finding in found.items():
            if figures := finding.model.figures:
                pages += [(method.upper(), []), *((figure.title, [figure]) for figure in figures)]
        self.scores.show_pages([("Scores", [results.scores])])
        self.plots.show_pages(list(plots.items()), on_one_scale)
        self.loop.show_pages([("Closed loop", [results.closed_loop])] if results.closed_loop else [])
        self.pages.show_pages(pages)
        for index, there in enumerate((True, plots, results.closed_loop, pages)):
            self.tabs.setTabVisible(index, bool(there))
        self.tabs.setCurrentIndex(0)


def _card(method: str, headline: str, details: str, doubtful: bool = True) -> Panel:
    heading = Label(f"{WARNING} {headline}" if doubtful else headline, "heading", wrap=True)
    return Panel(method, heading, Label(details, wrap=True), None)
