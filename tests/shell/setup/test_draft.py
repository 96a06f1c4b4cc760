import tomllib

import pytest

from oss_desktop.sdk import Refusal
from oss_desktop.shell.setup.draft import Draft

PLANT = """# Works 2
format = 1
timezone = "Europe/Helsinki"

[stations.lf1]  # the old furnace
unit = "ladle"

[[stations.lf1.sources]]
kind = "opcua"
url = "opc.tcp://plc:4840"  # ask the electricians

[stations.lf1.sources.tags]
heat = "i=1"  # from level 2
analysis.C = "i=9"
temperature = "i=2"

[stations.lf2]
unit = "ladle"
sources = [{kind = "folder", path = "lab"}]

[journal]  # kept for a year
keep_days = 365
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "plant.toml").write_text(PLANT)
    return tmp_path / "plant.toml"


def test_edits_keep_the_comments_and_all_that_was_not_changed(path):
    draft, expected = Draft(path), tomllib.loads(PLANT)
    tags = {"heat": "i=1", "analysis.C": "i=9", "mass": {"node": "i=3", "unit": "t"}}
    server = {"url": "opc.tcp://new:4840", "tags": tags, "write_back": {"valid": "i=5", "heartbeat": "i=6"}}
    draft.set_source("lf1", 0, server | {"user_key": None})
    draft.set_station("lf1", 'LF "1"', {"limit": 3, "grades": {"S355": {"aim": 1.5, "most": None}}})
    for name in ("lf1", "lf2"):
        draft.add_source(name, "folder")
        draft.set_source(name, 1, {"path": "C:\\lab"})
    draft.remove_source("lf2", 0)
    draft.add_station("EAF 1.b", "eaf")
    draft.add_source("EAF 1.b", "opcua")
    draft.set_source("EAF 1.b", 0, server)
    draft.set_disabled_plugins(["fecr"])
    draft.save()

    folder, opcua = {"kind": "folder", "path": "C:\\lab"}, {"kind": "opcua", **server}
    settings = {"limit": 3, "grades": {"S355": {"aim": 1.5}}}
    expected["disabled_plugins"] = ["fecr"]
    expected["stations"] = {
        "lf1": {"unit": "ladle", "title": 'LF "1"', "settings": settings, "sources": [opcua, folder]},
        "lf2": {"unit": "ladle", "sources": [folder]},
        "EAF 1.b": {"unit": "eaf", "sources": [opcua]},
    }
    text = path.read_text()
    assert tomllib.loads(text) == expected
    assert all(line[line.index("#") :] in text for line in PLANT.splitlines() if "#" in line)
    assert path.with_name("plant.toml.bak").read_text() == PLANT


def test_a_first_station_goes_into_an_empty_file(path):
    path.write_text("")
    draft = Draft(path)
    draft.add_station("lf1", "ladle")
    draft.save()
    assert tomllib.loads(path.read_text()) == {"format": 1, "stations": {"lf1": {"unit": "ladle"}}}


@pytest.mark.parametrize(("name", "cause"), [("LF1", "already"), ("", "Name the"), ("a/b", "Name the")])
def test_a_name_that_will_not_do_is_refused(path, name, cause):
    with pytest.raises(Refusal, match=cause):
        Draft(path).add_station(name, "ladle")


@pytest.mark.parametrize(
    ("meanwhile", "cause"),
    [("# a note\n", "someone else"), ('engineers = ["nobody here"]\n', "Only an engineer")],
)
def test_nothing_is_written_over_anothers_change_or_by_an_operator(path, meanwhile, cause):
    draft = Draft(path)
    draft.remove_station("lf2")
    path.write_text(meanwhile + PLANT)
    with pytest.raises(Refusal, match=cause):
        draft.save()
    assert path.read_text() == meanwhile + PLANT
