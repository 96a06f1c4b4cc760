from types import SimpleNamespace

import pytest
from plants import live_station, site_with

from oss_desktop.engine.plugins import Plugins
from oss_desktop.sdk import History, Simulation
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.wizard.methods_step import FROM_SERVICE
from oss_desktop.store import blocks, records
from oss_desktop.store.database import Store
from oss_desktop.training.train import Recipe, train
from oss_desktop.training.twins import simulate


@pytest.fixture
def desk(qapp, tmp_path):
    """The model in service has learned from the first 55 of the journal's 60 heats."""
    unit = Plugins.load().unit("eaf")
    first = simulate(unit, Simulation(unit.settings(), 55, 1))
    second = simulate(unit, Simulation(unit.settings(), 5, 2, start=first.end + 60, first_heat=56))
    first, second = (History(h.rows.take(h.rows.signal != "simulated")) for h in (first, second))
    model = train(unit, first, Recipe("paper", options={"twin_heats": 0})).model
    site = site_with(tmp_path / "plant", live_station("one", "eaf", source=None), one=model)
    with Store.open(None, site.home) as store:
        block = blocks.encode([History.join([first, second])])
        store.journal.append([records.Record("one", records.SAMPLES, second.end, data=block)])
    desk = Desk(site, SimpleNamespace(poll=list, send=lambda *_: 0, close=list))
    desk.plugin_states = ()
    yield desk
    desk.close()


def test_the_model_in_service_learns_on_and_is_scored_only_on_new_heats(wizard, onward, wait):
    wizard.data.journal.click()
    onward(wizard.quality)
    onward(wizard.methods)
    wizard.methods.cards["default"].chosen.setChecked(False)
    card = wizard.methods.cards["paper"]
    card.start.setCurrentText(FROM_SERVICE)
    card.start.activated.emit(card.start.currentIndex())
    previous = wait(lambda: card.previous)
    onward(wizard.results)
    results = wizard.results.results
    model, baseline = (results.findings[method].model for method in ("paper", "baseline"))
    assert (model.heats, model.data_start) == (60, previous.data_start)
    assert model.data_end > previous.data_end
    assert 0 < model.scores[0].count < baseline.scores[0].count / 2
    assert "paper is not scored where" in results.scores.note

    onward(saving := wizard.saving)
    saving.signature.name.setCurrentText("An engineer")
    saving.shadow.click()
    assert "now shadows" in wait(lambda: saving.outcome.text() or wizard.problem.text())
