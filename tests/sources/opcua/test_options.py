import tomllib
from pathlib import Path

import pytest
from asyncua import ua
from hypothesis import example, given
from hypothesis import strategies as st

from oss_desktop.engine.plant import read_plant
from oss_desktop.engine.plugins import Plugins
from oss_desktop.engine.site import DEMO_PLANT
from oss_desktop.sdk import Connection, Refusal, validated
from oss_desktop.sources.cleaning.cleaner import Cleaner
from oss_desktop.sources.kinds import BUILT_IN
from oss_desktop.sources.opcua.options import OpcUaOptions, Tag
from oss_desktop.sources.opcua.session import Limits, Session


def options(text):
    return validated(OpcUaOptions, tomllib.loads(text), "plant.toml")


def test_the_default_is_encrypted_and_writes_nothing():
    chosen = options('url = "opc.tcp://plc"')
    assert (chosen.url, chosen.security, chosen.write_back) == ("opc.tcp://plc:4840", "encrypt", None)


def test_a_dotted_signal_needs_no_quotes():
    tags = options('url = "opc.tcp://plc"\n[tags]\nanalysis.C = "i=1"\nanalysis.Si = {node = "i=2"}').tags
    assert {name: tag.node for name, tag in tags.items()} == {"analysis.C": "i=1", "analysis.Si": "i=2"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('url = "opc.tcp://me:hunter2@plc"', "a login does not belong in the address"),
        ('url = "opc.tcp://plc"\npassword = "hunter2"', "use the keyring"),
        ('url = "http://plc:hunter2"', "opc.tcp://host:port"),
        ('url = "opc.tcp://plc:0"', "opc.tcp://host:port"),
        *(
            (f'url = "opc.tcp://plc"\ntags = {{heat = "{node}"}}', "write a node as")
            for node in ("i=4294967296", "i=-1", f"g={'-' * 36}", "b=é")
        ),
        ('url = "opc.tcp://plc"\ntags = {heat = "LF1.Heat"}', "tags.heat.node: write a node as"),
        (
            'url = "opc.tcp://plc"\ntags = {heat = "i=1"}\nwrite_back = {valid = "i=1", heartbeat = "i=2"}',
            "of its own",
        ),
    ],
)
def test_a_mistake_is_named_and_no_secret_is_repeated(text, cause):
    with pytest.raises(Refusal, match=cause) as refusal:
        options(text)
    assert "hunter2" not in str(refusal.value)


@given(st.integers(0, 2**32 - 1) | st.uuids() | st.binary(min_size=1) | st.text('a;="%é.', min_size=1))
@example(b"\xd3\x15t")  # in base64 it begins with 0x
def test_a_browsed_node_is_found_again_by_its_name(identifier):
    session, node = Session(None, Limits(1, 1, 1, 1), ["ua", "urn:a;b"]), ua.NodeId(identifier, 1)
    assert session.node_id(Tag(node=session.node_name(node)).node) == node


def test_the_example_plant_file_maps_only_what_its_unit_has():
    station = read_plant(DEMO_PLANT.parents[1] / "examples" / "live-plant.toml").station("eaf1")
    server, _ = (validated(BUILT_IN[s.kind].options, s.options, "example") for s in station.sources)
    connection = Connection("eaf1", server, Plugins.load().unit(station.unit).signals, Path(), Path())
    assert Cleaner(connection).health({}) == (True, "")
