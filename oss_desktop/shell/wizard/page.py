"""The Train page: the wizard's steps in order, over one process that holds the data."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from oss_desktop.sdk import Refusal
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.job import Job, JobBar
from oss_desktop.shell.wizard.data_step import DataStep
from oss_desktop.shell.wizard.mapping_step import MappingStep
from oss_desktop.shell.wizard.methods_step import MethodsStep
from oss_desktop.shell.wizard.plan import Plan
from oss_desktop.shell.wizard.quality_step import QualityStep
from oss_desktop.shell.wizard.results_step import ResultsStep
from oss_desktop.shell.wizard.save_step import SaveStep
from oss_desktop.shell.wizard.step import Step
from oss_desktop.widgets import Button, Label, Panel, column, row

TRAINING = (
    "Training runs in its own process, at low priority.\nLive advice goes on, and you can use other pages."
)


class WizardPage(QWidget):
    """Going back loses nothing. A change makes the later steps void, until they are reached again."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.plan, self.job = Plan(desk.plant, desk.site.home), Job(self)
        self._scratch = TemporaryDirectory(prefix="oss-train-", ignore_cleanup_errors=True)
        shared = desk, self.plan, self.job
        self.data, self.mapping, self.quality = DataStep(*shared), MappingStep(*shared), QualityStep(*shared)
        self.methods, self.results = MethodsStep(*shared), ResultsStep(*shared)
        self.saving = SaveStep(*shared, self.results, Path(self._scratch.name))
        self.steps = (self.data, self.mapping, self.quality, self.methods, self.results, self.saving)
        self.current: Step = self.data
        self._reached = 0
        self._training = False
        self.about, self.problem, self.bar = Label(role="muted"), Label("", "problem", True), JobBar(self.job)
        self.back = Button("Back", lambda: self._show(self._neighbour(-1)), key="Alt+Left")
        self.next = Button("Next", self._advance, "primary", "Alt+Right")
        self.crumbs = [Button(step.title, partial(self._show, step), "choice") for step in self.steps]
        self._stack, self._waiting = QStackedWidget(), QWidget()
        self.training_bar = JobBar(self.job)
        self._lay_out()
        for step in self.steps:
            step.changed.connect(partial(self._void_after, step))
            step.failed.connect(self.problem.say)
        self.mapping.reset_wanted.connect(self.data.forget_mapping)
        self.job.busy.connect(self._busy)
        self.job.cancelled.connect(lambda: self.problem.say("Cancelled. Your choices are kept.", "muted"))
        desk.plant_changed.connect(self._plant_changed)
        desk.plugins_ready.connect(self._plant_changed)
        self._show(self.data)

    def shut_down(self) -> None:
        self.job.close()
        self._scratch.cleanup()

    def _lay_out(self) -> None:
        panel = Panel("", Label("Training", "heading"), self.training_bar, Label(TRAINING, "muted"))
        panel.setFixedWidth(640)
        self._waiting.setLayout(column(None, row(None, panel, None), None))
        for widget in (*self.steps, self._waiting):
            self._stack.addWidget(widget)
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for number, crumb in enumerate(self.crumbs, 1):
            crumb.setText(f"{number}  {crumb.text()}")
            crumb.setCheckable(True)
            crumb.setMinimumWidth(96)
        self.next.setMinimumWidth(96)
        status = QWidget(minimumHeight=36)
        status.setLayout(column(self.problem, self.bar, spacing=0))
        foot = row(status, self.back, self.next, spacing=12)
        foot.setStretch(0, 1)
        head = row(Label("Train a model", "title"), None, *self.crumbs, spacing=4)
        self.setLayout(layout := column(head, self.about, self._stack, foot, margin=12))
        layout.setStretch(2, 1)

    def _neighbour(self, way: int) -> Step:
        """The current step, if there is none that way."""
        others = self.steps[self.steps.index(self.current) :: way][1:]
        return next((step for step in others if step.applies), self.current)

    def _advance(self) -> None:
        self.problem.say("", "problem")
        try:
            if self.steps.index(self.current) == self._reached:
                self.current.finish()
                step = self._neighbour(1)
                step.prepare(partial(self._show, step))
                self._training = step is self.results
                self._refresh()
            else:
                self._show(self._neighbour(1))
        except Refusal as refusal:
            self.problem.say(str(refusal))

    def _show(self, step: Step) -> None:
        self.current, self._reached = step, max(self._reached, self.steps.index(step))
        self.problem.say("", "problem")
        self._refresh()

    def _void_after(self, step: Step) -> None:
        self._reached = min(self._reached, self.steps.index(step))
        if self.steps.index(self.current) > self._reached:
            self.job.cancel()
            self.current = step
        self._refresh()

    def _busy(self) -> None:
        self._training = False
        self.problem.say("", "problem")
        self._refresh()

    def _refresh(self) -> None:
        idle, current = not self.job.running, self.current
        self._stack.setCurrentWidget(self._waiting if self._training else current)
        self._stack.setEnabled(idle or self._training)
        self.bar.setVisible(not idle and not self._training)
        self.about.setText(current.about)
        self.back.setEnabled(idle and current is not self.data)
        self.next.setEnabled(idle and current is not self.saving)
        self.next.setText(current.onward if self.steps.index(current) == self._reached else "Next")
        self.next.setShortcut("Alt+Right")
        for index, (step, crumb) in enumerate(zip(self.steps, self.crumbs, strict=True)):
            crumb.setChecked(step is current)
            crumb.setEnabled(idle and index <= self._reached and step.applies)

    def _plant_changed(self) -> None:
        """Work in hand is kept, unless its unit or station is gone or different."""
        plan, desk = self.plan, self.data.desk
        same = desk.plant.stations.get(plan.station) == plan.plant.stations.get(plan.station)
        begun = self._reached > 0 or self.job.running
        if not (same and begun and plan.unit in desk.plugins.units):
            self.job.cancel()
            self.data.refresh()
        plan.plant = desk.plant
