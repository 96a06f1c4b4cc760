import pytest

from oss_desktop.engine import site as sites
from oss_desktop.engine.plant import read_plant
from oss_desktop.engine.site import Site
from oss_desktop.sdk import Refusal


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr(sites, "user_folder", lambda: tmp_path / "user")
    site = Site.find(tmp_path / "old" / "works.toml")
    site.home.mkdir(parents=True)
    site.label_home()
    site.remember()
    return site


def test_a_moved_plant_file_keeps_its_home_wherever_that_is(site, tmp_path):
    moved = tmp_path / "new" / "renamed.toml"
    assert site.moved_to(moved) == Site(moved, site.home)
    site.home.parent.rename(moved.parent)
    assert site.moved_to(moved) == Site(moved, moved.with_name("works-home"))


@pytest.mark.parametrize("note", [b"", b"\0" * 40 + b"\n\0", b"\xff"])
def test_a_damaged_note_of_the_last_plant_never_gives_the_demo(site, tmp_path, note):
    assert Site.find() == site
    (tmp_path / "user" / sites.LAST_PLANT).write_bytes(note)
    with pytest.raises(Refusal, match="names the last plant, is damaged"):
        Site.find()


def test_more_stations_than_the_engine_can_watch_are_refused(site):
    site.plant_file.write_text("".join(f'stations.s{n}.unit = "eaf"\n' for n in range(101)))
    with pytest.raises(Refusal, match=r"stations.*at most 100"):
        read_plant(site.plant_file)
