from oss_desktop.sdk import Advice, Check, Checked, Prediction
from oss_desktop.training.scoring import verdict


def checked(errors, first=0):
    return [
        Checked(Check(time, "flow", 0), Advice((Prediction.around("flow", error, 1, "Nm³/h"),)))
        for time, error in enumerate(errors, first)
    ]


def test_a_verdict_pairs_the_checks_that_both_answered_and_reads_as_plain_numbers():
    ours, theirs = checked([1000] * 20 + [3000] * 20, first=10), checked([0] * 10 + [20_000] * 40)
    said = "Better than the baseline on flow: the error is 18,000 ± 480 Nm³/h smaller."
    assert verdict(ours, theirs, "flow") == said


def test_equal_errors_are_called_the_same():
    assert verdict(checked([5] * 30), checked([5] * 30), "flow").endswith("their errors are the same.")
