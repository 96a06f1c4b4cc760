"""The view and the state behind it."""

from dataclasses import replace

from oss_desktop.sdk import History, Scene, Station


def scene_of(furnace, history, now):
    station = Station(furnace.unit, furnace.model())
    station.update(history.between(furnace.starts[620], now))
    advice = station.advise("", now)
    return Scene(now, station.heat(""), advice, station.display("", now, advice))


def test_the_run_marks_the_pending_tap_and_the_electrodes_are_read(furnace):
    display = scene_of(furnace, furnace.history, furnace.starts[640] + 3600).display
    last = display.state.run[-1]
    assert (last.id, last.measured) == ("641", None)
    assert last.predicted[1] < last.predicted[0] < last.predicted[2]
    assert [curve.role for curve in display.curves] == ["estimate", "reading", "pending"]
    assert all(1.3 < electrode.resistance_mohm < 2.5 for electrode in display.state.electrodes)


def test_only_measured_signals_are_named_as_drivers(furnace):
    rows = furnace.history.rows
    state = scene_of(
        furnace, History(rows.take(rows.signal != "analysis.Si")), furnace.starts[640]
    ).display.state
    assert state.drivers
    assert all(name.endswith("(earlier)") and "Alloy Si" not in name for name, _ in state.drivers)
    assert {electrode.holder_mm for electrode in state.electrodes} == {None}


def test_the_view_looks_different_for_a_warning_and_without_electrodes(furnace, qtbot):
    view = furnace.unit.view()
    qtbot.addWidget(view)
    calm = scene_of(furnace, furnace.history, furnace.starts[640] + 3600)
    calm = replace(calm, advice=replace(calm.advice, margins={}))
    warned = replace(calm, advice=replace(calm.advice, margins={"si_high": 0.1}))
    bare = replace(calm, display=replace(calm.display, state=replace(calm.display.state, electrodes=())))
    pictures = [view.grab().toImage()]
    for scene in (calm, warned, bare):
        view.show_scene(scene)
        pictures.append(view.grab().toImage())
        assert pictures[-1] not in pictures[:-1]
