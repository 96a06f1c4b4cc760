"""Advice from good and damaged data, what is learned from results, and how taps are judged."""

import numpy as np
import pytest

from oss_desktop.sdk import Advice, Check, Checked, Heat, History, Review, Rows, Sample, Station, Training
from oss_desktop.training.replay import Question, answers
from oss_fecr.features import STATISTICS, Moment
from oss_fecr.methods.table import tap_table
from oss_fecr.taps import repeats, repeats_by_chance

TAP = 640  # it has the number 641


@pytest.fixture
def recent(furnace):
    return furnace.history.between(furnace.starts[TAP - 30] - 1, furnace.starts[TAP])


@pytest.fixture
def ask(furnace):
    def ask(history, method="default", heat=str(TAP + 1), later_s=0):
        station = Station(furnace.unit, furnace.model(method))
        station.update(history)
        return station.advise(heat, furnace.starts[TAP] + later_s)

    return ask


def width(advice):
    _, value, low, high, *_ = advice.prediction("Si")
    return (high - low) / value


def result_of(history, *taps):
    rows = history.rows
    return np.isin(rows.heat, [str(tap) for tap in taps]) & (rows.signal == "analysis.Si")


def with_rows(history, *more):
    return History.join([history, *(History(rows) for rows in more)])


def test_baseline_is_the_last_known_result(ask, recent):
    results = recent.rows.take(recent.rows.signal == "analysis.Si")
    assert ask(recent, "baseline").prediction("Si").value == pytest.approx(
        results.value[results.time.argmax()]
    )


def test_training_rows_are_what_a_station_saw(furnace):
    unit, history = furnace.unit, furnace.history.between(until=furnace.starts[45])
    table = tap_table(Training(history, unit.signals, unit.settings()), STATISTICS)
    station, reader, live = Station(unit, None), table.layout.reader(), []
    for tap, start in enumerate(furnace.starts[:45], 1):
        station.update(history.between(station.latest, start))
        known = station.known(start)
        taps = reader.earlier(map(reader.read, known.heats.values()), start)
        if result_of(history, tap).any():
            live.append(table.layout.row(Moment(start, taps, reader.read(known.heats[str(tap)])), known.tags))
    np.testing.assert_allclose(np.vstack(live), table.rows.values, rtol=1e-9, atol=1e-9)


def test_asking_within_an_instant_hides_none_of_its_tags(ask, recent, furnace):
    now, station = furnace.starts[TAP], Station(furnace.unit, furnace.model())
    last = History.of(Sample.of(now, "", f"tag.electrode_{n}_resistance", 2.3) for n in (1, 2, 3))
    station.update(recent)
    before = station.advise(str(TAP + 1), now)
    station.update(last)
    assert before != station.advise(str(TAP + 1), now) == ask(History.join([recent, last]))


def test_a_pending_result_widens_the_interval_and_is_named(ask, recent):
    advice = ask(History(recent.rows.take(~result_of(recent, TAP, TAP - 1)), recent.tags))
    assert width(advice) > 1.05 * width(ask(recent))
    assert f"tap {TAP}, {TAP - 1}" in advice.warnings[0]


def test_after_a_long_stop_the_last_result_counts_for_less(ask, recent):
    soon, late = (ask(recent, "baseline", "", hours * 3600) for hours in (3.5, 30))
    assert late.abstained is None
    assert np.ptp(late.prediction("Si")[2:4]) > 1.1 * np.ptp(soon.prediction("Si")[2:4])


def test_without_results_there_is_a_reason_and_no_alarm(ask, recent):
    advice = ask(History(recent.rows.take(recent.rows.signal != "analysis.Si"), recent.tags))
    assert "laboratory" in advice.abstained
    assert not advice.margins
    assert width(advice) > 1.2 * width(ask(recent))


def test_results_sent_twice_change_nothing(ask, recent, furnace):
    again = recent.rows.take(result_of(recent, *range(TAP - 25, TAP)))
    twice = with_rows(recent, again._replace(known_at=np.minimum(again.known_at + 7200, furnace.starts[TAP])))
    assert ask(twice) == ask(recent)


def test_results_out_of_order_go_to_their_own_taps(ask, recent, furnace):
    rows = recent.rows
    late = np.where(result_of(recent, TAP - 1), furnace.starts[TAP] - 1, rows.known_at)
    swapped = ask(History(Rows.of(*rows._replace(known_at=late)), recent.tags))
    assert swapped.prediction("Si").value == pytest.approx(ask(recent).prediction("Si").value, abs=0.02)


