"""Timing, on scripted models whose true figures are known. Only lower bounds are asserted."""

import json
import tempfile
import threading
import time
from pathlib import Path

import pytest

import jetbench
from jetbench.measure.call_figures import call_figures
from tests.support.boards import make_board
from tests.support.cli import alarms, record_of, refusal, values
from tests.support.models import CACHE
from tests.support.scripted import pids_of, scripted_model


def calls_of(latencies_ms, elapsed_s=2.0):
    timings = [(n * elapsed_s / len(latencies_ms), ms) for n, ms in enumerate(latencies_ms)]
    memory = [(moment, 100 + moment) for moment, _ in timings]
    counts = {"count": len(timings), "elapsed_s": elapsed_s, "cpu_s": 1.0, "dropped_frames": None}
    return {"timings": timings, "rss_mib": memory, **counts}


def test_each_run_is_a_fresh_process_and_the_first_call_is_kept_apart(tmp_path):
    model = scripted_model(tmp_path, "time.sleep(0.2)", "time.sleep(0.5 * (self.calls == 1))")
    record, status = record_of("infer", model, "--runs", 3, "--duration", 0.3)
    result = record["results"][0]
    figures = values(result)
    assert (status, len(set(pids_of(model))), len(result["trials"])) == (0, 3, 3)
    assert figures["load_s"] >= 0.2 and figures["first_call_s"] >= 0.5
    assert figures["ready_s"] > figures["load_s"] + figures["first_call_s"]
    assert max(result["latency_quantiles_ms"]) < 500
    assert all(m["low"] <= m["value"] <= m["high"] for m in result["metrics"].values())


def test_the_repeats_fit_the_budget(tmp_path):
    model = scripted_model(tmp_path, on_load="time.sleep(0.6)")
    assert jetbench.load_time(model, budget_s=1).results[0].details["runs"] == 1


def test_the_observer_gets_provisional_findings_and_then_an_estimate(tmp_path):
    seen = []

    class Listener(jetbench.Observer):
        def progress(self, activity, elapsed_s, expected_s):
            seen.append(expected_s is not None)

        def provisional(self, record):
            seen.append(record.results[0].details["runs"] == 1 and "provisional")

    jetbench.load_time(scripted_model(tmp_path), runs=2, observer=Listener())
    assert list(dict.fromkeys(seen)) == [False, "provisional", True]


@pytest.mark.parametrize("count, tails", [(35, []), (36, [90]), (368, [90, 99])])
def test_a_percentile_that_the_sample_cannot_support_is_left_out(count, tails):
    figures = call_figures(calls_of(range(1, count + 1)), batch=4)
    assert [p for p in (90, 99) if f"latency_p{p}_ms" in figures] == tails
    assert figures["throughput_per_s"] == count * 4 / 2


def test_a_long_run_gives_its_drift_and_growth():
    figures = call_figures(calls_of([10] * 100 + [13] * 100, elapsed_s=40), batch=1)
    assert figures["latency_drift_pct"] == pytest.approx(30)
    assert figures["rss_growth_mib"] == pytest.approx(38, abs=0.5)
    assert "latency_drift_pct" not in call_figures(calls_of([10] * 200), batch=1)


@pytest.mark.once
def test_a_model_that_leaks_and_slows_is_caught_in_a_long_run(tmp_path):
    call = "KEPT.append(b'x' * 200_000); time.sleep(0.005 + self.calls * 0.0001)"
    record, _ = record_of(
        "infer", scripted_model(tmp_path, on_call=call), "--runs", 1, "--duration", 15
    )
    assert alarms(record) == {"memory-growth", "latency-drift"}


def test_a_model_slower_than_the_camera_drops_frames(tmp_path):
    model = scripted_model(tmp_path, on_call="time.sleep(0.05)")
    record, _ = record_of("infer", model, "--runs", 1, "--fps", 100, "--duration", 1)
    assert values(record["results"][0])["dropped_frames_pct"] >= 75
    assert alarms(record) == {"frames-dropped"}


def test_a_quick_model_is_called_no_faster_than_the_camera(tmp_path):
    result = jetbench.infer(scripted_model(tmp_path), runs=1, fps=5, duration_s=1).results[0]
    assert result.value("throughput_per_s") <= 5


def test_a_cold_load_takes_the_model_out_of_the_page_cache():
    CACHE.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=str(CACHE)) as on_disk:
        record = jetbench.load_time(scripted_model(Path(on_disk)), runs=1, cold=True)
    assert record.results[0].details["still_cached_pct"] == 0


def test_a_load_from_a_ram_disk_is_not_called_cold():
    with tempfile.TemporaryDirectory(dir="/dev/shm") as in_memory:
        record = jetbench.load_time(scripted_model(Path(in_memory)), runs=1, cold=True)
    assert "model-not-evicted" in alarms(record.to_dict())


@pytest.mark.parametrize("name, rails", [("orin-nano", ["VDD_IN"]), ("agx-xavier", ["GPU", "CPU"])])
def test_energy_and_gpu_load_are_those_of_the_timed_calls_alone(tmp_path, name, rails):
    board = make_board(tmp_path, name)
    idle = dict.fromkeys(board.spec.rails.split(), 0)
    board.set_rails({**idle, **dict.fromkeys(rails, 4000 / len(rails))})
    busy_flag = tmp_path / "busy"
    call = f"self.calls == 1 and open({str(busy_flag)!r}, 'w').close(); time.sleep(0.01)"
    model = scripted_model(tmp_path, "time.sleep(0.5)", call, device="gpu")

    def draw_power_once_called():
        while not busy_flag.exists():
            time.sleep(0.01)
        board.set_rails({**idle, **dict.fromkeys(rails, 10_000 / len(rails))})
        board.set_gpu_load(95)

    threading.Thread(target=draw_power_once_called, daemon=True).start()
    record = json.loads(jetbench.infer(model, root=board.path, runs=1, duration_s=3.2).to_json())
    result = record["results"][0]
    figures = values(result)
    seconds_a_call = 1 / figures["throughput_per_s"]
    assert figures["energy_per_call_mj"] == pytest.approx(10_000 * seconds_a_call, rel=0.02)
    assert figures["energy_above_idle_mj"] == pytest.approx(6000 * seconds_a_call, rel=0.02)
    assert result["phases"]["load"]["gpu_load_pct"] == 0
    assert figures["gpu_load_pct"] > 90
    assert record["bottleneck"]["kind"] == "gpu"


@pytest.mark.parametrize(
    "options, words",
    [
        (["--runs", "0"], "number of runs must be above 0"),
        (["--fps", "nan"], "frame rate"),
        (["--shape", "1,two"], "not whole numbers"),
        (["--shape", "1,3"], "does not fit the input x: float32[1,2]"),
        (["--batch", "4"], "cannot take a batch of 4"),
        (["--input", "absent.npy"], "does not exist"),
        (["--save", "absent/record.json"], "does not exist"),
        (["--silence", "protobuf-pure-pyton"], "Did you mean protobuf-pure-python?"),
        (["--python", "/absent/python"], "/absent/python"),
    ],
)
def test_a_bad_option_gets_one_clear_message(tmp_path, options, words):
    assert words in refusal("infer", scripted_model(tmp_path), *options)


def test_of_several_batch_sizes_one_that_does_not_fit_is_skipped(tmp_path):
    record = jetbench.infer(scripted_model(tmp_path), runs=1, batch=[4, 1], duration_s=0.1)
    assert [(r.batch, r.status) for r in record.results] == [(1, "ok"), (4, "skipped")]
