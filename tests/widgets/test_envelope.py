import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from oss_desktop.widgets.envelope import Envelope


@given(st.integers(0, 2**32), st.sampled_from([50, 3000, 200_000]), st.integers(20, 1500), st.booleans())
def test_no_spike_or_gap_is_lost_or_moved(seed, size, pixels, uneven):
    random = np.random.default_rng(seed)
    time = 1.7e9 + np.cumsum(random.exponential(size=size) ** 3 + 0.01 if uneven else np.ones(size))
    value = random.normal(size=size)
    peak, dip, gap = random.choice(np.arange(5, size - 5, 5), 3, replace=False)
    value[peak], value[dip], value[gap : gap + 2] = 99, -99, np.nan
    envelope = Envelope(time, value)
    for start, end in ((time[0], time[-1]), (time[min(peak, dip, gap) - 2], time[max(peak, dip, gap) + 3])):
        x, y = envelope.visible(start, end, pixels)
        pixel = (end - start) / pixels
        assert abs(x[y == 99] - time[peak]).min() <= 2 * pixel
        assert abs(x[y == -99] - time[dip]).min() <= 2 * pixel
        blank = np.flatnonzero(np.isnan(y))
        assert (x[blank[0] - 1], x[blank[-1] + 1]) == (time[gap - 1], time[gap + 2])
        assert len(x) <= 5 * pixels + 20


def test_scrolling_gives_the_points_that_a_fresh_start_would():
    time, value = np.arange(100_000.0), np.random.default_rng(0).normal(size=100_000)
    scrolled = Envelope(time, value)
    for start in range(0, 60_000, 3000):
        shown = scrolled.visible(start, start + 30_000, 500)
        fresh = Envelope(time, value).visible(start, start + 30_000, 500)
        np.testing.assert_array_equal(shown.value, fresh.value)
