from dataclasses import replace

import dense_unit
import numpy as np
import pytest
from plants import dense_history, dense_model

from oss_desktop import sdk
from oss_desktop.sdk import History, Sample, Series, Station


def station_with(*samples, unit=dense_unit.UNIT):
    station = sdk.Station(unit, dense_model())
    station.update(History.of([Sample.of(100, "1", "start", 1), *samples]))
    return station


def action(station, now=200):
    advice = station.advise("1", now)
    return advice.action.name if advice.action else advice.abstained


def test_an_unknown_heat_gets_a_reason():
    assert "Nothing is known" in station_with().advise("2", 200).abstained


def test_a_heat_closes_after_twelve_silent_hours():
    assert action(station_with(), 100 + 11.9 * sdk.HOUR_S) == "flux"
    assert "closed" in action(station_with(), 100 + 12 * sdk.HOUR_S)


def test_an_ended_heat_keeps_its_predictions_and_gets_no_action():
    advice = station_with(Sample.of(150, "1", "done", 1)).advise("1", 200)
    assert advice.predictions
    assert (advice.action, advice.abstained) == (None, "This heat has ended.")


def test_nothing_is_advised_while_the_link_is_down():
    station = station_with(Sample.of(150, "", sdk.LINK, "down"))
    assert not station.advise("1", 200).predictions
    station.update(History.of([Sample.of(160, "", sdk.LINK, "up")]))
    assert action(station) == "flux"


def test_after_an_unfilled_gap_a_heat_needs_a_new_reading():
    station = station_with(Sample.of(110, "1", "purity", 50), Sample.of(150, "", sdk.GAP, sdk.to_iso(120)))
    assert "measure purity again" in action(station)
    station.update(History.of([Sample.of(160, "1", "purity", 50)]))
    assert action(station) == "flux"


def test_an_accepted_dose_is_not_offered_again_until_it_is_undone():
    accepted = Sample(150, "1", sdk.ACCEPTED, 5, 150, text="flux")
    station = station_with(accepted)
    assert action(station) == "wait"
    station.update(History.of([accepted._replace(known_at=160, quality=sdk.Quality.BAD)]))
    assert action(station) == "flux"


@pytest.mark.parametrize("amount", [0, -1, np.nan, np.inf, None])
def test_an_impossible_dose_is_withheld(amount):
    assert station_with().advise("1", 200, sdk.Action("flux", amount, "kg")).action is None


def test_what_only_a_twin_knows_never_reaches_the_tracker():
    station = station_with(Sample.of(150, "1", "truth.purity", 50), Sample.of(150, "", "truth.x", 1))
    assert not station.heat("1").all(sdk.TRUTH)
    assert station.known(200).tags.names() == []


def test_time_cannot_go_back():
    with pytest.raises(ValueError, match="order"):
        station_with().update(History.of([Sample.of(50, "1", "flux", 1)]))
    with pytest.raises(ValueError, match="before"):
        station_with().advise("1", 99)


def test_a_model_of_another_unit_or_size_is_refused_by_name():
    with pytest.raises(sdk.Refusal, match="for the unit dense, not other"):
        sdk.Station(replace(dense_unit.UNIT, name="other"), dense_model())
    with pytest.raises(sdk.Refusal, match=r"size_t = 10\.0, but the station has 80"):
        sdk.Station(dense_unit.UNIT, dense_model(), {"size_t": 80})


def test_memory_stays_bounded():
    history, station, sizes = dense_history(400), station_with(), []
    for hour in range(1, 200):
        station.update(history.between(station.latest, history.start + hour * sdk.HOUR_S))
        known = station.known(station.latest)
        sizes.append((len(known.heats), len(known.tags.series["tag.T0"].time)))
    assert max(heats for heats, _ in sizes) <= 3 * 48 + 2
    assert max(samples for _, samples in sizes) < 600


def test_a_recalled_answer_is_the_one_that_was_given():
    history, station = dense_history(6), station_with()
    then = history.start + 2 * sdk.HOUR_S
    station.update(history.between(until=then))
    given, learned = station.advise("4", then), station.learned()
    station.update(history.between(then, then + sdk.HOUR_S))
    assert station.recall("4", then, None, learned).predictions == given.predictions


class AlwaysFlux(dense_unit.Tracker):
    def advise(self, known, heat, trying):
        return sdk.Advice(action=sdk.Action("flux", 5, "kg"))


@pytest.mark.parametrize(
    ("time", "value", "expected"), [(120, 6, "wait"), (160, 0, "wait"), (160, 5, "flux")]
)
def test_only_a_new_dose_confirms_an_accepted_one(time, value, expected):
    before = (Sample.of(120, "1", "flux", 5), Sample(150, "1", sdk.ACCEPTED, 5, 150, text="flux"))
    station = station_with(
        *before, Sample.of(time, "1", "flux", value, 160), unit=replace(dense_unit.UNIT, tracker=AlwaysFlux)
    )
    assert action(station) == expected


def test_undeclared_columns_do_not_silence_a_heat():
    station = station_with(
        *(Sample.of(101 + n / 1000, "1", "noise", 1) for n in range(21_000)), Sample.of(150, "1", "flux", 5)
    )
    assert action(station) == "wait"


def test_a_fast_tag_is_thinned_to_fit_its_whole_memory_however_it_is_split():
    random = np.random.default_rng(0)
    known_at = 200 + np.arange(150_000) * 0.05
    late = np.where(random.random(len(known_at)) < 0.001, 3.0, 0)
    history = History(tags={"tag.T0": sdk.Series.of(known_at - late, np.zeros(len(late)), known_at)})
    whole, split = station_with(), station_with()
    whole.update(history)
    for until in (*np.sort(random.uniform(200, history.end, 40)), history.end):
        split.update(history.between(split.latest, until))
        split.restore(split.checkpoint())
    first, second = (one.known(history.end).tags.raw("tag.T0").time for one in (whole, split))
    assert np.array_equal(first, second)
    assert first[-1] - first[0] == pytest.approx(dense_unit.UNIT.memory_s, abs=4)


@pytest.mark.parametrize("period_s", [0.3, 60])
def test_a_checkpoint_without_tags_gets_them_back_from_the_history(period_s):
    memory_s = dense_unit.UNIT.memory_s
    times = np.arange(0, 2.5 * memory_s, period_s)
    history = History(tags={"tag.T0": Series.of(times, np.sin(times))})
    played, sought = Station(dense_unit.UNIT, None), Station(dense_unit.UNIT, None)
    played.update(history.between(until=2 * memory_s))
    light = played.checkpoint().without_tags()
    sought.restore(light, history)
    assert len(light.memory) == 0
    for station in (played, sought):
        station.update(history.between(station.latest, 2.2 * memory_s))
    first, second = (one.known(2.2 * memory_s).tags.raw("tag.T0") for one in (played, sought))
    assert len(first.time) > 100
    assert all(map(np.array_equal, first, second, strict=True))
