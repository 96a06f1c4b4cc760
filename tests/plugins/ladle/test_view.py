import pytest

from oss_desktop.sdk import Scene
from oss_ladle.view import LadleView
from oss_ladle.view.ladles import place_of


def scene_of(heat, minute):
    advice, now = heat.ask(minute), heat.time(minute)
    return Scene(now, heat.station.heat("A"), advice, heat.station.display("A", now, advice))


def test_the_view_follows_a_ladle_from_the_furnace_to_the_caster(qtbot, furnace, model):
    view, heat = LadleView(), furnace(model)
    qtbot.addWidget(view)
    view.resize(520, 300)
    steps = (
        {"ladle_id": "<b>L1"},
        {"temperature": 1590},
        {"arc_on": 1},
        {"departed": 1},
        {"caster_temperature": 1541},
    )
    places, pictures = [], set()
    for minute, values in enumerate(steps, start=1):
        view.show_scene(scene_of(heat.tell(4 * minute, **values), 4 * minute))
        places.append(place_of(view.scene.heat))
        image = view.grab().toImage()
        pictures.add(bytes(image.constBits()))
    assert places == ["Furnace", "Furnace", "Furnace, arc on", "On the way", "At the caster"]
    assert len(pictures) == len(steps)


def test_the_display_agrees_with_the_advice(furnace, model):
    scene = scene_of(furnace(model).tell(1, temperature=1600).tell(9, temperature=1590), 12)
    state, estimate = scene.display.state, scene.advice.prediction("temperature").value
    assert scene.display.curves[0].value[-1] == pytest.approx(estimate)
    assert state.path.value[[0, -1]] == pytest.approx([estimate, scene.advice.predictions[-1].value])
    middle = state.field.temperatures[state.field.heights.searchsorted(1.5)]
    assert middle[0] == pytest.approx(estimate, abs=0.1)
    assert 150 < middle[-1] < 500


def test_the_estimates_line_starts_at_the_first_true_probe(furnace, model):
    heat = furnace(model).tell(1, temperature=1490).tell(3, temperature=1595).tell(9, temperature=1589)
    line, rejected, *_ = scene_of(heat, 10).display.curves
    assert (line.time[0], rejected.value.tolist()) == (heat.time(3), [1490])
    assert line.value.min() > 1580


def test_the_departure_temperature_is_shown_for_its_own_moment_alone(furnace, model):
    scene = scene_of(furnace(model, casting=42).tell(10, temperature=1590), 11)
    aim, figures = scene.display.curves[-1], scene.advice.figures
    assert aim.value.tolist() == [figures["departure_temperature"]] * 2
    assert aim.time.mean() == pytest.approx(scene.now + 60 * figures["departure_min"])
    assert [target.name for target in scene.display.targets] == ["caster_temperature"]
