import pytest

from oss_desktop.engine.busy import Blame, Board


@pytest.mark.parametrize(
    ("freezes", "shut_out"),
    [
        ([[]], set()),
        ([["eaf", "gas"]], {"gas"}),
        ([["eaf", "gas"], []], {"gas"}),
        ([["eaf", "gas"], ["eaf"]], {"eaf"}),
        ([["gas"], ["eaf"]], {"gas", "eaf"}),
        ([["ladle", "gas"], ["ladle", "eaf"], ["ladle", "gas"], ["ladle", "eaf"]], {"gas", "eaf"}),
    ],
)
def test_a_bystander_comes_back_and_a_culprit_stays_out(freezes, shut_out):
    blame = Blame()
    for busy in freezes:
        blame.lay(busy)
    assert blame.shut_out == shut_out


def test_the_board_names_only_those_still_inside():
    board = Board()
    left, stays = board.slot("left"), board.slot("stays")
    with stays:
        with left:
            assert set(board.busy()) == {"left", "stays"}
        assert board.busy() == ["stays"]