def test_a_result_that_others_have_overtaken_widens_the_interval(ask, recent):
    overtaken = History(recent.rows.take(~result_of(recent, TAP - 1)), recent.tags)
    assert width(ask(overtaken)) > width(ask(recent))


def stuck(history, *taps):
    """The laboratory's link gives the later taps the Si of the first."""
    rows = history.rows
    value = np.where(result_of(history, *taps), rows.value[result_of(history, taps[0])], rows.value)
    return History(rows._replace(value=value), history.tags)


@pytest.mark.parametrize("method", ["default", "paper", "baseline"])
def test_a_stuck_result_counts_as_none_and_is_named(ask, recent, method):
    advice = ask(stuck(recent, TAP - 2, TAP - 1, TAP), method)
    pending = ask(History(recent.rows.take(~result_of(recent, TAP - 1, TAP)), recent.tags), method)
    assert advice.predictions == pending.predictions
    assert np.ptp(advice.predictions[0][2:4]) > 1.05 * np.ptp(ask(recent, method).predictions[0][2:4])
    assert f"{TAP - 1} repeats" in advice.warnings[0]


def test_a_result_that_stays_stuck_stops_the_warnings_and_teaches_nothing(furnace, recent):
    taps, stations = range(TAP - 12, TAP + 1), [Station(furnace.unit, furnace.model()) for _ in range(2)]
    stations[0].update(stuck(recent, *taps))
    stations[1].update(History(recent.rows.take(~result_of(recent, *taps[1:])), recent.tags))
    assert "laboratory" in stations[0].advise("", recent.end).abstained
    np.testing.assert_array_equal(*(station.learned().readout.weights for station in stations))


@pytest.mark.parametrize("decimals", [1, 2, 4])
def test_an_honest_laboratory_is_seldom_called_stuck_however_it_rounds(decimals):
    earlier, later = np.random.default_rng(0).normal(4, 0.2, (2, 3000)).round(decimals).tolist()
    by_chance = repeats_by_chance(earlier)
    assert np.mean(repeats(later, by_chance)) < 0.015
    assert repeats([4.1] * 5, by_chance) == [False, True, True, True, True]


def test_a_misdated_tap_does_not_stop_the_learning(furnace, recent):
    station = Station(furnace.unit, furnace.model())
    misdated = Rows.of([recent.start + 3e8], "x", "tap_start", 1.0, [recent.start])
    station.update(with_rows(recent, misdated))
    assert station.learned().issued[-1].tap == str(TAP)


def test_a_mistyped_result_is_questioned_until_it_is_corrected(ask, recent, furnace):
    rows, last = recent.rows, result_of(recent, TAP - 1)
    mistyped = History(rows._replace(value=np.where(last, 14.5, rows.value)), recent.tags)
    advice, usual = ask(mistyped), ask(recent).prediction("Si")
    assert "Check it" in advice.warnings[0]
    assert advice.prediction("Si").low < usual.value
    corrected = ask(with_rows(mistyped, rows.take(last)._replace(known_at=furnace.starts[[TAP]] - 1)))
    assert corrected.prediction("Si").value == pytest.approx(usual.value, abs=0.02)


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize("fault", [np.nan, 1.9, -4e6, 1e38])
def test_a_dead_stuck_or_wild_sensor_is_estimated_with_a_wider_interval(ask, recent, fault, method):
    tags = dict(recent.tags)
    for name in (name for name in tags if name.endswith("resistance")):
        tags[name] = tags[name]._replace(
            value=np.where(tags[name].time > recent.end - 40_000, fault, tags[name].value)
        )
    advice, usual = ask(History(recent.rows, tags), method), ask(recent, method)
    assert any("Electrode" in warning for warning in advice.warnings)
    assert advice.prediction("Si").value == pytest.approx(usual.prediction("Si").value, abs=0.4)
    assert width(advice) > width(usual) * (1 if method == "default" else 0.95)


def test_a_new_sensor_is_named_and_not_used(ask, recent):
    advice = ask(History(recent.rows, {**recent.tags, "tag.new_probe": recent.tags["tag.furnace_power"]}))
    assert "New probe" in advice.warnings[-1]
    assert advice.prediction("Si").value == pytest.approx(ask(recent).prediction("Si").value, abs=0.01)
    assert width(advice) > width(ask(recent))


