import numpy as np
import pytest

from oss_desktop.learning.metrics import mae
from oss_desktop.sdk import History, Refusal, Simulation, Station
from oss_desktop.training.scoring import all_checked, kpis, paired_difference, replayed, reviews, scores
from oss_desktop.training.twins import closed_loop
from oss_ladle.balance import ADDED, ARC_TIME, ENERGY
from oss_ladle.metamodel import monomials
from oss_ladle.methods.cart import fit_tree
from oss_ladle.methods.paper import fit_network, fit_polynomial, within_three_sigma
from oss_ladle.parameters import Parameters
from oss_ladle.physics import heating_c
from oss_ladle.settings import PaperOptions
from oss_ladle.twin.plant import Plant


@pytest.fixture(scope="module")
def later(unit):
    return unit.twin(Simulation(unit.settings(), 150, seed=2))


def checked(unit, model, history):
    return all_checked(replayed(Station(unit, model), history, reviews(unit, unit.settings(), history)))


def without(history, *signals):
    return History(history.rows.take(~np.isin(history.rows.signal, signals)))


def test_default_beats_the_paper_at_the_caster_with_honest_intervals(unit, model, paper, later):
    ours = checked(unit, model, later)
    assert paired_difference(ours, checked(unit, paper, later), "caster_temperature").high < 0
    assert all(0.83 <= score.coverage <= 0.96 for score in scores(ours))


def test_following_default_halves_the_operators_misses(unit, model):
    simulation = Simulation(unit.settings(), 80, seed=3)
    operator, advised = (
        100
        - kpis(unit, [unit.outcome(heat) for heat in closed_loop(unit, chosen, simulation)])["hit_rate"].value
        for chosen in (None, model)
    )
    assert advised <= operator / 2


def test_the_balance_finds_the_twins_arc_and_chills(unit, model):
    balance, plant = model.load(Parameters).balance, Plant.of(0, unit.settings())
    ideal = plant.efficiency * heating_c(1, 140_000, unit.settings())
    assert balance.weights[ENERGY] + balance.weights[ARC_TIME] * 60 / balance.power_mw == pytest.approx(
        ideal, rel=0.15
    )
    lime = balance.weights[ADDED] + balance.weights[balance.materials["addition.lime"]]
    assert lime == pytest.approx(-plant.chills["lime"] * 1000 / 140, rel=0.2)


def test_the_estimate_needs_only_probes_arcs_and_additions(unit, fitted, history, later):
    absent = (
        "grade",
        "mass",
        "ladle_id",
        "casting_time",
        "target_temperature",
        "departed",
        "caster_temperature",
    )
    bare = without(history, *absent)
    (score,) = scores(checked(unit, fitted("default", bare, trees=20), without(later, *absent)))
    assert score.answered > 0.98 and score.mae < 5
    with pytest.raises(Refusal, match="caster_temperature"):
        fitted("paper", bare)


def test_the_papers_own_records_are_enough_for_the_way_to_the_caster(unit, fitted, history, later):
    def last_probes(full):
        rows = full.rows
        last = {heat: row for row, heat in enumerate(rows.heat) if rows.signal[row] == "temperature"}
        kept = np.isin(rows.signal, ("grade", "mass", "casting_time", "departed", "caster_temperature"))
        kept[list(last.values())] = True
        return History(rows.take(kept))

    (score,) = scores(checked(unit, fitted("default", last_probes(history)), last_probes(later)))
    assert score.name == "caster_temperature" and score.mae < 5


def test_the_papers_pages_compare_all_three_models_in_both_units(paper):
    pages = {figure.title: figure for figure in paper.figures}
    assert len(pages["The three models"].rows) == 3
    assert {"MAE (°C/min)", "MAE (°C)"} <= set(pages["The three models"].columns)
    assert pages["Importances in the tree"].labels[0] == "Cooling time"
    assert "Cooling time ≤" in pages["Regression tree"].text
    assert pages["Cooling rate by grade"].labels[0].startswith("B500SP")


def test_four_inputs_to_degree_four_are_69_different_features():
    assert len(set(monomials(np.array([[2.0, 3, 5, 7]]))[0])) == 69


def test_cleaning_drops_only_the_rows_beyond_three_sigma():
    table = np.column_stack([np.resize([1.0, -1.0], 50), np.full(50, 7.0)])
    table[4, 0] = 10
    assert np.flatnonzero(~within_three_sigma(table)).tolist() == [4]


def test_each_of_the_papers_models_learns_a_rate_and_nothing_from_shuffled_ones():
    random = np.random.default_rng(0)
    rows = random.uniform((-0.1, 1560, 15, 130e3), (0.1, 1620, 50, 150e3), (700, 4))
    rates = 0.5 + rows[:, 0] + 22 / rows[:, 2]
    naive = mae(rates.mean(), rates[500:])
    for targets, learns in ((rates[:500], True), (random.permutation(rates[:500]), False)):
        tree, theirs = fit_tree(rows[:500], targets, 3, 0)
        network = fit_network(rows[:500], targets, PaperOptions(restarts=2), 0)
        assert tree.predict(rows) == pytest.approx(theirs.predict(rows))
        assert network.hidden.shape == (1, 5, 19)
        for fit in (tree, fit_polynomial(rows[:500], targets), network):
            error = mae(fit.predict(rows[500:]), rates[500:])
            assert error < 0.25 * naive if learns else error > 0.8 * naive
