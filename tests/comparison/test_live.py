"""Real workers, side by side or in turns, and what they answer."""

import contextlib
import itertools
import signal
import subprocess
import sys
import time

import psutil
import pytest

import jetbench
from jetbench.measure import bursts
from jetbench.measure.bursts import LENGTHS
from tests.support.boards import make_board
from tests.support.cli import CHECKOUT, command_line, record_of
from tests.support.reports import on_screen
from tests.support.scripted import pids_of, scripted_model

# Each call notes its process, and the state of the one that started before it.
NOTING = """
time.sleep(0.002)
first = open(os.path.join(HERE, "pids")).read().split()[0]
stat = f"/proc/{first}/stat"
state = open(stat).read().rpartition(")")[2].split()[0] if os.path.exists(stat) else "gone"
print(self.process, state, file=open(os.path.join(HERE, "..", "calls"), "a"))
"""
EXCLUSIVE = """
import fcntl
KEPT.append(open(os.path.join(HERE, "..", "device"), "w"))
fcntl.flock(KEPT[0], fcntl.LOCK_EX | fcntl.LOCK_NB)
"""


def compared(a, b, **options):
    usual = {"runs": 1, "duration_s": 0.1, "python": sys.executable, "telemetry": "none"}
    return jetbench.compare(a, b, **{**usual, **options})


def calls_in(folder):
    return [line.split() for line in (folder / "calls").read_text().splitlines()]


def answering(folder, name, code, **options):
    (folder / name).mkdir()
    return scripted_model(folder / name, on_call=f"x = feed['x']\n{code}", **options)


def test_both_stay_alive_and_alternate_while_the_other_is_stopped(tmp_path):
    model = scripted_model(tmp_path, on_call=NOTING)
    record = compared(model, model, duration_s=0.5)
    calls = calls_in(tmp_path)
    assert len(list(itertools.groupby(process for process, _ in calls))) >= 6
    assert "T" in {state for process, state in calls if process == "2"}
    assert len(pids_of(model)) == 2 and not any(map(psutil.pid_exists, pids_of(model)))
    assert "1 pair of processes, alternating in bursts" in on_screen(record)
    assert not any("gpu_load_pct" in result.metrics for result in record.results)


def test_later_pairs_start_at_once_if_noise_needs_the_time_and_give_no_start_up_figures(tmp_path):
    meeting = "while self.process == 3 and len(open(HERE + '/pids').readlines()) < 4: pass\n"
    noisy = "time.sleep(0.0002 * 20 ** (hash((self.process, self.calls // 10)) % 97 / 97))"
    model = scripted_model(tmp_path, meeting + "time.sleep(0.01 + (self.process > 2))", noisy)
    record = compared(model, model, runs=None, budget_s=1, duration_s=0.3, timeout_s=60)
    comparison = record.details["comparison"]
    assert comparison["alternation"]["rounds_started_at_once"] == 2
    assert "low" not in comparison["matches"][0]["metrics"]["load_s"]["ratio"]
    for result in record.results:
        first, *later = result.trial_figures("load_s")
        assert result.metrics["load_s"].value == first and min(later) >= 1
    assert "3 pairs of processes" in on_screen(record)
    assert "Start-up figures are of the first pair alone" in on_screen(record)


def test_a_fixed_count_of_pairs_starts_one_process_at_a_time(tmp_path):
    model = scripted_model(tmp_path, on_call="time.sleep(os.urandom(1)[0] / 20000)")
    record = compared(model, model, runs=2, budget_s=1, duration_s=0.3)
    assert "rounds_started_at_once" not in record.details["comparison"]["alternation"]
    assert "first pair alone" not in on_screen(record)


@pytest.mark.parametrize("is_noisy", [True, False])
def test_the_report_says_when_calls_were_timed_with_no_lead(tmp_path, monkeypatch, is_noisy):
    monkeypatch.setattr(bursts._Bursts, "are_long_enough", lambda self: self.run(4) or True)
    monkeypatch.setattr(bursts._Bursts, "is_noisy", lambda self: is_noisy)
    model = scripted_model(tmp_path, on_call="time.sleep(0.012)")
    record = compared(model, model, duration_s=0.3)
    assert record.details["comparison"]["alternation"].get("rounds_without_leads", 0) == is_noisy
    assert ("timed straight after each pause" in " ".join(on_screen(record).split())) == is_noisy


def test_a_stopped_worker_ends_with_a_parent_that_is_killed(tmp_path):
    model = scripted_model(tmp_path, on_load="time.sleep(600 * (self.process - 1))")
    with subprocess.Popen(command_line("compare", model, model), cwd=str(CHECKOUT)) as parent:
        while len(pids_of(model)) < 2 and parent.poll() is None:
            time.sleep(0.05)
        workers = list(map(psutil.Process, pids_of(model)))
        parent.send_signal(signal.SIGKILL)
    give_up = time.monotonic() + 60
    for worker in workers:
        with contextlib.suppress(psutil.NoSuchProcess):
            while worker.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < give_up
                time.sleep(0.05)


