import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
import timeit
from pathlib import Path

import pytest

from jetbench.api import nightly
from jetbench.causes import finding
from jetbench.errors import InputError
from jetbench.history.baselines import baseline_of
from jetbench.history.store import open_store
from tests.history.nights import LOAD, filled, night, runs_in
from tests.support.cli import CHECKOUT

# A process of its own forks the writers, since pytest's may hold threads.
KILLER = """
import sys
from tests.history.test_store import kill_writers
kill_writers(*sys.argv[1:])
"""
WRITER = """
import sys
from tests.history.nights import filled, night
for _ in range(15):
    filled(sys.argv[1], [night(1)])
"""


def kill_writers(path, log):
    """Each writer logs a run once it is stored. Prints how many kills cut a transaction short."""
    dice, cut_short = random.Random(1), 0
    for _ in range(200):
        ready, theirs = os.pipe()
        writer = os.fork()
        if not writer:
            try:
                write_for_ever(path, log, theirs)
            finally:
                os._exit(1)
        os.close(theirs)
        one_write_s = os.read(ready, 32)
        assert one_write_s, "the store could not be written"
        os.close(ready)
        time.sleep(dice.uniform(0, float(one_write_s)))  # So that any disk meets every moment.
        os.kill(writer, signal.SIGKILL)
        os.waitpid(writer, 0)
        cut_short += os.path.exists(f"{path}-journal")
    print(cut_short)


def write_for_ever(path, log, ready):
    with open_store(path, create=True) as store, open(log, "ab", buffering=0) as stored:

        def write():
            run = night(1, padding="x" * 9000)
            store.add([run])
            stored.write(f"{run.run}\n".encode())

        os.write(ready, str(timeit.timeit(write, number=1)).encode())
        while True:
            write()


@pytest.mark.once
def test_200_kills_at_random_moments_of_writing_lose_nothing(tmp_path):
    path, log = filled(tmp_path / "store", [night(1)]), tmp_path / "log"
    command = [sys.executable, "-c", KILLER, str(path), str(log)]
    cut_short = int(subprocess.check_output(command, cwd=str(CHECKOUT)))
    runs, promised = runs_in(path), set(log.read_text().split())
    assert cut_short and promised and promised <= {run.run for run in runs}
    assert all(len(run.figures) == 1 and run.record for run in runs)


def test_writers_that_create_and_fill_one_store_at_once_lose_nothing(tmp_path):
    command = [sys.executable, "-c", WRITER, str(tmp_path / "store")]
    writers = [subprocess.Popen(command, cwd=str(CHECKOUT)) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(runs_in(tmp_path / "store")) == 45


def test_a_file_that_cannot_grow_keeps_its_runs(tmp_path):
    kept = [night(1), night(2)]
    path = filled(tmp_path / "store", kept)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with open_store(str(path)) as store, pytest.raises(InputError, match="No stored run was lost"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 5000, limits[1]))
        try:
            store.add([night(3), night(4, padding="x" * 100_000)])
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert runs_in(path) == kept


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda data: data[:60] + b"\0\0\0\2" + data[64:], "has format 2"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data[:-4096] + b"\xff" * 4096, "damaged"),
        (lambda data: data[:68] + bytes(4) + data[72:], "not a jetbench store"),
        (lambda data: b"notes", "not a jetbench store"),
    ],
)
def test_a_newer_damaged_or_foreign_store_is_refused_and_untouched(tmp_path, spoil, message):
    path = filled(tmp_path / "store", [night(1) for _ in range(40)])
    spoiled = spoil(path.read_bytes())
    path.write_bytes(spoiled)
    with pytest.raises(InputError, match=message):
        filled(path, [night(1)])
    assert path.read_bytes() == spoiled and os.listdir(str(tmp_path)) == ["store"]


def test_a_store_of_format_1_still_opens_and_takes_new_runs(tmp_path):
    path = shutil.copy(str(Path(__file__).with_name("format-1.sqlite")), str(tmp_path))
    filled(path, [night(9, day=9)])
    history = nightly.read_history(path)
    assert list(history.figures["value"]) == [4.0, 4.1, 3.9, 9.1, 9.0, 9.0]
    assert history.steps["changes"][0] == [{"what": "power mode", "before": "MAXN", "after": "5W"}]
    (baseline,) = nightly.baseline(path).details["baselines"]
    assert (baseline["kind"], len(baseline["runs"])) == ("pinned", 2)


def test_a_stored_cost_that_is_not_a_number_is_read_as_no_cost(tmp_path):
    run, found = night(1), finding("protobuf-pure-python", 'quoted: ,"cost_s":NaN')
    run.record["findings"] = [{**found.to_dict(), "cost_s": float("nan")}]
    with open_store(str(filled(tmp_path / "store", [run]))) as store:
        assert store.record(run.run).findings == [found]


def test_finding_a_baseline_takes_no_more_work_in_a_larger_store(tmp_path):
    def instructions(count):
        ticks = []
        with open_store(
            str(filled(tmp_path / str(count), (night(1) for _ in range(count))))
        ) as store:
            with store.transaction() as connection:
                connection.set_progress_handler(lambda: ticks.append(1), 10)
            baseline_of(store, "robot-1", LOAD)
        return len(ticks)

    assert 0 < instructions(600) <= 1.1 * instructions(60)
