"""A fixed workload that shows how fast the board itself is, whatever the model or the stack."""

import hashlib
import os
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

_SECONDS = 0.3
# Changing the work would make every stored night's figure useless.
_TEXT = "".join(hashlib.sha256(b"%d" % n).hexdigest() for n in range(512)).encode()


def reference_ms() -> float:
    """The time for one unit of work, with all cores at it: zlib frees the interpreter's lock."""
    cores, start = len(os.sched_getaffinity(0)), time.perf_counter()

    def work(_: int) -> int:
        units = 0
        while time.perf_counter() - start < _SECONDS or not units:
            zlib.compress(_TEXT, 6)
            units += 1
        return units

    with ThreadPoolExecutor(cores) as pool:
        units = sum(pool.map(work, range(cores)))
    return 1000 * (time.perf_counter() - start) / units
