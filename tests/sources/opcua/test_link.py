import asyncio
import time
from unittest.mock import AsyncMock, Mock

import pytest

from oss_desktop.sdk import Quality
from oss_desktop.sources.cleaning.changes import Change
from oss_desktop.sources.cleaning.cleaner import Cleaner
from oss_desktop.sources.opcua import link
from oss_desktop.sources.opcua.feed import Overflow
from tests.sources.rig import connection


def test_a_link_that_dies_while_it_fills_an_overflow_keeps_the_other_tags_changes(tmp_path, monkeypatch):
    a, b, now = "s=a", "s=b", time.time()
    opened = connection("opcua", tmp_path, url="opc.tcp://127.0.0.1:1", tags={"tag.a": a, "tag.b": b})
    cleaner, lost = Cleaner(opened), {}
    dying = link.Link(Mock(), cleaner, opened.options, lost)
    changes = [Change(now + n, node, float(n), Quality.GOOD) for n, node in enumerate([a, b, a, b])]
    dying.feed.take = lambda: (changes, [Overflow(0, now, {a}), Overflow(2, now, {a})])
    monkeypatch.setattr(link, "catch_up", AsyncMock(side_effect=ConnectionError))
    with pytest.raises(ConnectionError):
        asyncio.run(dying._take_in())
    assert {name: list(tag.value) for name, tag in cleaner.flush(now + 5).tags.items()} == {"tag.b": [1, 3]}
    assert lost == {a: now}
