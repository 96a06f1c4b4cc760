"""What the wizard's steps have in common."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLayout, QScrollArea, QSpinBox, QWidget

from oss_desktop.sdk import Unit
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.job import Job
from oss_desktop.shell.wizard.plan import Plan
from oss_desktop.training.process import Work
from oss_desktop.widgets import Label

LARGEST_SEED = 999_999


class Step(QWidget):
    """It writes the engineer's choices into the shared plan. `changed` makes the later steps void."""

    title = ""
    about = ""
    onward = "Next"
    changed = Signal()
    failed = Signal(str)

    def __init__(self, desk: Desk, plan: Plan, job: Job) -> None:
        super().__init__()
        self.desk, self.plan, self.job = desk, plan, job

    @property
    def unit(self) -> Unit:
        return self.desk.unit(self.plan.unit)

    @property
    def stations(self) -> dict[str, str]:
        """The titles of the unit's stations, by name."""
        entries = self.desk.plant.stations.items()
        return {name: entry.title or name for name, entry in entries if entry.unit == self.plan.unit}

    @property
    def applies(self) -> bool:
        return True

    def prepare(self, ready: Callable[[], object]) -> None:
        """Fill the step from the plan, then call `ready`."""
        ready()

    def finish(self) -> None:
        """Complete the plan, or raise `Refusal` if the wizard cannot go on yet."""

    def run[T](
        self, work: Work[T], show: Callable[[T], object], ready: Callable[[], object] | None = None
    ) -> None:
        def done(result: T) -> None:
            show(result)
            if ready:
                ready()

        self.job.run(work, done, self.failed.emit)


def form(*fields: tuple[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, field in fields:
        if isinstance(field, QWidget):
            field.setAccessibleName(title)
        layout.addRow(Label(title), field)
    return layout


def refill(area: QScrollArea, layout: QLayout) -> None:
    """The layout takes the place of what the area held."""
    contents = QWidget()
    contents.setObjectName("contents")
    contents.setLayout(layout)
    area.setWidget(contents)


def counter(low: int, high: int, value: int = 0, suffix: str = "") -> QSpinBox:
    box = QSpinBox(minimum=low, maximum=high, value=value)
    box.setSuffix(suffix)
    return box


def chooser(editable: bool = False) -> QComboBox:
    """A combo box whose long entries do not widen the page."""
    box = QComboBox(editable=editable, minimumContentsLength=12)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    return box


def offer[T](box: QComboBox, choices: Mapping[T, str], chosen: T) -> None:
    """Fill it with titles by value. A chosen value that is not among them is added."""
    titles = choices if chosen in choices else {**choices, chosen: str(chosen)}
    box.clear()
    for value, title in titles.items():
        box.addItem(title, value)
    box.setCurrentIndex(list(titles).index(chosen))
