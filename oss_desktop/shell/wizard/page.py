"""The Train page: the wizard's steps in order, over one process that holds the data."""

from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from oss_desktop.sdk import Refusal
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.job import Job, JobBar
from oss_desktop.shell.turns import Turns
from oss_desktop.shell.wizard.data_step import DataStep
from oss_desktop.shell.wizard.mapping_step import MappingStep
from oss_desktop.shell.wizard.methods_step import MethodsStep
from oss_desktop.shell.wizard.plan import Plan
from oss_desktop.shell.wizard.quality_step import QualityStep
from oss_desktop.shell.wizard.results_step import ResultsStep
from oss_desktop.shell.wizard.save_step import SaveStep
from oss_desktop.shell.wizard.step import Step
from oss_desktop.widgets import Button, Label, Panel, column, row

STEPS: dict[type[Step], str] = {
    DataStep: "data",
    MappingStep: "mapping",
    QualityStep: "quality",
    MethodsStep: "methods",
    ResultsStep: "results",
    SaveStep: "saving",
}
TRAINING = (
    "Training runs in its own process, at low priority.\nLive advice goes on, and you can use other pages."
)


class WizardPage(QWidget):
    """Going back loses nothing. A change makes the later steps void, until they are reached again.

    The later steps are built a turn each, ahead of their use: all at once would stall the window.
    """

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.plan, self.job = Plan(desk.plant, desk.site.home), Job(self)
        self._scratch = TemporaryDirectory(prefix="oss-train-", ignore_cleanup_errors=True)
        self._shared = desk, self.plan, self.job
        self._reached = 0
        self._training = False
        self.about, self.problem, self.bar = Label(role="muted"), Label("", "problem", True), JobBar(self.job)
        self.back = Button("Back", lambda: self._show(self._neighbour(-1)), key="Alt+Left")
        self.next = Button("Next", self._advance, "primary", "Alt+Right")
        self.crumbs = [Button(kind.title, partial(self._go_to, i), "choice") for i, kind in enumerate(STEPS)]
        self._stack, self._waiting = QStackedWidget(), QWidget()
        self.training_bar = JobBar(self.job)
        self._lay_out()
        self.data = self._adopt(DataStep(*self._shared))
        self.current: Step = self.data
        self.job.busy.connect(self._busy)
        self.job.cancelled.connect(lambda: self.problem.say("Cancelled. Your choices are kept.", "muted"))
        desk.plant_changed.connect(self._plant_changed)
        desk.plugins_ready.connect(self._plant_changed)
        self._show(self.data)
        self._turns = Turns(self)
        for index in range(1, len(STEPS)):
            self._turns.add(partial(self._step, index))
        self._turns.add(lambda: self.quality.plots)

    @cached_property
    def mapping(self) -> MappingStep:
        step = self._adopt(MappingStep(*self._shared))
        step.reset_wanted.connect(self.data.forget_mapping)
        return step

    @cached_property
    def quality(self) -> QualityStep:
        return self._adopt(QualityStep(*self._shared))

    @cached_property
    def methods(self) -> MethodsStep:
        return self._adopt(MethodsStep(*self._shared))

    @cached_property
    def results(self) -> ResultsStep:
        return self._adopt(ResultsStep(*self._shared))

    @cached_property
    def saving(self) -> SaveStep:
        return self._adopt(SaveStep(*self._shared, self.results, Path(self._scratch.name)))

    def shut_down(self) -> None:
        self.job.close()
        self._scratch.cleanup()

    def _adopt[S: Step](self, step: S) -> S:
        self._stack.addWidget(step)
        step.changed.connect(partial(self._void_after, step))
        step.failed.connect(self.problem.say)
        return step

    def _step(self, index: int) -> Step:
        step: Step = getattr(self, list(STEPS.values())[index])
        return step

    def _go_to(self, index: int) -> None:
        self._show(self._step(index))

    def _lay_out(self) -> None:
        panel = Panel("", Label("Training", "heading"), self.training_bar, Label(TRAINING, "muted"))
        panel.setFixedWidth(640)
        self._waiting.setLayout(column(None, row(None, panel, None), None))
        self._stack.addWidget(self._waiting)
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
        others = map(self._step, range(len(STEPS))[_place(self.current) :: way][1:])
        return next((step for step in others if step.applies), self.current)

    def _advance(self) -> None:
        self.problem.say("", "problem")
        try:
            if _place(self.current) == self._reached:
                self.current.finish()
                step = self._neighbour(1)
                step.prepare(partial(self._show, step))
                self._training = isinstance(step, ResultsStep)
                self._refresh()
            else:
                self._show(self._neighbour(1))
        except Refusal as refusal:
            self.problem.say(str(refusal))

    def _show(self, step: Step) -> None:
        self.current, self._reached = step, max(self._reached, _place(step))
        self.problem.say("", "problem")
        self._refresh()
        if isinstance(step, QualityStep):
            self._turns.add(self.methods.build)

    def _void_after(self, step: Step) -> None:
        self._reached = min(self._reached, _place(step))
        if _place(self.current) > self._reached:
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
        self.next.setEnabled(idle and not isinstance(current, SaveStep))
        self.next.setText(current.onward if _place(current) == self._reached else "Next")
        self.next.setShortcut("Alt+Right")
        for index, crumb in enumerate(self.crumbs):
            crumb.setChecked(index == _place(current))
            crumb.setEnabled(idle and index <= self._reached and self._step(index).applies)

    def _plant_changed(self) -> None:
        """Work in hand is kept, unless its unit or station is gone or different."""
        plan, desk = self.plan, self.data.desk
        same = desk.plant.stations.get(plan.station) == plan.plant.stations.get(plan.station)
        begun = self._reached > 0 or self.job.running
        if not (same and begun and plan.unit in desk.plugins.units):
            self.job.cancel()
            self.data.refresh()
        plan.plant = desk.plant


def _place(step: Step) -> int:
    return list(STEPS).index(type(step))
