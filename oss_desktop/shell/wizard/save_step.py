"""The last step: keep a model as a file or at a station, approve it, and watch it replay."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from oss_desktop.sdk import Model
from oss_desktop.shell.background import Background
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.job import Job
from oss_desktop.shell.models import shelf
from oss_desktop.shell.models.signature import Signature
from oss_desktop.shell.wizard import work
from oss_desktop.shell.wizard.plan import Plan
from oss_desktop.shell.wizard.results_step import ResultsStep
from oss_desktop.shell.wizard.step import Step, chooser, form, offer
from oss_desktop.training.findings import Finding
from oss_desktop.widgets import Button, Label, Panel, ask_to_save, column, row, scrolling

ROLES = (
    "A candidate is only kept. A shadow runs and is scored, but the operator does not see it. "
    "An approved model advises from the station's next heat, and the Models page can roll it back."
)
NO_STATION = "The plant has no station of this unit. Add one on the Set-up page, or save the model as a file."
SEEN = "The replay plays the training data, which the saved model has seen: judge it by the scores."


class SaveStep(Step):
    title = "Save"
    about = "Keep the model, and put it to work if you trust it."

    def __init__(self, desk: Desk, plan: Plan, job: Job, results: ResultsStep, scratch: Path) -> None:
        super().__init__(desk, plan, job)
        self._results, self._scratch, self._saving = results, scratch, Background(self)
        self._findings: dict[str, Finding] = {}
        self.method, self.station, self.signature = chooser(), chooser(), Signature(desk)
        self.facts, self.verdicts, self.outcome = (
            Label("", "muted", True),
            Label(wrap=True),
            Label("", "heading", True),
        )
        self.keep = Button("Keep as a candidate", lambda: self._change("add"))
        self.shadow = Button("Run as the shadow", lambda: self._change("shadow"))
        self.approve = Button("Approve", lambda: self._change("approve"), "primary")
        self.replay = Button("Replay it", self._replay)
        self._roles = Label(ROLES, "muted", wrap=True)
        save = Button("Save as a file…", lambda: ask_to_save(self, "Save the model", "ossmodel", self.save))
        model = Panel("Model", form(("Method", self.method)), self.facts)
        model.body.addWidget(scrolling(column(self.verdicts, None)), 1)
        model.body.addLayout(column(Label(SEEN, "muted", wrap=True), row(save, self.replay, None)))
        buttons = row(self.keep, self.shadow, self.approve, None)
        self._station = Panel(
            "At a station",
            form(("Station", self.station)),
            self._roles,
            self.signature,
            buttons,
            self.outcome,
            None,
        )
        self.setLayout(layout := row(model, self._station))
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.method.activated.connect(self._describe)
        self._saving.busy.connect(self.setDisabled)

    @property
    def model(self) -> Model:
        return self._finding.model

    @property
    def _finding(self) -> Finding:
        return self._findings[self.method.currentData()]

    def prepare(self, ready: Callable[[], object]) -> None:
        found = self._findings = self._results.results.findings if self._results.results else {}
        titles = {name: f"{name}: {self.unit.method(name).title}" for name in found}
        offer(self.method, titles, min(found, key=lambda name: bool(found[name].doubt)))
        stations = self.stations
        offer(self.station, stations, self.plan.station or next(iter(stations), ""))
        self._station.setEnabled(bool(stations))
        self._roles.setText(ROLES if stations else NO_STATION)
        self._describe()
        ready()

    def save(self, path: Path) -> None:
        self._saving.run(partial(shelf.export, self.model, path), self.desk.notify)

    def _describe(self) -> None:
        finding = self._finding
        self.facts.setText(shelf.described(finding.model, self.unit, self.desk.plant.timezone))
        self.verdicts.setText("\n\n".join(finding.verdicts) or finding.headline)
        self.signature.doubt(finding.model, finding.doubt)
        self.outcome.setText("")

    def _change(self, deed: shelf.Deed) -> None:
        by = self.signature.signed(approving=deed == "approve")
        place = shelf.Place(self.desk.plant, self.desk.site, self.station.currentData())
        self.outcome.setText("")
        change = partial(shelf.change, place, self.unit, deed, self.model, by)
        self._saving.run(change, self.outcome.setText, self.failed.emit)

    def _replay(self) -> None:
        replay = partial(work.replay_of, replace(self.plan), self.model, self._scratch)
        self.run(replay, self.desk.open_replay)