def test_a_tap_is_not_predicted_from_its_own_result(ask, recent, furnace):
    own = Rows.of([furnace.starts[TAP]], str(TAP + 1), "analysis.Si", 6.5)
    advice = ask(with_rows(recent, own), later_s=60)
    assert advice.prediction("Si").value == pytest.approx(ask(recent).prediction("Si").value, abs=0.02)
    assert "6.50" in advice.reasons[0]


def test_the_next_tap_is_covered_and_its_chances_hold_hours_ahead(furnace):
    rows = furnace.history.rows
    results = rows.take(rows.signal == "analysis.Si")
    silicon = dict(zip(results.heat, results.value, strict=True))
    taps = [tap for tap in range(610, 750) if str(tap + 1) in silicon]
    questions = [Question(furnace.starts[tap - 1] + 3600, "") for tap in taps]
    history = furnace.history.between(furnace.starts[590])
    advice = [found for _, found in answers(Station(furnace.unit, furnace.model()), history, questions)]
    measured = np.array([silicon[str(tap + 1)] for tap in taps])
    low, high = np.array([one.prediction("Si")[2:4] for one in advice]).T
    assert 0.83 <= np.mean((low <= measured) & (measured <= high)) <= 0.97
    chance, above = np.array([one.figures["chance_above"] for one in advice]), measured > 4.5
    assert np.mean((chance - above) ** 2) < 0.85 * above.var()
    assert [one.margins["si_high"] > 0 for one in advice] == list(chance > 0.6)


def test_default_learns_a_shift_that_no_input_explains(furnace):
    history = furnace.history.between(furnace.starts[600] - 1)
    rows = history.rows
    shifted = History(rows._replace(value=rows.value + 1.0 * (rows.signal == "analysis.Si")), history.tags)
    station = Station(furnace.unit, furnace.model())
    station.update(shifted)
    adapted = station.advise("", shifted.end).prediction("Si").value
    fresh = Station(furnace.unit, furnace.model())
    fresh.update(shifted.between(furnace.starts[-9]))
    assert adapted > fresh.advise("", shifted.end).prediction("Si").value + 0.1


@pytest.mark.parametrize(
    ("silicon", "margin", "label", "kpis"),
    [
        (
            5.5,
            0.2,
            "Si high",
            {
                "in_specification": 0,
                "excess_energy": 45,
                "warnings_right": 100,
                "warnings_false": 0,
                "misses_warned": 100,
            },
        ),
        (
            4.5,
            0.2,
            "In specification",
            {"in_specification": 100, "excess_energy": 0, "warnings_right": 0, "warnings_false": 100},
        ),
        (3.0, -0.5, "Si low", {"in_specification": 0, "excess_energy": 0, "misses_warned": 0}),
    ],
)
def test_a_tap_and_its_warning_are_judged_by_the_mean_result(furnace, silicon, margin, label, kpis):
    heat = Heat("7", tuple(Sample.of(time, "7", "analysis.Si", silicon + time) for time in (-0.25, 0.25)))
    checked = [Checked(Check(0, "Si", silicon), Advice(margins={"si_high": margin, "si_low": -0.5}))]
    outcome = furnace.unit.outcome(Review(heat, 0, 1, None, furnace.unit.settings(), checked))
    assert (outcome.label, outcome.kpis) == (label, kpis)


@pytest.mark.parametrize("step", [0.01, 0.1, 0.25, 0.5, 1])
def test_a_laboratory_that_has_begun_to_round_coarsely_is_seldom_called_stuck(furnace, step):
    rows = furnace.history.rows
    results = ((rows.value[rows.signal == "analysis.Si"] / step).round() * step).tolist()
    assert np.mean([repeats(results[end - 18 : end], 0)[-1] for end in range(18, 700)]) < 0.04
    assert repeats([4.0] * 18, repeats_by_chance(results))[-1] == (step < 0.5)


def test_a_stuck_result_is_not_judged(furnace, ask, recent):
    history = stuck(recent, TAP - 1, TAP)
    (copy,) = history.rows.value[result_of(history, TAP)]

    def outcome(silicon):
        heat = Heat("7", (Sample.of(0, "7", "analysis.Si", silicon),))
        checked = [Checked(Check(0, "Si", silicon), ask(history))]
        return furnace.unit.outcome(Review(heat, 0, 1, None, furnace.unit.settings(), checked))

    assert (outcome(copy).label, outcome(copy).good, outcome(copy).kpis) == ("Stuck result", None, {})
    assert "error" in outcome(copy + 0.01).kpis
