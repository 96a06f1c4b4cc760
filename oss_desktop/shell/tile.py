"""A station on the plant page: its advice, main figure, small trend and health."""

from bisect import bisect

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from oss_desktop.engine.messages import Snapshot
from oss_desktop.shell import summary
from oss_desktop.shell.big_text import BigText, ExpectedFigure
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.pages import STATION
from oss_desktop.shell.station.pictures import picture_of, time_range
from oss_desktop.widgets import Drawing, Label, Panel, Pen, row, theme
from oss_desktop.widgets.canvas import Canvas
from oss_desktop.widgets.traces import Picture, Span

LEAST_SIZE = (340, 270)


class Tile(Panel):
    def __init__(self, desk: Desk, station: str, title: str) -> None:
        super().__init__()
        self._desk, self._station = desk, station
        self.headline, self.figure, self._spark = BigText(), ExpectedFigure(), _Spark()
        self._subject, self.detail = Label(role="muted"), _Excerpt()
        self._mode, self._age, self._alarms, self._model = Label(), Label(), Label(), Label()
        name = Label(title, "heading")
        for label in (name, self._subject, self.detail):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        head, foot = row(name, self._alarms, self._mode), row(self._model, None, self._age)
        head.setStretch(0, 1)
        self.body.setContentsMargins(14, 14, 14, 10)
        self.body.setSpacing(4)
        self.body.addLayout(head)
        for part in (self._subject, self.headline, self.detail, self.figure):
            self.body.addWidget(part)
        self.body.addWidget(self._spark, 1)
        self.body.addLayout(foot)
        self.headline.say("Starting…", "muted")
        self.setMinimumSize(*LEAST_SIZE)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(title)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        unit, scene = self._desk.unit(snapshot.unit), snapshot.scene
        headline, figures = summary.headline(snapshot, unit), summary.expected(snapshot, unit)
        self._subject.setText(
            "  ·  ".join(filter(None, (summary.subject(snapshot, unit), *scene.display.facts)))
        )
        self.headline.say(headline.text, headline.colour)
        if snapshot.problems and summary.is_current(snapshot) and not (headline.action and headline.detail):
            self.detail.say(f"{theme.SHAPES['medium']} {snapshot.problems[0]}", "warning")
        else:
            self.detail.say(headline.detail or next(iter(scene.advice.reasons), " "), "muted")
        self.figure.say(figures[0] if figures else None)
        summary.show_mode(self._mode, snapshot)
        summary.show_age(self._age, snapshot)
        summary.show_alarms(self._alarms, snapshot)
        summary.show_model(self._model, snapshot)
        picture = picture_of(unit.trends[0].name, scene) if unit.trends else Picture()
        self._spark.show_picture(picture, time_range([picture], scene))

    def resizeEvent(self, event: QResizeEvent) -> None:
        scale = max(0.85, min(self.height() / 320, self.width() / 380, 2.0))
        self.headline.setFixedHeight(round(40 * scale))
        self.figure.setFixedHeight(round(62 * scale))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._desk.show_page(STATION + self._station)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._desk.show_page(STATION + self._station)
        else:
            super().keyPressEvent(event)


class _Excerpt(Label):
    """Two lines. They end in an ellipsis if there is more, so that half a sentence is not taken for all."""

    def __init__(self) -> None:
        super().__init__(role="muted", wrap=True)
        self._whole = ""
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setFixedHeight(self._height_of("one\ntwo"))

    def say(self, text: str, role: str | None = None) -> None:
        self._whole = text
        super().say(self._fitted(), role)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setText(self._fitted())

    def _fitted(self) -> str:
        if not self._overflows(self._whole):
            return self._whole
        words = self._whole.split()
        count = bisect(range(1, len(words)), False, key=lambda n: self._overflows(" ".join(words[:n]) + "…"))
        return " ".join(words[:count]) + "…"

    def _overflows(self, text: str) -> bool:
        return self._height_of(text) > self.height() + self.fontMetrics().lineSpacing() / 2

    def _height_of(self, text: str) -> int:
        return self.fontMetrics().boundingRect(self.contentsRect(), Qt.TextFlag.TextWordWrap, text).height()


class _Spark(Drawing):
    picture, times = Picture(), (0.0, 1.0)

    def show_picture(self, picture: Picture, times: Span) -> None:
        self.picture, self.times = picture, times
        self.update()

    def draw(self, pen: Pen, box: QRectF) -> None:
        if self.picture.traces:
            values = self.picture.value_range(*self.times, box.width() * self.devicePixelRatioF())
            canvas = Canvas(pen, box, self.times, values)
            canvas.ground(self.picture)
            canvas.curves(self.picture)
