from oss_desktop.sdk import Action, Advice, Prediction
from oss_desktop.sources.opcua import writeback

BLOW = Advice((Prediction("C", 0.21, 0.18, 0.24, "%"),), Action("blow", 42.0, "Nm3"))
SHOWN = {
    "action": "",
    "amount": 0.0,
    "prediction": 0.0,
    "heat": 0,
    "sequence": 7,
    "valid": False,
    "heartbeat": 0,
}


def open_publisher(tags, open_source, **types):
    tags.write(SHOWN | types | {"tag.flow": 1.0})
    write_back = {name: tags.node(name) for name in SHOWN}
    inputs = {"tag.flow": tags.node("tag.flow")}
    return open_source(
        "opcua", url=tags.server.url, security="none", tags=inputs, write_back=write_back
    ).wait_up()


def publish_until(live, advice, condition):
    live.wait(lambda: live.source.publish("4711", advice) or condition())


def test_advice_is_valid_on_the_server_only_while_it_is_current(tags, open_source, monkeypatch):
    live = open_publisher(tags, open_source)
    assert tags.read("heartbeat") == 0

    publish_until(live, BLOW, lambda: tags.read("valid"))
    assert [tags.read(name) for name in list(SHOWN)[:5]] == ["blow", 42, 0.21, 4711, 8]
    beat = tags.read("heartbeat")
    publish_until(live, BLOW, lambda: tags.read("heartbeat") > beat)
    assert tags.read("sequence") == 8

    publish_until(live, Advice(BLOW.predictions, abstained="Probe lost."), lambda: tags.read("sequence") == 9)
    assert (tags.read("valid"), tags.read("action"), tags.read("amount")) == (False, "", 0)

    publish_until(live, BLOW, lambda: tags.read("valid"))
    with monkeypatch.context() as patch:
        patch.setattr(writeback, "EXPIRES_S", 0.2)
        live.wait(lambda: not tags.read("valid"))

    publish_until(live, BLOW, lambda: tags.read("valid"))
    live.source.close()
    live.wait(lambda: not tags.read("valid"))


def test_advice_that_cannot_be_written_whole_is_not_valid(tags, open_source):
    live = open_publisher(tags, open_source, action=0)
    publish_until(live, BLOW, lambda: tags.read("heartbeat") and live.health.problem)
    assert live.health == (
        True,
        f"The write-back tag action ({tags.node('action')}) is of the wrong type. Map another node.",
    )
    assert not tags.read("valid")
