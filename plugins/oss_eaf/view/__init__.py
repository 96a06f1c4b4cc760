"""The EAF view: the elements, the path, and below them the what-if slider or a blow's countdown."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QSlider, QStackedWidget, QWidget

from oss_desktop.sdk import Action, Advice, Scene
from oss_desktop.widgets import Button, Label, RangeBar, StateView, column, row
from oss_eaf.state import Countdown, EafState, Element
from oss_eaf.view.chances import ChanceBar
from oss_eaf.view.path import PathChart

BARS = (
    ("C", "%", 3, 1.2),
    ("Si", "%", 2, 0.5),
    ("P", "%", 4, 0.04),
    ("S", "%", 4, 0.02),
    ("H", "ppm", 1, 12.0),
    ("O", "%", 3, 0.2),
)


class EafView(StateView):
    def __init__(self) -> None:
        super().__init__()
        self.bars = {symbol: RangeBar(symbol, unit, decimals) for symbol, unit, decimals, _ in BARS}
        self.chart, self.chances = PathChart(), ChanceBar()
        self.slider, self.dose = QSlider(Qt.Orientation.Horizontal), Label()
        self.slider.setAccessibleName("What if this much oxygen is blown")
        self.slider.valueChanged.connect(self._try)
        self.dose.setFixedWidth(215)
        self.back = Button("Advised", self._stop_trying, "quiet")
        self.countdown, self.progress = Label("", "heading"), QProgressBar()
        self.progress.setTextVisible(False)
        self.what_if, self.blowing, self.foot = QWidget(), QWidget(), QStackedWidget()
        self.what_if.setLayout(row(Label("What if", "muted"), self.slider, self.dose, self.back))
        self.blowing.setLayout(row(self.countdown, self.progress))
        self.foot.addWidget(self.what_if)
        self.foot.addWidget(self.blowing)
        self.foot.setFixedHeight(30)

        body = row(
            column(*self.bars.values(), spacing=2), column(self.chart, self.chances, spacing=4), spacing=14
        )
        body.setStretch(0, 2)
        body.setStretch(1, 3)
        self.setLayout(column(body, self.foot, spacing=4))
        self._trying: Action | None = None
        self._subject: tuple[str, int] = ("", 0)
        self._step_nm3 = 1.0

    def show_scene(self, scene: Scene) -> None:
        self.scene = scene
        state = scene.display.state if isinstance(scene.display.state, EafState) else None
        subject = (scene.heat.id, len(scene.heat.log))
        if self._trying and (subject != self._subject or not (state and state.largest_nm3)):
            self._trying = None
            self.tried.emit(None)
        self._subject = subject
        tried = scene.tried if self._trying else None
        self._show_elements(state, tried or scene.advice)
        self._show_slider(state, scene.advice, tried)
        self.chart.show_path(state, scene.advice, tried)
        self.chances.show_chances((tried or scene.advice).figures)
        self.foot.setCurrentWidget(self.blowing if state and state.countdown else self.what_if)
        if state and state.countdown:
            self._show_countdown(state.countdown)

    def _show_elements(self, state: EafState | None, advice: Advice) -> None:
        elements = {element.symbol: element for element in state.elements} if state else {}
        for symbol, *_, usual_top in BARS:
            if (element := elements.get(symbol)) is None:
                self.bars[symbol].show_value(None)
                continue
            target = None if element.high is None else (element.low or 0.0, element.high)
            top = max(usual_top, 1.1 * (element.value or 0), 1.5 * (element.high or 0))
            expected = advice.prediction(symbol)
            interval = (expected.low, expected.high) if expected else None
            self.bars[symbol].show_value(element.value, target, interval, (0, top), *_verdict(element))

    def _show_slider(self, state: EafState | None, advice: Advice, tried: Advice | None) -> None:
        self.what_if.setEnabled(bool(state and state.largest_nm3))
        self.back.setEnabled(self._trying is not None)
        action = self._trying or advice.action
        nm3 = (action.amount or 0.0) if action and action.name == "blow" else 0.0
        result = ((tried or Advice()) if self._trying else advice).predictions
        ends = "".join(f"  {p.value:.3f}% C" if p.name == "C" else f"  {p.value:.0f} °C" for p in result)
        self.dose.setText(f"{nm3:g} Nm³ →{ends}" if nm3 else "")
        if self._trying is None:
            self._step_nm3 = state.step_nm3 if state else 1.0
            self.slider.blockSignals(True)
            self.slider.setRange(1, max(int(state.largest_nm3 / self._step_nm3), 2) if state else 2)
            self.slider.setValue(round(nm3 / self._step_nm3))
            self.slider.blockSignals(False)

    def _show_countdown(self, countdown: Countdown) -> None:
        minutes, seconds = divmod(round(countdown.left_s), 60)
        planned, blown = countdown.planned_nm3, countdown.blown_nm3
        if planned is None:
            self.countdown.say(f"Blowing: about {blown:.0f} Nm³", "heading")
        elif countdown.left_s > 0:
            self.countdown.say(f"{minutes}:{seconds:02d} left, {blown:.0f} of {planned:g} Nm³", "heading")
        else:
            self.countdown.say("▲ Stop the oxygen", "warning")
        self.progress.setValue(min(round(100 * blown / planned), 100) if planned else 0)

    def _try(self, position: int) -> None:
        self._trying = Action("blow", round(position * self._step_nm3, 6), "Nm3")
        self.tried.emit(self._trying)
        if self.scene:
            self.show_scene(self.scene)

    def _stop_trying(self) -> None:
        self._trying = None
        self.tried.emit(None)
        if self.scene:
            self.show_scene(self.scene)


def _verdict(element: Element) -> tuple[str, bool]:
    """A word, and whether it is abnormal. High carbon is not: it is why there is a blow."""
    if element.value is None:
        return "not analysed", False
    if element.stale:
        return "before blow", False
    if element.low is not None and element.value < element.low:
        return "low", True
    if element.symbol != "C" and element.high is not None and element.value > element.high:
        return "high", True
    return "", False
