import multiprocessing
from importlib.metadata import entry_points

import pytest
from plants import live_station, site_with

from oss_desktop.store.database import Store

UNITS = sorted(entry.name for entry in entry_points(group="oss_desktop"))


@pytest.fixture
def desk(desk_without_engine):
    return desk_without_engine


@pytest.fixture
def site(tmp_path, name):
    return site_with(tmp_path / "plant", live_station("one", name, source=None))


@pytest.mark.parametrize("name", UNITS)
def test_the_twin_leads_to_an_approved_model_even_after_a_cancel(name, wizard, desk, onward, wait):
    unit = desk.plugins.units.get(name)
    if unit is None or unit.twin is None:
        pytest.skip("the plugin has no unit with a twin")
    wizard.data.twin.click()
    wizard.data.amount.setValue(min(unit.twin_size, 48 if unit.has_heats else 2))
    onward(wizard.quality)
    assert wizard.quality.survey.simulated
    assert wizard.quality.table.rows
    onward(wizard.methods)
    for method, card in wizard.methods.cards.items():
        card.chosen.setChecked(method in ("default", "baseline"))
    wizard.methods.loop.setChecked(False)

    wizard.next.click()
    (child,) = (process for process in multiprocessing.active_children() if process.name == "job")
    wizard.training_bar.cancel.click()
    wait(lambda: not child.is_alive())
    assert (wizard.current, wizard.results.results) == (wizard.methods, None)

    onward(wizard.results)
    results = wizard.results.results
    assert (list(results.findings), results.refused) == (["default", "baseline"], {})
    assert {row[1] for row in results.scores.rows} == {"default", "baseline"}
    wizard.results.tabs.setCurrentWidget(wizard.results.plots)
    wait(lambda: wizard.results.plots.views)
    wizard.results.tabs.setCurrentWidget(pages := wizard.results.pages)
    for page in range(pages.titles.count()):
        if pages.titles.item(page).flags():
            pages.titles.setCurrentRow(page)
            wait(lambda: pages.views)

    onward(wizard.saving)
    saving = wizard.saving
    saving.signature.name.setCurrentText("An engineer")
    saving.signature.anyway.click()
    saving.approve.click()
    assert "approved by An engineer" in wait(lambda: saving.outcome.text() or wizard.problem.text())
    with Store.open(None, desk.site.home) as store:
        approved = store.models.get(store.models.listing("one").in_service)
    assert (approved.id, approved.unit, approved.simulated) == (saving.model.id, name, True)
