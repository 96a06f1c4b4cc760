"""Makes glibc return freed memory. Left alone, it keeps a heap for each thread at that thread's peak."""

import ctypes
import os
import platform

M_ARENA_MAX = -8

_libc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Call it before threads start. They take turns under Python's lock, so sharing costs them nothing."""
    if _libc:
        _libc.mallopt(M_ARENA_MAX, 1)
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own keeps 35 MB after a replay


def return_free_memory() -> None:
    if _libc:
        _libc.malloc_trim(0)
