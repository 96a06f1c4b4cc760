import numpy as np
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as st
from plants import dense_history, dense_model, eventually
from postgres import PASSWORD
lazy import optuna

from oss_desktop.sdk import GAP, History, Refusal, Sample
from oss_desktop.store import blocks, schema, upkeep
from oss_desktop.store.database import Store, search_storage
from oss_desktop.store.keeper import Keeper
from oss_desktop.store.locks import lock_file, try_lock
from oss_desktop.store.records import ACTION, NOTE, POSTED, SAMPLES, Record
from oss_desktop.store.scribe import Scribe


@pytest.fixture
def store(database, tmp_path):
    with Store.open(database, tmp_path) as opened:
        yield opened


def journalled(store, history, parts, station="a"):
    edges = np.linspace(history.start - 1, history.end, parts + 1)
    batches = filter(None, map(history.between, edges[:-1], edges[1:], strict=True))
    store.journal.append(
        [Record(station, SAMPLES, batch.end, data=blocks.encode([batch])) for batch in batches]
    )


def same(first, second):
    return sorted(map(repr, first.samples())) == sorted(map(repr, second.samples()))


def small_history():
    history = dense_history(12)
    return History(history.rows, {name: history.tags[name] for name in ("tag.T0", "tag.T1")})


def test_the_migrations_make_todays_tables(store):
    with store.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": schema.VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []


def test_samples_come_back_exactly_before_and_after_merging(store):
    history = small_history()
    journalled(store, history, 400)
    middle = (history.start + 1000, history.start + 5000)
    for _ in range(2):
        assert same(store.journal.history("a"), history)
        assert same(store.journal.history("a", *middle), history.between(*middle))
        assert same(store.journal.history("a", with_tags=False), History(history.rows))
        assert store.journal.end("a") == history.end
        store.journal.merge_blocks("a")
    assert store.journal.records("a", SAMPLES) == []
    assert not store.journal.history("b")


def test_a_record_written_twice_is_there_once_and_text_stays_text(store):
    record = Record("a'; DROP TABLE records; --", ACTION, 1.5, {"text": "铁 '%s"}, heat="%", who="é")
    store.journal.append([record])
    store.journal.append([record])
    (found,) = store.journal.records(record.station, ACTION, heat="%")
    assert (found.body, found.who) == (record.body, "é")


def test_approval_shadow_and_rollback(store):
    first, second = dense_model("baseline"), dense_model()
    store.models.approve("a", first, "one")
    with pytest.raises(Refusal, match="no earlier model"):
        store.models.rollback("a", "one")
    store.models.shadow("a", second, "one")
    assert store.models.listing("a").shadow == second.id
    store.models.approve("a", second, "two")
    listing = store.models.listing("a")
    assert (listing.in_service, listing.shadow, listing.replaced) == (second.id, None, first.id)
    store.models.rollback("a", "three")
    listing = store.models.listing("a")
    assert store.models.get(listing.in_service).content == first.content
    assert listing.changes[-1].who == "three"
    with pytest.raises(Refusal, match="name"):
        store.models.approve("a", second, " ")


def test_pruning_keeps_models_and_notes(store):
    history = small_history()
    journalled(store, history, 10)
    store.journal.append([Record("a", NOTE, history.start, {"text": "lance changed"})])
    store.models.approve("a", dense_model(), "one")
    assert upkeep.prune(store, "a", 1e12) == 10
    assert store.models.listing("a").in_service
    assert store.journal.records("a", NOTE)


def test_a_newer_schema_is_refused(store, database, tmp_path):
    with store.engine.begin() as connection:
        connection.execute(sa.text(f"UPDATE {schema.VERSION_TABLE} SET version_num = '7'"))
    with pytest.raises(Refusal, match="schema version 7"):
        Store.open(database, tmp_path)


def test_searches_can_share_the_database(store, database, tmp_path):
    storage = optuna.storages.RDBStorage(search_storage(database, tmp_path))
    optuna.create_study(storage=storage, study_name="shared").optimize(lambda trial: 1, n_trials=1)
    assert len(optuna.load_study(storage=storage, study_name="shared").trials) == 1
    storage.engine.dispose()
    Store.open(database, tmp_path).close()


