"""One wall clock for several processes, which can be put forward. The monotonic clock stays real."""

import math
import time
from multiprocessing.sharedctypes import RawValue
from typing import Any

lazy from oss_desktop.engine import client, housekeeping, past
lazy from oss_desktop.sources.opcua import feed, session

CHECKPOINT_EVERY_S = 10.0  # about once a simulated day
HOUSEKEEPING_EVERY_S = 5.0


class Clock:
    """`ahead` is how far it has been put forward, and `served` how much of that the server has played."""

    def __init__(self) -> None:
        self.ahead, self.served = RawValue("d", 0.0), RawValue("d", 0.0)

    def time(self) -> float:
        return time.time_ns() / 1e9 + self.ahead.value

    def install(self) -> None:
        time.time = self.time


def serve_engine(clock: Clock, *arguments: Any) -> None:
    """The real engine process, on this clock."""
    clock.install()
    feed.LATEST_DATA_S = session.CLOCKS_AGREE_S = math.inf  # or each step would count as a link fault
    past.SAVE_EVERY_S, housekeeping.ROUND_S = CHECKPOINT_EVERY_S, HOUSEKEEPING_EVERY_S
    client._serve(*arguments)
