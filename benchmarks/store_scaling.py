"""Judging and storing one more run, with 10,000 stored runs against 1,000."""

import contextlib
import os
import random
import tempfile
import time
from functools import partial
from typing import Callable, List

from benchmarks.support.pairs import Row, alternately, ratio_text, ratio_verdict
from jetbench.history.runs import METRICS, new_run_id, stored_run_of
from jetbench.history.store import Store
from jetbench.history.trends import figures_frame, trends
from jetbench.record import Metric, Record, Result
from jetbench.suite.config import Suite
from jetbench.suite.judging import judge_against_baselines
from jetbench.suite.runner import RECENT_RUNS

FEW, MANY = 1000, 10_000
PAIRS = 20
MOST_RATIO = 2
_BOARD = "board"
_PROCESSES = 10


def run(few: int = FEW, many: int = MANY) -> List[Row]:
    dice = random.Random(1)
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as held:
        stores = []
        for count in (many, few):
            store = Store(os.path.join(folder, f"{count}.sqlite"), create=True)
            stores.append(held.enter_context(contextlib.closing(store)))
            store.add(stored_run_of(_night(dice)) for _ in range(count))
            _judge_one_more(store, dice)  # Imports pandas.
        judging = alternately(PAIRS, *(_timed(partial(_judge_one_more, s, dice)) for s in stores))
        checking = alternately(PAIRS, *(_timed(store.require_sound) for store in stores))
    sizes = f"{many} / {few} stored runs"
    return [
        (f"one more run, {sizes}", ratio_text(*judging, "s"), ratio_verdict(*judging, MOST_RATIO)),
        (f"check for damage before measuring, {sizes}", ratio_text(*checking, "s"), ""),
    ]


def _timed(work: Callable[[], None]) -> Callable[[], float]:
    def seconds() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return seconds


def _judge_one_more(store: Store, dice: random.Random) -> None:
    """Noting it as under way, judging it, storing it and reading its recent trends."""
    record = _night(dice)
    store.begin(record.details["run"], _BOARD, record.started, None)
    judge_against_baselines(record, store, Suite())
    store.add([stored_run_of(record)], [record.details["run"]])
    trends(store, figures_frame(store, _BOARD, None, RECENT_RUNS))


def _night(dice: random.Random) -> Record:
    trials = [{name: dice.lognormvariate(0, 0.06) for name in METRICS} for _ in range(_PROCESSES)]
    metrics = {name: Metric(sum(trial[name] for trial in trials) / _PROCESSES) for name in METRICS}
    result = Result(
        "model", "signature", device="gpu", batch=1, metrics=metrics, details={"trials": trials}
    )
    details = {"run": new_run_id(), "board_id": _BOARD, "verdict": "same"}
    return Record("run", results=[result], details=details)
