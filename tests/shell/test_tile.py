from oss_desktop.shell.tile import LEAST_SIZE, Tile

LONG = "The heat will leave too cold, and reheating is barred after alloying. " * 3 + "Tell the caster."


def test_a_reason_that_does_not_fit_says_that_there_is_more(desk, qtbot):
    qtbot.addWidget(tile := Tile(desk, "one", "One"))
    tile.resize(*LEAST_SIZE)
    tile.show()
    tile.detail.say(LONG)
    shown = tile.detail.text()
    assert shown.endswith("…")
    assert LONG.startswith(shown[:-1])
    assert len(shown) > 40
    assert tile.detail.heightForWidth(tile.detail.width()) <= tile.detail.height()
    tile.resize(2000, LEAST_SIZE[1])
    qtbot.waitUntil(lambda: tile.detail.text() == LONG)
