"""The fourth step: the methods to compare, their options, and the unit's settings."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QScrollArea

from oss_desktop.sdk import Method, Model, Refusal, Unit, settings_for
from oss_desktop.shell.background import Background
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.job import Job
from oss_desktop.shell.models.shelf import in_service
from oss_desktop.shell.wizard.plan import Plan, Twin
from oss_desktop.shell.wizard.step import LARGEST_SEED, Step, chooser, counter, form, refill
from oss_desktop.training.comparison import BASELINE
from oss_desktop.training.train import Recipe, missing_extra
from oss_desktop.widgets import Button, Label, Panel, SettingsForm, ask_to_open, column, literal, row

MOST_LOOP_HEATS = 100
AFRESH, FROM_SERVICE, FROM_FILE = "Afresh", "From the station's model in service", "From a model file…"
INFERRED = "A setting left at its default may be read off the data. The model keeps its settings."


class MethodCard(Panel):
    """One method: whether to train it, its options, and a model to go on learning from."""

    changed = Signal()

    def __init__(self, unit: Unit, method: Method, plan: Plan) -> None:
        super().__init__()
        self.method, self._unit, self._plan = method, unit, plan
        self.previous: Model | None = None
        self._loading = Background(self)
        remedy = missing_extra(method)
        self.chosen = QCheckBox(literal(f"{method.name}: {method.title}"))
        self.chosen.setChecked(not remedy and method.name in (unit.methods[0].name, "paper", BASELINE))
        self.chosen.setEnabled(not remedy and method.name != BASELINE)
        self.start = chooser()
        self.start.addItems([AFRESH, *[FROM_SERVICE] * bool(plan.station), FROM_FILE])
        self.note = Label(role="warning" if remedy else "muted", wrap=True)
        unfold = Button("Options", role="quiet")
        unfold.setCheckable(True)
        self.body.addLayout(row(self.chosen, None, unfold))
        if method.continues and not remedy:
            self.body.addLayout(form(("Learn", self.start)))
        self.body.addWidget(self.note)
        self.note.say(
            remedy or ("Always trained: the others are judged against it." * (method.name == BASELINE))
        )
        unfold.setVisible(bool(method.options.model_fields) and not remedy)
        unfold.toggled.connect(lambda opened: self.options.setVisible(opened))
        self.chosen.toggled.connect(self.changed)
        self.start.activated.connect(self._start_chosen)

    @cached_property
    def options(self) -> SettingsForm:
        """Made when it is first unfolded."""
        options = SettingsForm(self.method.options)
        options.changed.connect(self.changed)
        self.body.addWidget(options)
        return options

    def recipe(self, settings: Mapping[str, Any], seed: int) -> Recipe:
        try:
            options = self.options.changes() if "options" in vars(self) else {}
        except Refusal as refusal:
            raise Refusal(f"The options of {self.method.name}. {refusal}") from None
        return Recipe(self.method.name, settings, options, seed, self.previous)

    def continue_from_file(self, path: Path) -> None:
        self._loading.run(partial(Model.read, path), partial(self._continue, FROM_FILE))

    def _start_chosen(self) -> None:
        wanted, plan = self.start.currentText(), self._plan
        self._continue(AFRESH, None)
        if wanted == FROM_FILE:
            ask_to_open(
                self, "A model to go on learning from", "Models (*.ossmodel)", self.continue_from_file
            )
        elif wanted == FROM_SERVICE:
            read = partial(in_service, plan.plant, plan.home, plan.station)
            self._loading.run(read, partial(self._continue, FROM_SERVICE))

    def _continue(self, choice: str, model: Model | None) -> None:
        if model:
            settings_for(self._unit, {}, model)
            if model.method != self.method.name:
                raise Refusal(f"That is a {model.method} model. Choose one made by {self.method.name}.")
        self.previous = model
        self.start.setCurrentText(choice)
        self.note.say(f"It goes on from model {model.id}." if model else "")
        self.changed.emit()


class MethodsStep(Step):
    title = "Methods"
    about = "Each method is fitted on the earlier data and scored on the later, which it has not seen."
    onward = "Train"

    def __init__(self, desk: Desk, plan: Plan, job: Job) -> None:
        super().__init__(desk, plan, job)
        self.cards: dict[str, MethodCard] = {}
        self.settings: SettingsForm | None = None
        self._built_for: object = None
        self.seed, self.loop_size = counter(0, LARGEST_SEED), counter(1, 100_000)
        self.loop = QCheckBox("Follow each model's advice on the twin for")
        self.loop.setChecked(True)
        self._methods, self._settings = QScrollArea(widgetResizable=True), QScrollArea(widgetResizable=True)
        run = Panel("", row(Label("Seed"), self.seed, None, self.loop, self.loop_size))
        settings = Panel("Settings of the unit", Label(INFERRED, "muted", wrap=True), self._settings)
        self.setLayout(layout := row(column(self._methods, run), settings))
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.seed.setAccessibleName("Seed")
        self.loop.toggled.connect(self.changed)
        for box in (self.seed, self.loop_size):
            box.valueChanged.connect(self.changed)

    def build(self) -> None:
        """The forms for the plan's unit, unless they are there."""
        plan = self.plan
        given = plan.plant.station(plan.station).settings if plan.station else {}
        if self._built_for == (plan.unit, plan.station, given):
            return
        self._built_for, unit = (plan.unit, plan.station, given), self.unit
        self.cards = {method.name: MethodCard(unit, method, plan) for method in unit.methods}
        self.settings = SettingsForm(unit.settings, given)
        self.settings.changed.connect(self.changed)
        for card in self.cards.values():
            card.changed.connect(self.changed)
        refill(self._methods, column(*self.cards.values(), None))
        refill(self._settings, column(self.settings))
        self.loop_size.setValue(max(2, min(unit.twin_size // 4, MOST_LOOP_HEATS)))
        self.loop_size.setSuffix(f" {unit.heat_word if unit.has_heats else 'day'}s")

    def prepare(self, ready: Callable[[], object]) -> None:
        self.build()
        for widget in (self.loop, self.loop_size):
            widget.setVisible(isinstance(self.plan.origin, Twin) and bool(self.unit.kpis))
        ready()

    def finish(self) -> None:
        plan, cards = self.plan, [card for card in self.cards.values() if card.chosen.isChecked()]
        if not cards or not self.settings:
            raise Refusal("No method is chosen. Tick at least one.")
        plan.settings = self.settings.changes()
        plan.recipes = tuple(card.recipe(plan.settings, self.seed.value()) for card in cards)
        plan.loop_size = self.loop_size.value() if self.loop.isChecked() and self.unit.kpis else 0
