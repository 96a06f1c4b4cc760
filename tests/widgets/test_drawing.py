from PySide6.QtCore import QRectF

from oss_desktop.widgets import Drawing


def test_a_drawing_is_scaled_to_hold_its_design_and_its_text_stays_in_its_box(qtbot):
    seen = []

    class Sketch(Drawing):
        design_size = (100, 50)

        def draw(self, pen, box):
            seen.append((box.size().toTuple(), pen.write(QRectF(0, 0, 40, 14), "A long\nname of a grade")))

    sketch = Sketch()
    qtbot.addWidget(sketch)
    sketch.resize(400, 100)
    sketch.grab()
    ((size, written),) = seen
    assert size == (200, 50)
    assert 20 < written <= 40
