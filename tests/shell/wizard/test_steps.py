from dataclasses import replace
from datetime import UTC, datetime

import pytest
from dense_unit import UNIT
from plants import dense_history, dense_model, live_station, site_with
from PySide6.QtWidgets import QLineEdit

from oss_desktop.engine.plant import read_plant
from oss_desktop.history.mapping import ColumnRule, read_mapping
from oss_desktop.sdk import History, Method, Model, Refusal, quietly
from oss_desktop.shell.wizard import loading
from oss_desktop.shell.wizard.methods_step import MethodCard
from oss_desktop.shell.wizard.plan import Journal, Plan
from oss_desktop.store import blocks, records
from oss_desktop.store.database import Store
from oss_desktop.training.train import Recipe, train


@pytest.fixture
def export(tmp_path):
    """Its dates can be read either way, one purity is a word, and its flux has a name that says nothing."""
    lines = ["Heat;Time;Purity;Q7"]
    lines += [
        f"{n};03/04/2024 {n // 2:02}:{n % 2 * 30:02};{50 + n % 5},5;0,0{1 + n % 4}" for n in range(1, 41)
    ]
    lines[5] = lines[5].replace("50,5", "Bad Input")
    (path := tmp_path / "lab.csv").write_text("\n".join(lines))
    return path


def test_files_are_previewed_asked_about_mapped_and_mapped_again(
    wizard, export, onward, pick, wait, tmp_path
):
    wizard.next.click()
    assert "no files yet" in wizard.problem.text()
    wizard.data.add_files([export])
    assert wait(lambda: wizard.data.preview.rows.rows)[0] == ("2", "1", "03/04/2024 00:30", "51,5", "0,02")

    mapping = wizard.mapping
    onward(mapping)
    onward(mapping)
    assert "Answer the question" in wizard.problem.text()
    mapping.answers.setCurrentRow([choice.value for choice in mapping.question.choices].index("day-first"))
    mapping.answer.click()
    assert [row[:2] for row in wait(lambda: mapping.table.rows)] == [("Purity", "purity"), ("Q7", "–")]
    mapping.table.select(1)
    pick(mapping.editor.signal, "flux")
    pick(mapping.editor.measured_in, "t")
    mapping.table.select(0)
    mapping.editor.delay.setValue(6)
    pick(mapping.zone, "Asia/Seoul")
    mapping.save(saved := tmp_path / "lab.toml")
    assert read_mapping(saved).columns == {
        "Purity": ColumnRule(signal="purity", delay_minutes=6),
        "Q7": ColumnRule(signal="flux", measured_in="t"),
    }

    onward(wizard.quality)
    survey = wizard.quality.survey
    assert survey.start == datetime(2024, 4, 2, 15, 30, tzinfo=UTC).timestamp()
    assert [(p.name, p.high) for p in survey.profiles] == [("purity", 54.5), ("flux", 40)]
    assert [(row[1], row[3], row[5]) for row in wizard.quality.dropped.rows] == [
        ("Purity", "marked bad", "6")
    ]
    wizard.quality.save_report(report := tmp_path / "report.csv")
    wait(lambda: not wizard.job.running)
    assert "lab.csv,6,Purity,marked bad" in report.read_text("utf-8-sig")

    wizard.crumbs[0].click()
    assert wizard.crumbs[2].isEnabled()
    wizard.data.forget_mapping()
    assert not wizard.crumbs[2].isEnabled()
    wizard.data.add_files([saved])
    onward(mapping)
    assert mapping.question is None
    onward(wizard.quality)
    assert (wizard.quality.survey.start, wizard.quality.survey.end) == (survey.start, survey.end)


def test_the_encoding_and_table_rules_are_chosen_beside_the_preview(wizard, onward, pick, wait, tmp_path):
    rows = [f"{n};2024-04-03 {n:02}:00;2024-04-03 {n:02}:30;5{n % 10}" for n in range(1, 20)]
    (lab := tmp_path / "lab.csv").write_text("\n".join(["Плавка;Взята;Готова;Purity", *rows]), "cp1251")
    (notes := tmp_path / "notes.txt").write_text("Exported by hand.\nAsk the lab.\nNot data.")
    preview, editor = wizard.data.preview, wizard.data.preview.editor
    wizard.data.add_files([lab, notes])
    assert "notes.txt" in wait(preview.unreadable.text)
    pick(preview.encoding, "cp1251")
    wait(lambda: not wizard.job.running)
    preview.unfold.click()
    pick(editor.boxes["heat"], "Плавка")
    pick(editor.boxes["time"], "Взята")
    pick(editor.boxes["known_at"], "Готова")
    preview.tables.setCurrentIndex(1)
    preview.tables.activated.emit(1)
    editor.skip.click()
    wait(lambda: not wizard.job.running)
    assert (preview.unreadable.text(), preview.tables.currentText()) == ("", "notes.txt")
    onward(wizard.mapping)
    onward(wizard.quality)
    survey = wizard.quality.survey
    assert (survey.heats, survey.start) == (19, datetime(2024, 4, 3, 1, 30, tzinfo=UTC).timestamp())
    wizard.data.forget_mapping()
    assert (wizard.plan.mapping.encoding, list(wizard.plan.mapping.tables)) == ("cp1251", ["notes.txt"])


