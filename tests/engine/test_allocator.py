import platform
import subprocess
import sys

import pytest

# A thread frees nearly all of many small blocks; the few that stay pin the rest in its heap.
FREED_MB = """
import sys, threading, psutil
from oss_desktop.engine import allocator

allocator.share_one_heap()
kept = []
thread = threading.Thread(target=lambda: kept.extend([b"x" * 20_000 for _ in range(3_000)][99::100]))
thread.start()
thread.join()
before = psutil.Process().memory_info().rss
allocator.return_free_memory()
print((before - psutil.Process().memory_info().rss) / 1e6, flush=True)
allocator._libc.malloc_stats()
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it does nothing elsewhere")
def test_threads_share_one_heap_and_what_they_freed_goes_back_to_the_system():
    done = subprocess.run([sys.executable, "-c", FREED_MB], capture_output=True, text=True, check=True)
    assert float(done.stdout) > 50
    assert done.stderr.count("Arena") == 1