def test_one_process_runs_a_station_and_another_takes_over(database, tmp_path):
    first = Keeper(database, tmp_path, ["a"], may_run=True)
    eventually(lambda: first.posts["a"].runs)
    second, barred = (Keeper(database, tmp_path, ["a"], may_run) for may_run in (True, False))
    eventually(lambda: second.posts["a"].beat and barred.posts["a"].beat)
    assert not second.posts["a"].runs
    first.close()
    eventually(lambda: second.posts["a"].runs)
    assert not barred.posts["a"].runs
    second.close()
    barred.close()


def test_a_runner_spools_through_an_outage_and_loses_nothing(postgres, tmp_path):
    keeper = Keeper(postgres.new_database(), tmp_path, ["a"], may_run=True)
    eventually(lambda: keeper.posts["a"].runs and keeper.in_touch)
    history = small_history()
    keeper.scribe.add("a", history.between(until=history.start + 600))
    postgres.stop()
    eventually(lambda: not keeper.in_touch)
    keeper.scribe.add("a", history.between(history.start + 600))
    keeper.scribe.flush()
    assert PASSWORD not in str(keeper.problems)
    postgres.start()
    eventually(lambda: keeper.in_touch)
    keeper.settle()
    assert same(keeper.store.journal.history("a"), history)
    assert keeper.posts["a"].term == 1
    keeper.close()


def test_what_a_deposed_runner_spooled_is_posted_to_the_new_one(postgres, tmp_path):
    database, both, only = postgres.new_database(), Sample.of(1, "1", "flux", 5), Sample.of(2, "1", "flux", 6)
    runner = Keeper(database, tmp_path, ["a"], may_run=True)
    eventually(lambda: runner.posts["a"].runs)
    runner.scribe.add("a", History.of([both]))
    runner.settle()
    deposed = Keeper(database, tmp_path, ["a"], may_run=True)
    deposed.scribe.add("a", History.of([both, only]))
    (posted,) = eventually(lambda: list(runner.posts["a"].inbox))
    assert posted.kind == POSTED
    assert list(blocks.decode([posted]).samples()) == [only]
    deposed.close()
    runner.close()


def test_a_home_moves_into_postgresql_whole(postgres, tmp_path):
    history = small_history()
    with Store.open(None, tmp_path) as old, Store.open(postgres.new_database(), tmp_path) as new:
        journalled(old, history, 5)
        old.models.approve("a", dense_model(), "one")
        assert upkeep.move(old, new, tmp_path) == 7
        assert same(new.journal.history("a"), history)
        assert new.models.get(new.models.listing("a").in_service).content == dense_model().content
        with pytest.raises(Refusal, match="already has"):
            upkeep.move(old, new, tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda url: url.replace(PASSWORD, f"{PASSWORD}x"), "password authentication failed"),
        (lambda url: f"{url}x", "does not exist"),
        (lambda url: url.replace("postgresql://", "mysql://"), "not a PostgreSQL URL"),
        (lambda url: url.replace("://", " "), "not a PostgreSQL URL"),
        (lambda url: url.replace(PASSWORD, f"x@{PASSWORD}"), "not a PostgreSQL URL"),
    ],
)
def test_a_wrong_url_or_password_is_explained_without_the_secret(postgres, tmp_path, change, message):
    with pytest.raises(Refusal, match=message) as refusal:
        Store.open(change(postgres.new_database()), tmp_path)
    assert PASSWORD not in str(refusal.value)


def test_backups_open_as_journals_and_are_bounded(tmp_path):
    for day in range(1, 5):
        (tmp_path / f"journal-2020-01-0{day}.sqlite").touch()
    with Store.open(None, tmp_path / "home") as store:
        journalled(store, small_history(), 3)
        upkeep.back_up_daily(store, tmp_path, kept=2)
    older, newest = sorted(tmp_path.glob("journal-*"))
    assert older.name == "journal-2020-01-04.sqlite"
    with Store.open(None, tmp_path, newest.name) as restored:
        assert same(restored.journal.history("a"), small_history())