def test_training_gives_the_command_lines_model_while_live_advice_goes_on(
    wizard, window, desk, onward, wait, tmp_path
):
    wizard.data.twin.click()
    wizard.data.amount.setValue(60)
    onward(wizard.quality)
    onward(wizard.methods)
    limit = wizard.methods.settings.findChild(QLineEdit, "limit")
    limit.setText("high")
    onward(wizard.methods)
    assert "limit" in wizard.problem.text()
    limit.setText("60")
    stages = []
    wizard.job.progressed.connect(stages.append)
    before = wait(lambda: desk.snapshots.get("one")).scene.now
    onward(wizard.results)
    wait(lambda: desk.snapshots["one"].scene.now > before)
    assert [stage.share for stage in stages] == sorted(stage.share for stage in stages)
    assert "default: Fitting" in {stage.step for stage in stages}
    assert wizard.results.results.closed_loop.columns == ("KPI", "operator", "default", "baseline")

    onward(saving := wizard.saving)
    saving.save(path := tmp_path / "new.ossmodel")
    wait(lambda: path.exists() and saving.isEnabled())
    assert Model.read(path).id == train(UNIT, dense_history(60), Recipe()).model.id
    with pytest.raises(Refusal, match="Give your name"):
        saving.signature.signed()
    saving.signature.name.setCurrentText("An engineer")
    with pytest.raises(Refusal, match=r"too little data.*trained on a twin"):
        saving.signature.signed(approving=True)

    saving.replay.click()
    wait(lambda: window.current == "Replay")
    pane = window.page("Replay").pane
    wait(lambda: pane.transport and desk.snapshots[pane.replay.station].scene.advice.predictions)


def test_a_stations_journal_is_data_too(wizard, desk, onward, wait):
    with Store.open(None, desk.site.home) as store:
        wait(lambda: "purity" in store.journal.history("one").signals)
    wizard.data.journal.click()
    onward(wizard.quality)
    assert not wizard.quality.survey.simulated
    assert {"purity", "tag.T0"} <= {profile.name for profile in wizard.quality.survey.profiles}


def test_the_journal_of_a_twin_counts_as_simulated(tmp_path, dense_plugin):
    site = site_with(tmp_path / "plant", live_station("one", source="twin"))
    plan = Plan(read_plant(site.plant_file), site.home, "dense", ("ticking",), origin=Journal("one", 1, 0))
    with pytest.raises(Refusal, match="no samples of one yet"):
        loading.loaded(plan, quietly)
    unmarked = History(tags=dense_history(2).tags)
    with Store.open(None, site.home) as store:
        store.journal.append(
            [records.Record("one", records.SAMPLES, unmarked.end, data=blocks.encode([unmarked]))]
        )
    assert loading.loaded(plan, quietly)[0].simulated


def test_a_method_explains_its_missing_extra(qtbot):
    card = MethodCard(UNIT, Method("paper", "Deep", print, needs="absent_module"), Plan(None, None))
    qtbot.addWidget(card)
    assert not card.chosen.isEnabled()
    assert not card.chosen.isChecked()
    assert "pip install absent_module" in card.note.text()


def test_learning_goes_on_only_from_a_model_of_the_same_method(qtbot, wait, tmp_path):
    card = MethodCard(UNIT, replace(UNIT.methods[0], continues=True), Plan(None, None))
    qtbot.addWidget(card)
    (path := tmp_path / "earlier.ossmodel").write_bytes(dense_model("baseline").content)
    with qtbot.captureExceptions() as refusals:
        card.continue_from_file(path)
        wait(lambda: refusals)
    assert "That is a baseline model" in str(refusals[0][1])
    path.write_bytes(dense_model().content)
    card.continue_from_file(path)
    wait(lambda: card.previous)
    assert card.recipe({}, 0).previous.id == dense_model().id
