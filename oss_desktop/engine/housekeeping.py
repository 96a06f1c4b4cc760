"""Keeps the journal compact, backed up and within its retention, and warns before the disk fills."""

import logging
import shutil
import threading
import time
from collections.abc import Callable

from oss_desktop.engine.allocator import return_free_memory
from oss_desktop.engine.messages import Notice
from oss_desktop.engine.plant import Plant
from oss_desktop.engine.site import Site
from oss_desktop.sdk import DAY_S, HOUR_S, Refusal
from oss_desktop.store import upkeep
from oss_desktop.store.keeper import Keeper

ROUND_S = 30.0
LOW_DISK_BYTES = 2e9

log = logging.getLogger(__name__)


def keep_house(
    plant: Plant, site: Site, keeper: Keeper, send: Callable[[Notice], None], stopped: threading.Event
) -> None:
    hourly_at = -HOUR_S
    while not stopped.wait(ROUND_S):
        return_free_memory()
        try:
            ours = [name for name, post in keeper.posts.items() if post.runs and keeper.in_touch]
            for name in ours:
                keeper.open_store().journal.merge_blocks(name)
            if ours and time.monotonic() - hourly_at >= HOUR_S:
                hourly_at = time.monotonic()
                hourly(plant, site, keeper, ours, send)
        except (Refusal, OSError) as error:
            log.warning("%s", error)
            send(Notice(str(error)))


def hourly(
    plant: Plant, site: Site, keeper: Keeper, stations: list[str], send: Callable[[Notice], None]
) -> None:
    """A backup that fails stops the deleting too."""
    store, rules = keeper.open_store(), plant.journal
    if (free := shutil.disk_usage(site.home).free) < LOW_DISK_BYTES:
        remedy = "Free some space, or set keep_days under [journal] in the plant file."
        send(Notice(f"Only {free / 1e9:.1f} GB is free for the journal in {site.home}. {remedy}"))
    if rules.backup_folder:
        upkeep.back_up_daily(store, site.plant_file.parent / rules.backup_folder, rules.backups_kept)
    for name in stations if rules.keep_days else ():
        before = store.journal.end(name) - (rules.keep_days or 0) * DAY_S
        if count := upkeep.prune(store, name, before):
            log.info("deleted %d records of %s that were older than %g days", count, name, rules.keep_days)