def test_a_full_disk_is_reported_and_what_waited_is_written_later(tmp_path):
    with Store.open(None, tmp_path) as store:

        def no_room(connection, *_):
            connection.execute("PRAGMA max_page_count = 1")

        sa.event.listen(store.engine, "checkout", no_room)
        scribe, history = Scribe(store.journal), dense_history(3)
        scribe.add("a", history)
        assert "disk is full. Free some disk space" in eventually(lambda: scribe.problem)
        with pytest.raises(Refusal, match="do not repeat it"):
            scribe.confirm()
        with pytest.raises(TypeError):
            scribe.add("a", History(), Record("a", ACTION, 1, {"bad": {(): 1}}))
        sa.event.remove(store.engine, "checkout", no_room)
        store.engine.dispose()
        scribe.close()
        assert not scribe.problem
        assert len(store.journal.history("a")) == len(history)


def test_a_runner_keeps_its_station_while_its_sqlite_journal_fails(tmp_path):
    keeper = Keeper(None, tmp_path, ["a"], may_run=True)
    eventually(lambda: keeper.posts["a"].runs)
    with keeper.store.engine.begin() as connection:
        connection.exec_driver_sql(
            "CREATE TRIGGER full BEFORE INSERT ON beats BEGIN SELECT RAISE(FAIL, 'full'); END"
        )
    eventually(lambda: not keeper.in_touch)
    assert try_lock(lock_file(tmp_path, "a")) is None
    keeper.close()


@given(st.integers(0, 10_000), st.binary(max_size=3), st.booleans(), st.booleans())
def test_a_torn_or_altered_block_gives_its_samples_or_a_gap(place, junk, torn, with_tags):
    history = History.of([Sample.of(1, "7", "flux", 5), Sample.of(2, "", "tag.T0", 0.5)])
    data = blocks.encode([history])
    place %= len(data)
    damaged = data[:place] + junk + (b"" if torn else data[place + len(junk) :])
    found = blocks.decode([Record("a", SAMPLES, 2, data=damaged)], with_tags)
    whole = same(found, history if with_tags else History(history.rows))
    assert whole or found.signals in ({GAP}, {GAP, "flux"})


def test_damage_to_a_blocks_tags_spares_its_heats():
    dose = Sample.of(1, "7", "flux", 5)
    data = blocks.encode([History.of([dose, Sample.of(2, "", "tag.T0", 0.5)])])
    kept, gap = blocks.decode([Record("a", SAMPLES, 2, data=data[:-2])]).samples()
    assert (kept, gap.signal) == (dose, GAP)


def test_damage_costs_only_its_own_record_but_a_damaged_approval_is_refused(tmp_path, caplog):
    history = small_history()
    with Store.open(None, tmp_path) as store:
        journalled(store, history, 2)
        store.journal.append([Record("a", ACTION, time, {"text": "x"}) for time in (1, 2)])
        store.models.approve("a", dense_model(), "one")
        with store.engine.begin() as connection:
            connection.exec_driver_sql("UPDATE records SET data = substr(data, 1, 50) WHERE sequence = 1")
            connection.exec_driver_sql("UPDATE records SET body = x'00' WHERE sequence IN (2, 3, 6)")
        found = store.journal.history("a")
        assert found.between(until=found.start).signals == {GAP}
        assert same(found.between(found.start), history.between(found.start))
        assert [record.time for record in store.journal.records("a", ACTION)] == [2]
        assert caplog.text.count("Check the disk") == 2
        with pytest.raises(Refusal, match="model record 6 of a is damaged"):
            store.models.listing("a")


def test_a_journal_whose_schema_is_damaged_is_refused_by_name(tmp_path):
    Store.open(None, tmp_path).close()
    file = tmp_path / "journal.sqlite"
    file.write_bytes(file.read_bytes().replace(b"CREATE TABLE beats", b"CREATE T\xc1BLE beats"))
    with pytest.raises(Refusal, match=r"journal\.sqlite cannot be used.*restore a backup"):
        Store.open(None, tmp_path)