def test_two_that_do_not_fit_take_turns_and_the_report_says_why(tmp_path):
    board, model = (
        make_board(tmp_path, "nano"),
        scripted_model(tmp_path, "KEPT.append(b'x' * 2**27)", NOTING),
    )
    board.set_memory(available_mib=500)
    record = compared(model, model, root=board.path, runs=2)
    assert {state for process, state in calls_in(tmp_path) if process != "1"} == {"gone"}
    assert "took turns" in on_screen(record) and "250 MiB can be spared" in on_screen(record)
    assert [result.details["runs"] for result in record.results] == [2, 2]


def test_memory_that_runs_out_while_the_second_loads_ends_both_in_time(tmp_path, monkeypatch):
    model = scripted_model(tmp_path)

    def available_mib():
        return 100 if sum(map(psutil.pid_exists, pids_of(model))) > 1 else 5000

    monkeypatch.setattr("jetbench.measure.bench.available_mib", available_mib)
    record = compared(model, model)
    assert [result.status for result in record.results] == ["ok", "ok"]
    assert "left only 100 MiB" in on_screen(record)


def test_a_device_that_takes_one_process_is_shared_in_turns(tmp_path):
    model = scripted_model(tmp_path, EXCLUSIVE)
    record = compared(model, model, runs=2)
    assert [(each.status, each.details["runs"]) for each in record.results] == [("ok", 2)] * 2
    assert "B failed beside the other. BlockingIOError" in on_screen(record)


def test_a_side_that_fails_alone_too_is_a_failure(tmp_path):
    good, bad = answering(tmp_path, "a", "pass"), answering(tmp_path, "b", "os.abort()")
    assert [each.status for each in compared(good, bad).results] == ["skipped", "failed"]


@pytest.mark.parametrize("is_pinned", [True, False])
def test_a_gpu_whose_clock_follows_its_load_gets_long_bursts(tmp_path, is_pinned):
    board, model = make_board(tmp_path), scripted_model(tmp_path, device="gpu")
    board.set_mode(0, pinned=is_pinned)
    record = compared(model, model, root=board.path, duration_s=0.01)
    burst_s = record.details["comparison"]["alternation"]["burst_s"]
    assert burst_s == sum(LENGTHS[0 if is_pinned else -1])


@pytest.mark.parametrize(
    "code, verdict, words",
    [
        ("return {'Identity_1': x * 2, 'Identity': -x}", "same", "agree on 8 inputs"),
        ("return {'y': x * 2.04, 'z': -x}", "close", "as FP16 or INT8 may be"),
        ("return {'y': x * 2, 'z': x}", "different", "z is off by"),
        ("return {'y': x * 2}", "different", "z is missing"),
        ("return {'y': x * float('nan'), 'z': -x}", "different", "y has NaN"),
    ],
)
def test_the_answers_are_compared_whatever_the_outputs_are_called(tmp_path, code, verdict, words):
    a = answering(tmp_path, "a", "return {'y': x * 2, 'z': -x}")
    record = compared(a, answering(tmp_path, "b", code), metric="load_s")
    text, is_different = on_screen(record), verdict == "different"
    assert record.details["comparison"]["answers"]["verdict"] == verdict and words in text
    assert text.startswith("B gives other answers than A.") == is_different
    assert ("answers-changed" in [each.id for each in record.findings]) == is_different


@pytest.mark.parametrize(
    "code, shape, words",
    [
        ("return {'y': x + os.urandom(1)[0] + time.time() % 1}", (1, 2), "differently each time"),
        ("return {'y': x * 0}", (1, 2), "barely change"),
        ("return {'y': x}", (1, 3), "inputs of another shape"),
    ],
)
def test_answers_that_prove_nothing_raise_no_alarm_and_no_hope(tmp_path, code, shape, words):
    record = compared(answering(tmp_path, "a", code), answering(tmp_path, "b", code, shape=shape))
    answers = record.details["comparison"]["answers"]
    assert answers["verdict"] == "unknown" and words in answers["evidence"]


@pytest.mark.once
def test_two_formats_of_one_real_model_give_the_same_answers(models):
    sides = models / "cnn.h5", models / "cnn"
    comparison = record_of("compare", *sides, "--runs=1", "--duration=0.1")[0]["comparison"]
    assert comparison["answers"]["verdict"] == "same"
    assert comparison["size_mib"][0] == sides[0].stat().st_size / 2**20
