import numpy as np

from oss_bfgas.methods.steady import steady_echo


def test_a_stop_that_was_called_off_does_not_unteach_the_plan():
    plan = np.repeat(np.random.default_rng(0).normal(size=100), 40).astype(np.float32)[:, None]
    labels = plan.repeat(4, axis=1)
    plan[2000:2040] = -10
    echo = steady_echo(plan, labels, np.arange(len(plan)), {}, seed=0)
    forecast = echo.outputs(echo.states(plan))[:2000, 0]
    assert np.polyfit(labels[:2000, 0], forecast, 1)[0] > 0.8
