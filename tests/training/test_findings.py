from dataclasses import replace

from dense_unit import UNIT, train
from plants import dense_history, dense_model

from oss_desktop.sdk import Method, Simulation
from oss_desktop.training.comparison import train_and_compare
from oss_desktop.training.findings import findings, on_the_twin
from oss_desktop.training.train import Recipe


def test_each_method_gets_a_plain_headline():
    same = Method("same", "The mean again", lambda job: train(job, [130]))
    unit = replace(UNIT, methods=(*UNIT.methods, same))
    found = findings(train_and_compare(unit, dense_history(130), [Recipe("default"), Recipe("same")]))
    assert {method: (finding.headline, bool(finding.doubt)) for method, finding in found.items()} == {
        "default": ("It predicts better than the baseline.", False),
        "same": ("It predicts no better than the baseline.", True),
        "baseline": ("It is the naive baseline.", True),
    }
    points = found["default"].plots["purity"].lines[0]
    assert abs(points.y - points.x).mean() == found["default"].model.scores[0].mae


def test_on_the_twin_each_model_keeps_its_own_settings():
    limits = []
    unit = replace(UNIT, tracker=lambda ours, model: limits.append(ours.limit) or UNIT.tracker(ours, model))
    models = {
        name: replace(dense_model(), settings={"limit": limit}) for name, limit in (("a", 51), ("b", 57))
    }
    on_the_twin(unit, models, Simulation(UNIT.settings(limit=51), 3), {})
    assert set(limits) == {51, 57}


def test_too_little_data_is_a_doubt():
    found = findings(train_and_compare(UNIT, dense_history(40), [Recipe()]))
    assert found["default"].doubt == "There is too little data to judge it."
