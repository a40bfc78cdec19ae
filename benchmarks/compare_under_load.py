"""compare_verdicts.py, while another program keeps one core busy in random bursts."""

import multiprocessing
import os
import random
import time
from typing import Iterator

from benchmarks import compare_verdicts
from benchmarks.support.heavier import twins
from benchmarks.support.pairs import Row

BURSTS_S = (0.05, 2)  # Of work, and of rest.


def run() -> Iterator[Row]:
    list(twins())  # They are sized on the idle machine.
    load = multiprocessing.Process(target=_load_in_bursts, daemon=True)
    load.start()
    try:
        yield from compare_verdicts.run()
    finally:
        load.terminate()


def _load_in_bursts() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    dice = random.Random(0)
    while True:
        end = time.monotonic() + dice.uniform(*BURSTS_S)
        while time.monotonic() < end:
            pass
        time.sleep(dice.uniform(*BURSTS_S))
