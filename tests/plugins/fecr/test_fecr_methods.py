"""What the methods learn from the twin, and what they refuse."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet

from oss_desktop.sdk import History, Refusal, Simulation, Station
from oss_fecr.methods.analyses import relative_mutual_information
from oss_fecr.methods.paper import paper_split
from oss_fecr.parameters import Parameters
from oss_fecr.readout import Readout
from oss_fecr.twin import simulate


def figure(model, title):
    return next(found for found in model.figures if found.title == title)


def test_twin_is_as_wide_as_the_papers_furnace(furnace):
    history = simulate(Simulation(furnace.unit.settings(), 30))
    tags = [series for name, series in history.tags.items() if name.startswith("tag.")]
    recipes = [series for name, series in history.tags.items() if name.startswith("recipe.")]
    assert (len(tags), len(set(history.rows.signal) - {"tap_start"}), len(recipes)) == (130, 70, 156)
    assert set(np.diff(tags[0].time)) == {120}
    assert 0 < np.mean([np.isnan(series.value).mean() for series in tags]) < 0.1
    assert np.mean([series.value == 0 for series in recipes]) == pytest.approx(0.57, abs=0.05)
    assert set(recipes[0].known_at - recipes[0].time) == {86400}


def test_twin_has_the_papers_taps_and_late_results(furnace):
    rows = furnace.history.rows
    assert np.diff(furnace.starts).mean() / 3600 == pytest.approx(3.2, abs=0.1)
    for element, low, high in (("Si", 4, 6), ("C", 6, 8), ("Cr", 50, 53)):
        assert low < rows.value[rows.signal == f"analysis.{element}"].mean() < high
    delay_h = (rows.known_at - rows.time)[rows.signal == "analysis.Si"] / 3600
    assert delay_h.min() >= 1
    assert 0.9 < np.mean(delay_h <= 3) < 1


def test_default_beats_paper_and_baseline_on_later_taps(furnace):
    default, paper, baseline = (furnace.score(furnace.model(m)) for m in ("default", "paper", "baseline"))
    assert max(paper.r2, baseline.r2) + 0.05 < default.r2 < 0.8
    for score in (default, paper, baseline):
        assert score.answered == 1
        assert 0.82 <= score.coverage <= 0.97


def test_importances_find_the_true_drivers(furnace):
    model = furnace.fit(simulate(Simulation(furnace.unit.settings(), 1500, seed=1), 1200.0))
    top = figure(model, "Permutation importance").labels[:10]
    for driver in ("Alloy Si", "resistance", "slip", "CaO"):
        assert any(driver in label for label in top)
    assert not any("Recipe" in label or "Shell" in label for label in top[:5])
    linear = model.load(Parameters).predictor
    for driver, sign in (("resistance", 1), ("slip", -1), ("CaO", -1)):
        weights = [
            w
            for w, column in zip(linear.weights, linear.layout.inputs, strict=False)
            if driver in column.signal
        ]
        assert sign * sum(weights) > 0.03


def test_shuffled_results_show_no_skill(furnace):
    rows = furnace.history.rows
    value, silicon = rows.value.copy(), rows.signal == "analysis.Si"
    value[silicon] = np.random.default_rng(0).permutation(value[silicon])
    shuffled = replace(furnace, history=History(rows._replace(value=value), furnace.history.tags))
    assert -0.2 < shuffled.score(shuffled.model()).r2 < 0.03


def test_paper_shows_its_random_split_beside_the_forward_one(furnace):
    model = furnace.model("paper")
    splits = {row[0] for row in figure(model, "Forward and random splits").rows}
    assert {"Forward: later taps", "Random: test taps", "Random: contiguous taps"} <= splits
    kept = figure(model, "Principal components").lines[0].y
    assert kept[-2] < 90 <= kept[-1]
    assert [row[-1] for row in figure(model, "Grid search").rows].count("chosen") == 1
    assert "Shapiro-Wilk" in figure(model, "Normality of the residuals").note


def test_paper_split_has_the_papers_sizes():
    parts = paper_split(11_511, 0)
    assert [len(part) for part in parts] == [8057, 3254, 200]
    assert len(np.unique(np.concatenate(parts))) == 11_511


def test_relative_mutual_information_runs_from_noise_to_identity():
    random = np.random.default_rng(0)
    response = random.normal(size=2000)
    columns = np.column_stack([response, response**2, random.normal(size=2000)])
    same, folded, noise = relative_mutual_information(columns, response)
    assert same == pytest.approx(1)
    assert folded > 0.3
    assert noise < 0.01


def test_readout_fed_row_by_row_reaches_the_elastic_net():
    random = np.random.default_rng(0)
    rows = random.normal(size=(400, 8))
    target = rows[:, :3] @ [0.6, -0.4, 0.2] + 0.3 + random.normal(0, 0.4, 400)
    readout = Readout.of(rows[:50], target[:50], np.inf, np.full(8, 0.05), np.full(8, 0.1))
    for row in range(50, 400):
        readout = readout.after(rows[row : row + 1], target[row : row + 1])
    peer = ElasticNet(alpha=0.15, l1_ratio=1 / 3).fit(rows, target)
    assert readout.weights == pytest.approx([*peer.coef_, peer.intercept_], abs=0.01)


@pytest.mark.parametrize("method", ["default", "paper", "baseline"])
@pytest.mark.parametrize("kept", [["analysis.Si"], ["tap_start", "analysis.Si"]])
def test_a_few_bare_results_are_enough(furnace, method, kept):
    rows = furnace.history.between(until=furnace.starts[14]).rows
    history = History(rows.take(np.isin(rows.signal, kept)))
    station = Station(furnace.unit, furnace.fit(history, method))
    station.update(history)
    prediction = station.advise("", history.end).prediction("Si")
    assert 1 < prediction.low < prediction.value < prediction.high < 9


def test_too_few_taps_or_a_constant_result_are_refused(furnace):
    with pytest.raises(Refusal, match="Too few taps"):
        furnace.fit(furnace.history.between(until=furnace.starts[8]))
    rows = furnace.history.between(until=furnace.starts[30]).rows
    with pytest.raises(Refusal, match="is 4 in each"):
        furnace.fit(History(rows._replace(value=np.where(rows.signal == "analysis.Si", 4.0, rows.value))))
